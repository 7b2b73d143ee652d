/* Moving arrays over a link, through copies if they are not on its device. */
#include "comm.h"
#include "state.h"

#include <math.h>
#include <stdlib.h>

geodet_status comm_send(geodet_comm *comm, const geodet_message *sends, int64_t send_count,
                        const geodet_message *receives, int64_t receive_count, const place *at,
                        double deadline) {
    const geodet_exchange exchange = {.sends = sends,
                                      .send_count = send_count,
                                      .receives = receives,
                                      .receive_count = receive_count,
                                      .stream = at->call.stream,
                                      .timeout = fmax(deadline - spi_seconds(), 0)};
    SPI_TRY(comm_expect_alive(comm, at->call.error));
    return comm->link.table->exchange(comm->link.state, &exchange, at->call.error);
}

/* Memory on the link's device, for data of `at`. Both streams are idle once it is open. */
typedef struct stage {
    place wire;
    char *data;
} stage;

static geodet_status stage_open(const geodet_comm *comm, const place *at, int64_t bytes,
                                stage *staging) {
    *staging = (stage){comm_wire(comm, at->call.error), NULL};
    SPI_TRY(place_refuse_capture(at, "copying data to the transport's device"));
    SPI_TRY(at->table->synchronize(&at->call));
    void *data = NULL;
    SPI_TRY(place_allocate_queued(&staging->wire, bytes, "a copy for the transport", &data));
    staging->data = data;
    return staging->wire.table->synchronize(&staging->wire.call);
}

/* The abort comes first, so that the link has let go of the memory. */
static geodet_status stage_close(geodet_comm *comm, stage *staging, geodet_status status) {
    (void)comm_settle(comm, status);
    place_release_queued(&staging->wire, staging->data);
    return status;
}

static bool is_remote(const geodet_comm *comm, const geodet_message *message) {
    return message->bytes > 0 && message->peer != comm->link.rank;
}

static bool is_local(const geodet_comm *comm, const geodet_message *message) {
    return message->bytes > 0 && message->peer == comm->link.rank;
}

/* Messages in one direction: all as given, and those that reach the link. */
typedef struct batch {
    const geodet_message *given;
    int64_t given_count;
    geodet_message *remote;
    int64_t count;
    int64_t bytes;
} batch;

static batch select_remote(const geodet_comm *comm, const geodet_message *given, int64_t count,
                           geodet_message *remote) {
    batch messages = {given, count, remote, 0, 0};
    for (int64_t i = 0; i < count; i++)
        if (is_remote(comm, &given[i])) {
            remote[messages.count++] = given[i];
            messages.bytes += given[i].bytes;
        }
    return messages;
}

static geodet_status copy_local(const geodet_comm *comm, const batch *out, const batch *in,
                                const place *at) {
    int64_t next = 0;
    for (int64_t i = 0; i < out->given_count; i++) {
        const geodet_message *from = &out->given[i];
        if (!is_local(comm, from))
            continue;
        while (next < in->given_count && !is_local(comm, &in->given[next]))
            next++;
        if (next == in->given_count || in->given[next].bytes != from->bytes)
            return SPI_FAIL(at->call.error, GEODET_ERROR_TRANSPORT,
                            "rank %d sends itself %" PRId64 " bytes that it does not receive",
                            comm->link.rank, from->bytes);
        void *to = in->given[next++].data;
        if (to != from->data)
            SPI_TRY(at->table->copy_queued(to, from->data, from->bytes, &at->call));
    }
    return GEODET_OK;
}

static geodet_status exchange_copies(geodet_comm *comm, const batch *out, const batch *in,
                                     const place *at, const stage *via, double deadline) {
    char *next = via->data;
    for (int64_t i = 0; i < out->count; next += out->remote[i++].bytes) {
        SPI_TRY(place_copy(&via->wire, next, at, out->remote[i].data, out->remote[i].bytes));
        out->remote[i].data = next;
    }
    for (int64_t i = 0; i < in->count; next += in->remote[i++].bytes)
        in->remote[i].data = next;
    SPI_TRY(comm_send(comm, out->remote, out->count, in->remote, in->count, &via->wire, deadline));
    SPI_TRY(comm_wait(comm, &via->wire, deadline));
    const geodet_message *arrived = in->remote;
    for (int64_t i = 0; i < in->given_count; i++) {
        const geodet_message *to = &in->given[i];
        if (is_remote(comm, to))
            SPI_TRY(place_copy(at, to->data, &via->wire, (arrived++)->data, to->bytes));
    }
    return GEODET_OK;
}

static geodet_status reserve_messages(geodet_comm *comm, int64_t count, spi_error *error) {
    if (count <= comm->message_capacity)
        return GEODET_OK;
    geodet_message *grown = realloc(comm->messages, (size_t)count * sizeof *grown);
    if (!grown)
        return SPI_FAIL(error, GEODET_ERROR_MEMORY, "the host has no memory for the messages");
    comm->messages = grown;
    comm->message_capacity = count;
    return GEODET_OK;
}

static geodet_status exchange(geodet_comm *comm, const geodet_message *sends, int64_t send_count,
                              const geodet_message *receives, int64_t receive_count,
                              const place *at, double deadline) {
    SPI_TRY(comm_expect_alive(comm, at->call.error));
    if (send_count + receive_count == 0)
        return GEODET_OK;
    SPI_TRY(reserve_messages(comm, send_count + receive_count, at->call.error));
    const batch out = select_remote(comm, sends, send_count, comm->messages);
    const batch in = select_remote(comm, receives, receive_count, comm->messages + out.count);
    SPI_TRY(copy_local(comm, &out, &in, at));
    if (out.count + in.count == 0)
        return GEODET_OK;
    if (at->call.device == comm->link.device) {
        SPI_TRY(comm_send(comm, out.remote, out.count, in.remote, in.count, at, deadline));
    } else {
        stage via;
        geodet_status status = stage_open(comm, at, out.bytes + in.bytes, &via);
        if (status == GEODET_OK)
            status = exchange_copies(comm, &out, &in, at, &via, deadline);
        SPI_TRY(stage_close(comm, &via, status));
    }
    atomic_fetch_add(&comm->bytes_sent, out.bytes);
    atomic_fetch_add(&comm->bytes_received, in.bytes);
    return GEODET_OK;
}

geodet_status comm_exchange(geodet_comm *comm, const geodet_message *sends, int64_t send_count,
                            const geodet_message *receives, int64_t receive_count, const place *at,
                            double deadline) {
    return comm_settle(comm,
                       exchange(comm, sends, send_count, receives, receive_count, at, deadline));
}

static geodet_status reduce_on_link(geodet_comm *comm, const spi_native_reduction *job,
                                    const place *at, double deadline) {
    SPI_TRY(comm_expect_alive(comm, at->call.error));
    return comm->link.table->reduce(comm->link.state, job, at->call.stream,
                                    fmax(deadline - spi_seconds(), 0), at->call.error);
}

static geodet_status reduce_copy(geodet_comm *comm, const spi_native_reduction *job, int64_t bytes,
                                 const place *at, const stage *via, double deadline) {
    spi_native_reduction copied = *job;
    copied.input = copied.output = via->data;
    SPI_TRY(place_copy(&via->wire, via->data, at, job->input, bytes));
    SPI_TRY(reduce_on_link(comm, &copied, &via->wire, deadline));
    SPI_TRY(comm_wait(comm, &via->wire, deadline));
    const bool is_root = job->root == comm->link.rank;
    return is_root ? place_copy(at, job->output, &via->wire, via->data, bytes) : GEODET_OK;
}

geodet_status comm_reduce(geodet_comm *comm, const spi_native_reduction *job, const place *at,
                          double deadline) {
    if (at->call.device == comm->link.device)
        return comm_settle(comm, reduce_on_link(comm, job, at, deadline));
    SPI_TRY(comm_expect_alive(comm, at->call.error));
    const int64_t bytes = job->count * geodet_dtype_bytes(job->dtype);
    stage via;
    geodet_status status = stage_open(comm, at, bytes, &via);
    if (status == GEODET_OK)
        status = reduce_copy(comm, job, bytes, at, &via, deadline);
    return stage_close(comm, &via, status);
}
