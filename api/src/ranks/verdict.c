#include "verdict.h"

#include <stdlib.h>
#include <string.h>

/* Every rank takes part in gathering every tile, so they go in pieces. */
enum { GATHERED_BYTES = 32 << 20 };

static geodet_status gather_tile(const tile_task *task, const spi_tile *input, char *terms,
                                 const place *host) {
    geodet_comm *comm = task->across->comm;
    const int64_t ranks = comm_ranks(comm);
    const int64_t bytes = tile_elements(input) * geodet_dtype_bytes(task->kind.dtype);
    const int64_t step = least(bytes, divide_up(GATHERED_BYTES, ranks));
    void *all = NULL;
    geodet_status status = place_allocate(host, ranks * step, "all ranks' inputs", &all);
    for (int64_t done = 0; done < bytes && status == GEODET_OK; done += step) {
        const int64_t piece = least(step, bytes - done);
        status = comm_gather(comm, (char *)input->data + done, all, piece, task->deadline,
                             host->call.error);
        for (int64_t rank = 0; rank < ranks && terms && status == GEODET_OK; rank++)
            memcpy(terms + rank * bytes + done, (char *)all + rank * piece, (size_t)piece);
    }
    place_release(host, all);
    return status;
}

static geodet_status reduce_terms(const tile_task *task, const expectation *expected,
                                  const place *host) {
    const int64_t ranks = expected->terms.shape[0];
    const int64_t elements = expected->terms.shape[1];
    const int64_t bytes = elements * geodet_dtype_bytes(task->kind.dtype);
    const spi_tile output = {expected->values.data, 1, elements, elements};
    engine reference;
    SPI_TRY(engine_reference(&reference, host->call.error));
    spi_tile *rows = calloc((size_t)ranks, sizeof *rows);
    if (!rows)
        return SPI_FAIL(host->call.error, GEODET_ERROR_MEMORY,
                        "the host has no memory for a list of tiles");
    for (int64_t rank = 0; rank < ranks; rank++)
        rows[rank] = tile_packed(&output, (char *)expected->terms.data + rank * bytes);
    const spi_tile_combination job = {rows, ranks, output, task->kind.dtype, task->reduction};
    const geodet_status status = reference.plugin->backend->ranks->combine(&job, &host->call);
    free(rows);
    return status;
}

geodet_status verdict_expect(const tile_task *task, const spi_tile *inputs, expectation *expected) {
    const place host = place_host(task->home.call.error);
    const geodet_dtype dtype = task->kind.dtype;
    const int64_t ranks = task->across ? comm_ranks(task->across->comm) : task->count;
    const int64_t elements = task->out_for >= 0 ? tile_elements(&task->out) : 0;
    const int64_t bytes = elements * geodet_dtype_bytes(dtype);
    expected->terms = (geodet_array){NULL, dtype, GEODET_HOST, 2, {ranks, elements}};
    expected->values = (geodet_array){NULL, dtype, GEODET_HOST, 1, {elements}};
    SPI_TRY(place_allocate(&host, ranks * bytes, "all ranks' inputs", &expected->terms.data));
    SPI_TRY(place_allocate(&host, bytes, "out", &expected->values.data));
    char *terms = expected->terms.data;
    for (int64_t i = 0; i < task->count; i++) {
        if (task->across)
            SPI_TRY(gather_tile(task, &inputs[i], i == task->out_for ? terms : NULL, &host));
        else if (bytes > 0)
            memcpy(terms + i * bytes, inputs[i].data, (size_t)bytes);
    }
    return bytes > 0 ? reduce_terms(task, expected, &host) : GEODET_OK;
}

geodet_status verdict_compare(const tile_task *task, const expectation *expected, void *first_run,
                              void *second_run, geodet_report *report) {
    geodet_array runs[] = {expected->values, expected->values};
    runs[0].data = first_run;
    runs[1].data = second_run;
    const geodet_comparison comparison = {.size = sizeof comparison,
                                          .expected = &expected->values,
                                          .first_run = &runs[0],
                                          .second_run = &runs[1],
                                          .terms = &expected->terms,
                                          .reduction = task->reduction,
                                          .mode =
                                              task->fast ? GEODET_MODE_FAST : GEODET_MODE_EXACT};
    geodet_report_init(report, sizeof *report);
    const geodet_status status = geodet_compare(&comparison, report);
    return status == GEODET_OK ? status
                               : SPI_FAIL(task->home.call.error, status, "%s", geodet_last_error());
}
