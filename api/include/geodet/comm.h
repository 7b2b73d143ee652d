/* Communicators: groups of ranks, and the transports that move bytes among them.
 *
 * A collective call is made by every rank of its communicator, in the same order on all, from one
 * thread at a time. It begins by agreeing on its arguments. A disagreement, or a bad argument on
 * any rank, is the same error on every rank; nothing is written and the communicator stays usable.
 *
 * A later failure leaves the output undefined and aborts the communicator. The other ranks then
 * fail with GEODET_ERROR_TRANSPORT, or with GEODET_ERROR_TIMEOUT at their deadline. An aborted
 * communicator fails every call at once; destroy it and make another. */
#ifndef GEODET_COMM_H
#define GEODET_COMM_H

#include <geodet/core.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct geodet_comm geodet_comm;

typedef struct geodet_comm_options {
    size_t size;
    /* Seconds that making the communicator, or a call on it, may wait for other ranks. Default 600.
     * Infinity is allowed. */
    double timeout;
} geodet_comm_options;

GEODET_API void geodet_comm_options_init(geodet_comm_options *options, size_t size);

/* Makes all ranks at once, for as many threads of this process. Their arrays may be anywhere. Each
 * is destroyed by itself. */
GEODET_API geodet_status geodet_comm_create_threads(int32_t ranks,
                                                    const geodet_comm_options *options,
                                                    geodet_comm **comms);

/* One rank makes the id and passes it to the others by any means. */
typedef struct geodet_nccl_id {
    char bytes[128];
} geodet_nccl_id;

GEODET_API geodet_status geodet_nccl_id_create(geodet_nccl_id *id);

/* Collective. NCCL is loaded now, and a copy that the process already has comes first. */
GEODET_API geodet_status geodet_comm_create_nccl(const geodet_nccl_id *id, int32_t rank,
                                                 int32_t ranks, int32_t device,
                                                 const geodet_comm_options *options,
                                                 geodet_comm **comm);

/* Collective, on the caller's ncclComm_t, which stays the caller's. It is split, so that an abort
 * spares the original, unless that was made with splitShare. If the original is blocking, the split
 * has no deadline. */
GEODET_API geodet_status geodet_comm_create_from_nccl(void *nccl_comm,
                                                      const geodet_comm_options *options,
                                                      geodet_comm **comm);

/* Collective. `mpi_comm` is MPI_Comm_c2f of a communicator, which is duplicated. MPI must be
 * initialised, and be the one that geodet was built with. */
GEODET_API geodet_status geodet_comm_create_from_mpi(int32_t mpi_comm,
                                                     const geodet_comm_options *options,
                                                     geodet_comm **comm);

typedef struct geodet_message {
    void *data;
    int64_t bytes; /* above 0 */
    int64_t peer;  /* never the rank itself */
} geodet_message;

/* Messages that must all be under way together: waiting for one before starting the next can
 * deadlock. Those between two ranks arrive in the order sent, and the two sides' sizes match. */
typedef struct geodet_exchange {
    const geodet_message *sends;
    int64_t send_count;
    const geodet_message *receives;
    int64_t receive_count;
    void *stream;   /* of the transport's device; null on the host */
    double timeout; /* seconds left */
} geodet_exchange;

/* A transport of the caller's. The library copies this struct. */
typedef struct geodet_transport {
    size_t size;
    void *user;
    int32_t rank;
    int32_t ranks;
    /* Where the messages are. Default GEODET_HOST. The library copies data that is elsewhere. */
    int64_t device;
    /* On the host, returns when all messages are done. On a GPU it may return once they are queued
     * on the stream. A failure is GEODET_ERROR_TIMEOUT or GEODET_ERROR_TRANSPORT, with its cause
     * written to `reason`. */
    geodet_status (*exchange)(void *user, const geodet_exchange *exchange, char *reason,
                              size_t reason_bytes);
    /* Both may be null, and each is called at most once. `abort` should make the other ranks'
     * exchanges fail soon. `destroy` is called only if the communicator was made. */
    void (*abort)(void *user);
    void (*destroy)(void *user);
} geodet_transport;

GEODET_API void geodet_transport_init(geodet_transport *transport, size_t size);

GEODET_API geodet_status geodet_comm_create(const geodet_transport *transport,
                                            const geodet_comm_options *options, geodet_comm **comm);

/* Never waits longer than the timeout. Plans keep the communicator that they were made on, but a
 * graph that captured one must be destroyed first. Null is allowed. */
GEODET_API void geodet_comm_destroy(geodet_comm *comm);

/* In place of a collective call whose arguments this rank could not even form: the others' call
 * fails with `reason`, and so does this. The timeout is in seconds; -1 is the communicator's. */
GEODET_API geodet_status geodet_comm_refuse(geodet_comm *comm, const char *reason, double timeout);

/* Collective, and does nothing but agree: unless all ranks make this call with the same `step`, all
 * fail and say where each is. Put it before a step whose arguments cannot tell it from another,
 * such as the gradient of one of two equal transforms. The timeout is as above. */
GEODET_API geodet_status geodet_comm_agree(geodet_comm *comm, const char *step, double timeout);

/* For a rank that cannot go on. It may be called from any thread, also during a call. */
GEODET_API void geodet_comm_abort(geodet_comm *comm);

/* Waits for the work on a stream of the transport's GPU, and aborts the communicator if that takes
 * longer than `timeout` seconds; -1 is the communicator's. Use it in place of a plain
 * synchronisation, which would wait for a dead rank for ever. Over a transport on the host, calls
 * have finished with other ranks when they return, and this only reports an abort. */
GEODET_API geodet_status geodet_comm_wait(geodet_comm *comm, void *stream, double timeout);

typedef struct geodet_comm_info {
    size_t size;
    const char *transport; /* "threads", "nccl", "mpi" or "custom" */
    int32_t rank;
    int32_t ranks;
    int32_t aborted;
    int32_t has_fast_mode;
    /* Of arrays, to and from other ranks, so far. Agreeing and the fast mode are not counted. */
    int64_t bytes_sent;
    int64_t bytes_received;
} geodet_comm_info;

GEODET_API void geodet_comm_info_init(geodet_comm_info *info, size_t size);

GEODET_API geodet_status geodet_comm_describe(const geodet_comm *comm, geodet_comm_info *info);

/* Loads "nccl" or "mpi", and fails with the reason if it cannot be used here. `version` lasts as
 * long as the library is loaded. */
GEODET_API geodet_status geodet_transport_describe(const char *name, const char **version);

#ifdef __cplusplus
}
#endif
#endif
