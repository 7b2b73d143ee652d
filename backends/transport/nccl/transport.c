/* The NCCL transport: opening a link, and the calls on it. */
#include "link.h"
#include "spi_backend.h"

#include <limits.h>

static int first_failure(int so_far, int result) {
    return so_far != NCCL_SUCCESS || result == NCCL_IN_PROGRESS ? so_far : result;
}

/* NCCL launches from a thread of its own, where the per-thread stream is another. The legacy stream
 * is in order with every thread's. */
static void *shared_stream(void *stream) {
    return (uintptr_t)stream == DRIVER_STREAM_PER_THREAD ? NULL : stream;
}

static int queue_messages(void *comm, const geodet_exchange *batch) {
    void *stream = shared_stream(batch->stream);
    int result = nccl.group_start();
    if (result != NCCL_SUCCESS)
        return result;
    for (int64_t i = 0; i < batch->send_count; i++) {
        const geodet_message *message = &batch->sends[i];
        result = first_failure(result, nccl.send(message->data, (size_t)message->bytes, NCCL_UINT8,
                                                 (int)message->peer, comm, stream));
    }
    for (int64_t i = 0; i < batch->receive_count; i++) {
        const geodet_message *message = &batch->receives[i];
        result = first_failure(result, nccl.receive(message->data, (size_t)message->bytes,
                                                    NCCL_UINT8, (int)message->peer, comm, stream));
    }
    return first_failure(result, nccl.group_end());
}

/* A non-blocking call can return before its kernel is on the stream, so each awaits that. */
static geodet_status exchange(void *state, const geodet_exchange *batch, spi_error *error) {
    nccl_link *link = state;
    const double deadline = spi_seconds() + batch->timeout;
    SPI_TRY(link_enter(link, error));
    const geodet_status status = link_await(link, link->comm, queue_messages(link->comm, batch),
                                            deadline, "exchanging", error);
    link_leave(link);
    return status;
}

static geodet_status reduce(void *state, const spi_native_reduction *job, void *stream,
                            double timeout, spi_error *error) {
    static const int types[] = {[GEODET_FLOAT32] = NCCL_FLOAT32,
                                [GEODET_FLOAT64] = NCCL_FLOAT64,
                                [GEODET_INT32] = NCCL_INT32,
                                [GEODET_INT64] = NCCL_INT64};
    static const int reductions[] = {[GEODET_REDUCTION_SUM] = NCCL_SUM,
                                     [GEODET_REDUCTION_MIN] = NCCL_MIN,
                                     [GEODET_REDUCTION_MAX] = NCCL_MAX};
    nccl_link *link = state;
    const double deadline = spi_seconds() + timeout;
    SPI_TRY(link_enter(link, error));
    const int result =
        nccl.reduce(job->input, job->output, (size_t)job->count, types[job->dtype],
                    reductions[job->reduction], job->root, link->comm, shared_stream(stream));
    const geodet_status status = link_await(link, link->comm, result, deadline, "reducing", error);
    link_leave(link);
    return status;
}

static geodet_status wait_for_stream(void *state, void *stream, double timeout, spi_error *error) {
    nccl_link *link = state;
    const double deadline = spi_seconds() + timeout;
    SPI_TRY(link_enter(link, error));
    geodet_status status = link_await_stream(link, shared_stream(stream), deadline, error);
    if (status == GEODET_OK && shared_stream(stream) != stream)
        status = link_await_stream(link, stream, deadline, error);
    link_leave(link);
    return status;
}

static const spi_link_table table = {exchange, reduce, wait_for_stream, link_abort, link_destroy};

static geodet_status connect_ranks(nccl_link *link, const spi_link_request *request,
                                   spi_error *error) {
    static const char action[] = "joining the ranks";
    const double deadline = spi_seconds() + request->timeout;
    /* INT_MIN is NCCL's "not set". */
    nccl_config config = {sizeof config, 0xcafebeef, NCCL_OLDEST, 0,      INT_MIN,
                          INT_MIN,       INT_MIN,    NULL,        INT_MIN};
    if (request->id) {
        const int result =
            nccl.init(&link->comm, request->ranks, *request->id, request->rank, &config);
        return link_await(link, link->comm, result, deadline, action, error);
    }
    const int result = nccl.split(request->nccl_comm, 0, request->rank, &link->comm, &config);
    const geodet_status status =
        link_await(link, request->nccl_comm, result, deadline, action, error);
    if (status == GEODET_ERROR_TIMEOUT)
        link->owners++; /* NCCL may yet write the new communicator there */
    SPI_TRY(status);
    return link_await(link, link->comm, NCCL_SUCCESS, deadline, action, error);
}

static geodet_status read_place(spi_link_request *request, spi_error *error) {
    int result = nccl.count(request->nccl_comm, &request->ranks);
    if (result == NCCL_SUCCESS)
        result = nccl.rank(request->nccl_comm, &request->rank);
    if (result == NCCL_SUCCESS)
        result = nccl.device(request->nccl_comm, &request->device);
    return nccl_status(result, "reading the communicator", error);
}

static geodet_status open_link(const spi_link_request *given, spi_link *opened, spi_error *error) {
    SPI_TRY(nccl_load(error));
    spi_link_request request = *given;
    if (!request.id)
        SPI_TRY(read_place(&request, error));
    nccl_link *link = NULL;
    SPI_TRY(link_create(request.device, &link, error));
    geodet_status status = link_enter(link, error);
    if (status == GEODET_OK) {
        status = connect_ranks(link, &request, error);
        link_leave(link);
    }
    if (status != GEODET_OK) {
        link_abort(link);
        link_release(link);
        return status;
    }
    *opened = (spi_link){&table, link, request.rank, request.ranks, request.device};
    return GEODET_OK;
}

static geodet_status describe(const char **version, spi_error *error) {
    SPI_TRY(nccl_load(error));
    *version = nccl.version;
    return GEODET_OK;
}

static geodet_status make_id(geodet_nccl_id *id, spi_error *error) {
    SPI_TRY(nccl_load(error));
    return nccl_status(nccl.make_id(id), "making an id", error);
}

const spi_transport *geodet_transport_entry(void) {
    static const spi_transport transport = {SPI_VERSION, describe, make_id, open_link};
    return &transport;
}
