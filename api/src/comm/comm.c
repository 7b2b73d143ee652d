/* A communicator's life: making, aborting, waiting and destroying. */
#include "comm.h"
#include "runtime/context.h"
#include "runtime/sized.h"
#include "state.h"

#include <math.h>
#include <stdlib.h>

enum { BUFFER_BYTES = 1 << 20 };

static const geodet_comm_options default_options = {.timeout = 600};

void geodet_comm_options_init(geodet_comm_options *options, size_t size) {
    sized_init(options, size, &default_options, sizeof default_options);
}

geodet_status comm_read_options(const geodet_comm_options *given, geodet_comm_options *options,
                                spi_error *error) {
    *options = default_options;
    SPI_TRY(sized_read(options, sizeof *options, given, "options", error));
    if (!(options->timeout >= 0))
        return FAIL_ARGUMENT(error, "timeout is %g, expected 0 or more seconds", options->timeout);
    return GEODET_OK;
}

/* The buffer comes and goes in stream order: a plain release waits for the whole device, where an
 * exchange may be stuck. */
static geodet_status open_wire(geodet_comm *comm, spi_error *error) {
    SPI_TRY(place_open(comm->link.device, NULL, &comm->wire, error));
    if (comm->link.device == GEODET_HOST)
        return GEODET_OK;
    place *wire = &comm->wire;
    void *stream = NULL;
    SPI_TRY(wire->table->stream_create(&stream, &wire->call));
    wire->call.stream = stream;
    const int64_t digests = comm->link.ranks * (int64_t)sizeof(digest);
    comm->buffer_bytes = digests > BUFFER_BYTES ? digests : BUFFER_BYTES;
    return place_allocate_queued(wire, comm->buffer_bytes, "the communicator", &comm->buffer);
}

static void release(geodet_comm *comm) {
    spi_error ignored;
    const place wire = comm_wire(comm, &ignored);
    place_release_queued(&wire, comm->buffer);
    if (wire.call.stream)
        wire.table->stream_destroy(&wire.call);
    free(comm->digests);
    free(comm->messages);
    free(comm);
}

geodet_status comm_adopt(const spi_link *link, const char *transport, double timeout,
                         geodet_comm **comm, spi_error *error) {
    geodet_comm *made = malloc(sizeof *made);
    digest *digests = calloc((size_t)link->ranks, sizeof *digests);
    if (!made || !digests) {
        free(made);
        free(digests);
        return SPI_FAIL(error, GEODET_ERROR_MEMORY, "the host has no memory for a communicator");
    }
    *made = (geodet_comm){
        .link = *link, .transport = transport, .timeout = timeout, .digests = digests, .owners = 1};
    const geodet_status status = open_wire(made, error);
    made->wire.call.error = NULL;
    if (status == GEODET_OK)
        *comm = made;
    else
        release(made);
    return status;
}

geodet_comm *comm_retain(geodet_comm *comm) {
    atomic_fetch_add(&comm->owners, 1);
    return comm;
}

void geodet_comm_destroy(geodet_comm *comm) {
    if (!comm || atomic_fetch_sub(&comm->owners, 1) != 1)
        return;
    comm->link.table->destroy(comm->link.state, comm->timeout);
    release(comm);
}

void geodet_comm_abort(geodet_comm *comm) {
    if (comm && !atomic_exchange(&comm->aborted, true))
        comm->link.table->abort(comm->link.state);
}

geodet_status comm_settle(geodet_comm *comm, geodet_status status) {
    if (status != GEODET_OK)
        geodet_comm_abort(comm);
    return status;
}

geodet_status comm_expect_alive(const geodet_comm *comm, spi_error *error) {
    if (!atomic_load(&comm->aborted))
        return GEODET_OK;
    return SPI_FAIL(error, GEODET_ERROR_TRANSPORT,
                    "the communicator is aborted; destroy it and make another");
}

int32_t comm_rank(const geodet_comm *comm) {
    return comm->link.rank;
}

int32_t comm_ranks(const geodet_comm *comm) {
    return comm->link.ranks;
}

bool comm_has_fast_mode(const geodet_comm *comm) {
    return comm->link.table->reduce != NULL;
}

geodet_status comm_check_timeout(double timeout, spi_error *error) {
    if (timeout >= 0 || timeout == -1)
        return GEODET_OK;
    return FAIL_ARGUMENT(
        error, "timeout is %g, expected 0 or more seconds, or -1 for the communicator's", timeout);
}

double comm_deadline(const geodet_comm *comm, double timeout) {
    return spi_seconds() + (timeout >= 0 ? timeout : comm->timeout);
}

bool comm_check_is_due(const geodet_comm *comm, const geodet_context *context) {
    const int64_t period = context_check_every(context);
    return period > 0 && (comm->calls + 1) % period == 0;
}

void comm_count_call(geodet_comm *comm) {
    comm->calls++;
}

geodet_status comm_wait(geodet_comm *comm, const place *at, double deadline) {
    spi_error *error = at->call.error;
    const spi_link *link = &comm->link;
    SPI_TRY(comm_expect_alive(comm, error));
    if (link->device == GEODET_HOST || link->device != at->call.device)
        return GEODET_OK;
    SPI_TRY(place_refuse_capture(at, "waiting for other ranks"));
    const double left = fmax(deadline - spi_seconds(), 0);
    SPI_TRY(comm_settle(comm, link->table->wait(link->state, at->call.stream, left, error)));
    /* An abort from another thread also empties the stream. */
    return comm_expect_alive(comm, error);
}

static geodet_status wait_for(geodet_comm *comm, void *stream, double timeout, spi_error *error) {
    REQUIRE(comm);
    SPI_TRY(comm_check_timeout(timeout, error));
    place at = comm_wire(comm, error);
    at.call.stream = stream;
    return comm_wait(comm, &at, comm_deadline(comm, timeout));
}

geodet_status geodet_comm_wait(geodet_comm *comm, void *stream, double timeout) {
    RETURN_PUBLISHED(wait_for, comm, stream, timeout);
}

static geodet_status refuse(geodet_comm *comm, const char *reason, double timeout,
                            spi_error *error) {
    REQUIRE(comm);
    REQUIRE(reason);
    SPI_TRY(comm_check_timeout(timeout, error));
    const proposal own = {"refusing", FAIL_ARGUMENT(error, "%s", reason), NULL, 0,
                          comm_deadline(comm, timeout)};
    return comm_agree(comm, &own, error);
}

geodet_status geodet_comm_refuse(geodet_comm *comm, const char *reason, double timeout) {
    RETURN_PUBLISHED(refuse, comm, reason, timeout);
}

static geodet_status agree(geodet_comm *comm, const char *step, double timeout, spi_error *error) {
    REQUIRE(comm);
    geodet_status status = comm_check_timeout(timeout, error);
    if (!step)
        status = FAIL_ARGUMENT(error, "step is null");
    const proposal own = {step ? step : "", status, NULL, 0, comm_deadline(comm, timeout)};
    return comm_agree(comm, &own, error);
}

geodet_status geodet_comm_agree(geodet_comm *comm, const char *step, double timeout) {
    RETURN_PUBLISHED(agree, comm, step, timeout);
}

void geodet_comm_info_init(geodet_comm_info *info, size_t size) {
    static const geodet_comm_info blank = {.transport = ""};
    sized_init(info, size, &blank, sizeof blank);
}

static geodet_status describe(const geodet_comm *comm, geodet_comm_info *info, spi_error *error) {
    REQUIRE(comm);
    SPI_TRY(sized_check(info, "info", error));
    const geodet_comm_info ours = {.transport = comm->transport,
                                   .rank = comm->link.rank,
                                   .ranks = comm->link.ranks,
                                   .aborted = atomic_load(&comm->aborted),
                                   .has_fast_mode = comm_has_fast_mode(comm),
                                   .bytes_sent = atomic_load(&comm->bytes_sent),
                                   .bytes_received = atomic_load(&comm->bytes_received)};
    sized_write(info, &ours, sizeof ours);
    return GEODET_OK;
}

geodet_status geodet_comm_describe(const geodet_comm *comm, geodet_comm_info *info) {
    RETURN_PUBLISHED(describe, comm, info);
}
