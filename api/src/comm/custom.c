/* A link over a transport of the caller's. */
#include "comm.h"
#include "runtime/sized.h"
#include "state.h"

#include <stdlib.h>

typedef struct custom {
    geodet_transport transport;
    atomic_bool aborted;
} custom;

static const geodet_transport default_transport = {.device = GEODET_HOST};

void geodet_transport_init(geodet_transport *transport, size_t size) {
    sized_init(transport, size, &default_transport, sizeof default_transport);
}

static geodet_status exchange_messages(void *state, const geodet_exchange *exchange,
                                       spi_error *error) {
    const geodet_transport *hooks = &((custom *)state)->transport;
    char reason[sizeof error->message / 2] = "";
    const geodet_status status = hooks->exchange(hooks->user, exchange, reason, sizeof reason);
    if (status == GEODET_OK)
        return GEODET_OK;
    reason[sizeof reason - 1] = '\0';
    return SPI_FAIL(error, status == GEODET_ERROR_TIMEOUT ? status : GEODET_ERROR_TRANSPORT,
                    "the caller's transport failed: %s", reason[0] ? reason : "it gave no reason");
}

static geodet_status poll_stream(void *state, void *stream, double timeout, spi_error *error) {
    const custom *link = state;
    const double start = spi_seconds();
    place at;
    SPI_TRY(place_open((int32_t)link->transport.device, stream, &at, error));
    for (;;) {
        bool idle = false;
        SPI_TRY(at.table->is_idle(&idle, &at.call));
        if (idle)
            return GEODET_OK;
        if (atomic_load(&link->aborted))
            return SPI_FAIL(error, GEODET_ERROR_TRANSPORT, "the communicator was aborted");
        const double waited = spi_seconds() - start;
        if (waited >= timeout)
            return SPI_FAIL(error, GEODET_ERROR_TIMEOUT,
                            "rank %d reached its deadline with work still on the stream",
                            link->transport.rank);
        /* A sleep is longer than most exchanges, so spin at first. */
        if (waited > 1e-3)
            (void)nanosleep(&(struct timespec){.tv_nsec = 50000}, NULL);
    }
}

static void abort_link(void *state) {
    custom *link = state;
    atomic_store(&link->aborted, true);
    if (link->transport.abort)
        link->transport.abort(link->transport.user);
}

static void destroy_link(void *state, double timeout) {
    (void)timeout;
    custom *link = state;
    if (link->transport.destroy)
        link->transport.destroy(link->transport.user);
    free(link);
}

static const spi_link_table table = {.exchange = exchange_messages,
                                     .wait = poll_stream,
                                     .abort = abort_link,
                                     .destroy = destroy_link};

static geodet_status read_transport(const geodet_transport *transport, geodet_transport *hooks,
                                    spi_error *error) {
    REQUIRE(transport);
    *hooks = default_transport;
    SPI_TRY(sized_read(hooks, sizeof *hooks, transport, "transport", error));
    if (!hooks->exchange)
        return FAIL_ARGUMENT(error, "transport->exchange is null");
    if (hooks->ranks < 1)
        return FAIL_ARGUMENT(error, "ranks is %d, expected 1 or more", hooks->ranks);
    if (hooks->rank < 0 || hooks->rank >= hooks->ranks)
        return FAIL_ARGUMENT(error, "rank is %d, expected 0 to %d", hooks->rank, hooks->ranks - 1);
    if (hooks->device < GEODET_HOST || hooks->device > INT32_MAX)
        return FAIL_ARGUMENT(error, "device is %" PRId64 ", expected GEODET_HOST or a CUDA ordinal",
                             hooks->device);
    return GEODET_OK;
}

static geodet_status create(const geodet_transport *given, const geodet_comm_options *given_options,
                            geodet_comm **comm, spi_error *error) {
    REQUIRE(comm);
    *comm = NULL;
    geodet_transport transport;
    geodet_comm_options options;
    SPI_TRY(read_transport(given, &transport, error));
    SPI_TRY(comm_read_options(given_options, &options, error));
    custom *state = malloc(sizeof *state);
    if (!state)
        return SPI_FAIL(error, GEODET_ERROR_MEMORY, "the host has no memory for a communicator");
    *state = (custom){.transport = transport};
    const spi_link link = {&table, state, transport.rank, transport.ranks,
                           (int32_t)transport.device};
    const geodet_status status = comm_adopt(&link, "custom", options.timeout, comm, error);
    if (status != GEODET_OK)
        free(state);
    return status;
}

geodet_status geodet_comm_create(const geodet_transport *transport,
                                 const geodet_comm_options *options, geodet_comm **comm) {
    RETURN_PUBLISHED(create, transport, options, comm);
}
