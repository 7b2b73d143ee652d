/* A transport among threads whose own reduction takes the ranks backwards. Like NCCL's and MPI's,
 * its min and max would drop a NaN. */
#include "mailbox.h"
#include "spi_transport.h"

#include <stdlib.h>
#include <string.h>

static geodet_status exchange(void *state, const geodet_exchange *job, spi_error *error) {
    const geodet_status status = mailbox_exchange(((spi_link *)state)->rank, job);
    return SPI_FAIL(error, status, "no letter came");
}

#define JOIN(type, sum_type)                                                                       \
    for (int64_t i = 0; i < job->count; i++) {                                                     \
        const type a = ((const type *)total)[i];                                                   \
        const type b = ((const type *)next)[i];                                                    \
        ((type *)total)[i] = job->reduction == GEODET_REDUCTION_SUM                                \
                                 ? (type)((sum_type)a + (sum_type)b)                               \
                             : (a < b) == (job->reduction == GEODET_REDUCTION_MIN) ? a             \
                                                                                   : b;            \
    }

static void join(const spi_native_reduction *job, void *total, const void *next) {
    if (job->reduction == GEODET_REDUCTION_MEAN || spi_element_bytes(job->dtype) < 4)
        abort();
    if (job->dtype == GEODET_FLOAT32) {
        JOIN(float, float)
    } else if (job->dtype == GEODET_FLOAT64) {
        JOIN(double, double)
    } else if (job->dtype == GEODET_INT32) {
        JOIN(int32_t, uint32_t)
    } else {
        JOIN(int64_t, uint64_t)
    }
}

static geodet_status reduce(void *state, const spi_native_reduction *job, void *stream,
                            double timeout, spi_error *error) {
    (void)stream;
    const spi_link *link = state;
    const int64_t bytes = job->count * spi_element_bytes(job->dtype);
    if (link->rank != job->root) {
        mailbox_send(link->rank, &(geodet_message){(void *)job->input, bytes, job->root});
        return GEODET_OK;
    }
    char *total = calloc(2, (size_t)bytes);
    if (!total)
        abort();
    geodet_status status = GEODET_OK;
    for (int32_t rank = link->ranks - 1; rank >= 0 && status == GEODET_OK; rank--) {
        char *next = rank == link->ranks - 1 ? total : total + bytes;
        if (rank == link->rank)
            memcpy(next, job->input, (size_t)bytes);
        else
            status = mailbox_receive(link->rank, &(geodet_message){next, bytes, rank}, timeout);
        if (next != total)
            join(job, total, next);
    }
    memcpy(job->output, total, (size_t)bytes);
    free(total);
    return SPI_FAIL(error, status, "no letter came");
}

/* The stand-in's work is done when it is queued. */
static geodet_status wait_for(void *state, void *stream, double timeout, spi_error *error) {
    (void)state, (void)stream, (void)timeout, (void)error;
    return GEODET_OK;
}

static void abort_link(void *state) {
    (void)state;
}

static void destroy(void *state, double timeout) {
    (void)timeout;
    free(state);
}

static geodet_status describe(const char **version, spi_error *error) {
    (void)error;
    *version = "backwards";
    return GEODET_OK;
}

static geodet_status open_link(const spi_link_request *request, spi_link *link, spi_error *error) {
    static const spi_link_table table = {exchange, reduce, wait_for, abort_link, destroy};
    spi_link *state = malloc(sizeof *state);
    if (!state)
        return SPI_FAIL(error, GEODET_ERROR_MEMORY, "no memory");
    const int32_t handle = request->mpi_comm;
    *link = *state = (spi_link){&table, state, handle & 255, handle >> 8 & 255, (handle >> 16) - 1};
    return GEODET_OK;
}

const spi_transport *geodet_transport_entry(void) {
    static const spi_transport transport = {SPI_VERSION, describe, NULL, open_link};
    return &transport;
}
