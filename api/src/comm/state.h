/* The inside of a communicator, for the files that make and drive it. */
#pragma once

#include "runtime/place.h"
#include "spi_transport.h"

#include <stdatomic.h>

/* All that a rank says of its proposal, unless the ranks disagree. */
typedef struct digest {
    uint64_t hash;
    int32_t status;
    int32_t term_count;
} digest;

struct geodet_comm {
    spi_link link;
    const char *transport;
    double timeout;
    place wire;   /* the link's device, with a stream of the communicator's own */
    void *buffer; /* on a GPU link: where small host data passes through */
    int64_t buffer_bytes;
    digest *digests;          /* one for each rank */
    geodet_message *messages; /* those of one exchange that reach the link */
    int64_t message_capacity;
    int64_t calls;
    atomic_bool aborted;
    _Atomic int64_t owners;
    _Atomic int64_t bytes_sent;
    _Atomic int64_t bytes_received;
};

geodet_status comm_read_options(const geodet_comm_options *given, geodet_comm_options *options,
                                spi_error *error);

/* Makes a communicator that owns the link. After a failure the link is still the caller's. */
geodet_status comm_adopt(const spi_link *link, const char *transport, double timeout,
                         geodet_comm **comm, spi_error *error);

static inline place comm_wire(const geodet_comm *comm, spi_error *error) {
    place wire = comm->wire;
    wire.call.error = error;
    return wire;
}

/* One exchange on the link, of memory at `at`, which is the link's device. */
geodet_status comm_send(geodet_comm *comm, const geodet_message *sends, int64_t send_count,
                        const geodet_message *receives, int64_t receive_count, const place *at,
                        double deadline);
