/* A transport moves bytes among ranks. NCCL's and MPI's are the files geodet/transport/NAME.so
 * beside the core library, each with one exported symbol. */
#pragma once

#include "spi_backend.h"

#include <geodet/ranks.h>

#include <stdbool.h>
#include <time.h>

/* A deadline is a time on this clock, and may be infinite. */
static inline double spi_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Contiguous elements of every rank, reduced by the transport's own library. */
typedef struct spi_native_reduction {
    const void *input;
    void *output; /* used on the root only; may be `input` */
    int64_t count;
    geodet_dtype dtype;         /* float32, float64, int32 or int64 */
    geodet_reduction reduction; /* never the mean */
    int32_t root;
} spi_native_reduction;

/* Memory is on the link's device. A failure is GEODET_ERROR_TIMEOUT or GEODET_ERROR_TRANSPORT, and
 * the core then aborts the link. No entry waits past its timeout, given in seconds. */
typedef struct spi_link_table {
    /* As in geodet_transport. */
    geodet_status (*exchange)(void *state, const geodet_exchange *exchange, spi_error *error);
    /* Null if there is no fast mode. */
    geodet_status (*reduce)(void *state, const spi_native_reduction *job, void *stream,
                            double timeout, spi_error *error);
    /* For what is queued on the stream. Null on the host. */
    geodet_status (*wait)(void *state, void *stream, double timeout, spi_error *error);
    /* Once, from any thread, perhaps during another entry, which must then fail soon. Queued work
     * ends, and no memory of a message is touched after that entry returns. */
    void (*abort)(void *state);
    void (*destroy)(void *state, double timeout);
} spi_link_table;

typedef struct spi_link {
    const spi_link_table *table;
    void *state;
    int32_t rank;
    int32_t ranks;
    int32_t device;
} spi_link;

/* What a public geodet_comm_create function was given. */
typedef struct spi_link_request {
    const geodet_nccl_id *id; /* with rank, ranks and device; or null, and one of the next two */
    void *nccl_comm;
    int32_t mpi_comm;
    int32_t rank;
    int32_t ranks;
    int32_t device;
    double timeout;
} spi_link_request;

typedef struct spi_transport {
    int32_t version; /* SPI_VERSION */
    /* Loads the library behind it, without starting a device. */
    geodet_status (*describe)(const char **version, spi_error *error);
    geodet_status (*make_id)(geodet_nccl_id *id, spi_error *error); /* NCCL only */
    geodet_status (*open)(const spi_link_request *request, spi_link *link, spi_error *error);
} spi_transport;

GEODET_API const spi_transport *geodet_transport_entry(void);
