/* What a collective operation needs from its communicator. Errors go to the place's call. */
#pragma once

#include "runtime/place.h"
#include "spi_transport.h"

int32_t comm_rank(const geodet_comm *comm);
int32_t comm_ranks(const geodet_comm *comm);

/* Keeps the communicator until one more geodet_comm_destroy. */
geodet_comm *comm_retain(geodet_comm *comm);

/* Fails if the communicator is aborted. */
geodet_status comm_expect_alive(const geodet_comm *comm, spi_error *error);

/* Returns `status`, and aborts the communicator if that is a failure. */
geodet_status comm_settle(geodet_comm *comm, geodet_status status);

geodet_status comm_check_timeout(double timeout, spi_error *error);

/* For a timeout in seconds; -1, or one that fails that check, is the communicator's. */
double comm_deadline(const geodet_comm *comm, double timeout);

/* Whether the context checks the next collective call. The count of calls is the communicator's,
 * since only that is the same on all ranks. Count one once its ranks have agreed. */
bool comm_check_is_due(const geodet_comm *comm, const geodet_context *context);
void comm_count_call(geodet_comm *comm);

/* Something that must be equal on all ranks. An error shows `text` if there is one. */
typedef struct term {
    const char *name;
    int64_t value;
    const char *text;
} term;

typedef struct proposal {
    const char *operation;
    geodet_status status; /* of this rank's own checks; if it failed, `error` holds why */
    const term *terms;    /* ignored if it failed */
    int64_t term_count;
    double deadline;
} proposal;

/* Gives the same status and message on every rank: the lowest failed rank's, or else the first
 * difference. It waits for the other ranks, but not for work queued on the caller's streams, except
 * as the transport orders it behind earlier exchanges. */
geodet_status comm_agree(geodet_comm *comm, const proposal *own, spi_error *error);

/* GEODET_ERROR_MISMATCH on all ranks unless all `passed`; one that did not has said why in `error`.
 * A null `comm` is a rank alone, and a null `deadline` is the communicator's. */
geodet_status comm_share_verdict(geodet_comm *comm, bool passed, const double *deadline,
                                 spi_error *error);

/* Gives every rank's `bytes` of host memory to all, in rank order. */
geodet_status comm_gather(geodet_comm *comm, const void *own, void *all, int64_t bytes,
                          double deadline, spi_error *error);

/* Gives the root's `bytes` of host memory to all. */
geodet_status comm_broadcast(geodet_comm *comm, void *data, int64_t bytes, int32_t root,
                             double deadline, spi_error *error);

/* Moves memory of `at`, in the order of its stream. Messages may be empty, and may be to the rank
 * itself. If the transport's device is another, the data is copied, which synchronises and is
 * refused during a capture. A failure aborts the communicator. */
geodet_status comm_exchange(geodet_comm *comm, const geodet_message *sends, int64_t send_count,
                            const geodet_message *receives, int64_t receive_count, const place *at,
                            double deadline);

bool comm_has_fast_mode(const geodet_comm *comm);

/* The link's own reduction, on memory of `at`, which is copied as in comm_exchange. */
geodet_status comm_reduce(geodet_comm *comm, const spi_native_reduction *job, const place *at,
                          double deadline);

/* Call before synchronising a stream that may hold an exchange, so that the deadline holds. */
geodet_status comm_wait(geodet_comm *comm, const place *at, double deadline);
