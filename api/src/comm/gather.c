/* Sharing host memory among all ranks, in log2(ranks) steps. Over a GPU link the data passes
 * through the communicator's buffer, and all steps are queued before the one wait. */
#include "comm.h"
#include "runtime/sizes.h"
#include "state.h"

#include <string.h>

/* `count` blocks from `first` on, around the ring: one message, or two if they wrap. */
static int64_t ring_messages(char *all, int64_t bytes, int64_t ranks, int64_t first, int64_t count,
                             int64_t peer, geodet_message *messages) {
    const int64_t straight = least(count, ranks - first);
    messages[0] = (geodet_message){all + first * bytes, straight * bytes, peer};
    messages[1] = (geodet_message){all, (count - straight) * bytes, peer};
    return straight < count ? 2 : 1;
}

/* Bruck's algorithm: a rank that holds `held` blocks from its own on gets as many again. */
static geodet_status gather_at(geodet_comm *comm, char *all, int64_t bytes, const place *wire,
                               double deadline) {
    const int64_t rank = comm->link.rank;
    const int64_t ranks = comm->link.ranks;
    for (int64_t held = 1; held < ranks; held *= 2) {
        const int64_t count = least(held, ranks - held);
        const int64_t to = (rank - held + ranks) % ranks;
        const int64_t from = (rank + held) % ranks;
        geodet_message out[2];
        geodet_message in[2];
        const int64_t sends = ring_messages(all, bytes, ranks, rank, count, to, out);
        const int64_t receives = ring_messages(all, bytes, ranks, from, count, from, in);
        SPI_TRY(comm_send(comm, out, sends, in, receives, wire, deadline));
    }
    return comm_wait(comm, wire, deadline);
}

static geodet_status gather(geodet_comm *comm, const char *own, char *all, int64_t bytes,
                            double deadline, spi_error *error) {
    const int64_t rank = comm->link.rank;
    const int64_t ranks = comm->link.ranks;
    const place host = place_host(error);
    const place wire = comm_wire(comm, error);
    SPI_TRY(comm_expect_alive(comm, error));
    if (bytes == 0)
        return GEODET_OK;
    memmove(all + rank * bytes, own, (size_t)bytes);
    if (ranks == 1)
        return GEODET_OK;
    char *buffer = comm->buffer;
    if (!buffer)
        return gather_at(comm, all, bytes, &wire, deadline);
    for (int64_t done = 0, piece = 0; done < bytes; done += piece) {
        piece = least(bytes - done, comm->buffer_bytes / ranks);
        SPI_TRY(place_copy(&wire, buffer + rank * piece, &host, all + rank * bytes + done, piece));
        SPI_TRY(gather_at(comm, buffer, piece, &wire, deadline));
        if (piece == bytes)
            return place_copy(&host, all, &wire, buffer, ranks * bytes);
        for (int64_t i = 0; i < ranks; i++)
            SPI_TRY(place_copy(&host, all + i * bytes + done, &wire, buffer + i * piece, piece));
    }
    return GEODET_OK;
}

geodet_status comm_gather(geodet_comm *comm, const void *own, void *all, int64_t bytes,
                          double deadline, spi_error *error) {
    return comm_settle(comm, gather(comm, own, all, bytes, deadline, error));
}

/* A binomial tree: the ranks that have the data double at each step. */
static geodet_status broadcast_at(geodet_comm *comm, void *data, int64_t bytes, int32_t root,
                                  const place *wire, double deadline) {
    const int64_t rank = comm->link.rank;
    const int64_t ranks = comm->link.ranks;
    const int64_t distance = (rank - root + ranks) % ranks;
    for (int64_t have = 1; have < ranks; have *= 2) {
        const geodet_message out = {data, bytes, (rank + have) % ranks};
        const geodet_message in = {data, bytes, (rank - have + ranks) % ranks};
        const bool sends = distance < have && distance + have < ranks;
        const bool receives = distance >= have && distance < 2 * have;
        if (sends || receives)
            SPI_TRY(comm_send(comm, &out, sends, &in, receives, wire, deadline));
    }
    return comm_wait(comm, wire, deadline);
}

static geodet_status broadcast(geodet_comm *comm, char *data, int64_t bytes, int32_t root,
                               double deadline, spi_error *error) {
    const place host = place_host(error);
    const place wire = comm_wire(comm, error);
    SPI_TRY(comm_expect_alive(comm, error));
    if (!comm->buffer)
        return bytes ? broadcast_at(comm, data, bytes, root, &wire, deadline) : GEODET_OK;
    for (int64_t done = 0; done < bytes; done += comm->buffer_bytes) {
        const int64_t piece = least(bytes - done, comm->buffer_bytes);
        if (comm->link.rank == root)
            SPI_TRY(place_copy(&wire, comm->buffer, &host, data + done, piece));
        SPI_TRY(broadcast_at(comm, comm->buffer, piece, root, &wire, deadline));
        SPI_TRY(place_copy(&host, data + done, &wire, comm->buffer, piece));
    }
    return GEODET_OK;
}

geodet_status comm_broadcast(geodet_comm *comm, void *data, int64_t bytes, int32_t root,
                             double deadline, spi_error *error) {
    return comm_settle(comm, broadcast(comm, data, bytes, root, deadline, error));
}
