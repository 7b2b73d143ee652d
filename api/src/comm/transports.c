/* Communicators over the transports that lie beside the library. */
#include "comm.h"
#include "runtime/plugin.h"
#include "state.h"

#include <string.h>

typedef struct transport_file {
    const char *name;
    const char *file;
    const char *if_absent;
} transport_file;

static const transport_file nccl = {"nccl", "transport/nccl",
                                    "geodet was built without a CUDA toolkit, which NCCL needs"};
static const transport_file mpi = {"mpi", "transport/mpi", "geodet was built without MPI"};

static const spi_transport *load_entry(const transport_file *file, spi_error *error) {
    void *symbol = plugin_load_symbol(file->file, "geodet_transport_entry", file->if_absent, error);
    if (!symbol)
        return NULL;
    const spi_transport *(*entry)(void) = NULL;
    memcpy(&entry, &symbol, sizeof entry);
    const spi_transport *transport = entry();
    if (transport && transport->version == SPI_VERSION)
        return transport;
    error_append(error, "%s.so has interface version %d, expected %d", file->file,
                 transport ? transport->version : 0, SPI_VERSION);
    return NULL;
}

static geodet_status load(const transport_file *file, const spi_transport **transport,
                          const char **version, spi_error *error) {
    spi_error cause = {""};
    *transport = load_entry(file, &cause);
    if (*transport && (*transport)->describe(version, &cause) == GEODET_OK)
        return GEODET_OK;
    error->message[0] = '\0';
    error_append(error, "transport \"%s\" is unusable: %s", file->name, cause.message);
    return GEODET_ERROR_BACKEND;
}

static geodet_status describe(const char *name, const char **version, spi_error *error) {
    REQUIRE(name);
    REQUIRE(version);
    *version = NULL;
    const spi_transport *transport = NULL;
    if (strcmp(name, nccl.name) != 0 && strcmp(name, mpi.name) != 0)
        return SPI_FAIL(error, GEODET_ERROR_BACKEND,
                        "unknown transport \"%.200s\"; the choices are nccl, mpi", name);
    return load(strcmp(name, nccl.name) == 0 ? &nccl : &mpi, &transport, version, error);
}

geodet_status geodet_transport_describe(const char *name, const char **version) {
    RETURN_PUBLISHED(describe, name, version);
}

static geodet_status make_id(geodet_nccl_id *id, spi_error *error) {
    REQUIRE(id);
    const spi_transport *transport = NULL;
    const char *version = NULL;
    SPI_TRY(load(&nccl, &transport, &version, error));
    return transport->make_id(id, error);
}

geodet_status geodet_nccl_id_create(geodet_nccl_id *id) {
    RETURN_PUBLISHED(make_id, id);
}

static geodet_status create(const transport_file *file, spi_link_request request,
                            const geodet_comm_options *given, geodet_comm **comm,
                            spi_error *error) {
    REQUIRE(comm);
    *comm = NULL;
    geodet_comm_options options;
    SPI_TRY(comm_read_options(given, &options, error));
    request.timeout = options.timeout;
    const spi_transport *transport = NULL;
    const char *version = NULL;
    spi_link link;
    SPI_TRY(load(file, &transport, &version, error));
    SPI_TRY(transport->open(&request, &link, error));
    const geodet_status status = comm_adopt(&link, file->name, options.timeout, comm, error);
    if (status != GEODET_OK) {
        link.table->abort(link.state);
        link.table->destroy(link.state, options.timeout);
    }
    return status;
}

static geodet_status create_nccl(const geodet_nccl_id *id, int32_t rank, int32_t ranks,
                                 int32_t device, const geodet_comm_options *options,
                                 geodet_comm **comm, spi_error *error) {
    REQUIRE(comm);
    *comm = NULL;
    REQUIRE(id);
    if (ranks < 1)
        return FAIL_ARGUMENT(error, "ranks is %d, expected 1 or more", ranks);
    if (rank < 0 || rank >= ranks)
        return FAIL_ARGUMENT(error, "rank is %d, expected 0 to %d", rank, ranks - 1);
    if (device < 0)
        return FAIL_ARGUMENT(error, "device is %d, expected a CUDA ordinal", device);
    place exists;
    SPI_TRY(place_open(device, NULL, &exists, error));
    const spi_link_request request = {.id = id, .rank = rank, .ranks = ranks, .device = device};
    return create(&nccl, request, options, comm, error);
}

geodet_status geodet_comm_create_nccl(const geodet_nccl_id *id, int32_t rank, int32_t ranks,
                                      int32_t device, const geodet_comm_options *options,
                                      geodet_comm **comm) {
    RETURN_PUBLISHED(create_nccl, id, rank, ranks, device, options, comm);
}

static geodet_status split_nccl(void *nccl_comm, const geodet_comm_options *options,
                                geodet_comm **comm, spi_error *error) {
    REQUIRE(comm);
    *comm = NULL;
    REQUIRE(nccl_comm);
    return create(&nccl, (spi_link_request){.nccl_comm = nccl_comm}, options, comm, error);
}

geodet_status geodet_comm_create_from_nccl(void *nccl_comm, const geodet_comm_options *options,
                                           geodet_comm **comm) {
    RETURN_PUBLISHED(split_nccl, nccl_comm, options, comm);
}

geodet_status geodet_comm_create_from_mpi(int32_t mpi_comm, const geodet_comm_options *options,
                                          geodet_comm **comm) {
    const spi_link_request request = {.mpi_comm = mpi_comm, .device = GEODET_HOST};
    RETURN_PUBLISHED(create, &mpi, request, options, comm);
}
