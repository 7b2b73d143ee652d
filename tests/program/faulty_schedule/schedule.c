/* The schedule that all back ends share, with one deliberate fault. It takes the real one's place
 * in a second build of the core, so the product has no hook for it. For host arrays. */
#include "faults.h"

#include "ranks/schedule.h"

#include <stdlib.h>
#include <string.h>

/* The real one, compiled under this name. */
__typeof__(schedule_run) right_schedule_run;

enum { MOST_TILES = 8 };

static _Thread_local const spi_ranks_table *right_backend;

static geodet_status combine(const spi_tile_combination *job, const spi_call *call) {
    return combine_wrongly(right_backend, job, call);
}

/* The result goes somewhere else than to `out`. */
static geodet_status run_astray(const schedule *plan, const spi_tile *tiles, const spi_tile *out,
                                const place *at, double deadline) {
    spi_tile elsewhere = *out;
    elsewhere.data = calloc((size_t)tile_span(out) + 1, sizeof(int64_t));
    if (!elsewhere.data)
        return SPI_FAIL(at->call.error, GEODET_ERROR_MEMORY, "no memory for a tile");
    const geodet_status status = right_schedule_run(plan, tiles, &elsewhere, at, deadline);
    free(elsewhere.data);
    return status;
}

geodet_status schedule_run(const schedule *plan, const spi_tile *tiles, const spi_tile *out,
                           const place *at, double deadline) {
    const int32_t rank = comm_rank(plan->comm);
    if (plan->count > MOST_TILES || (rank == 1 && fault_is("failing-rank")))
        return SPI_FAIL(at->call.error, GEODET_ERROR_DEVICE, "a planted failure");
    right_backend = plan->backend;
    spi_ranks_table backend = *plan->backend;
    backend.combine = combine;
    schedule wrong = *plan;
    wrong.backend = &backend;

    bool is_root = false;
    spi_tile read[MOST_TILES] = {0};
    for (int64_t i = 0; i < plan->count; i++) {
        is_root |= plan->roots[i] == rank;
        read[i] = tiles[i];
        if (out->data && fault_is("swapped-stride"))
            read[i].row_stride = out->row_stride;
    }
    if (!is_root && out->data && fault_is("non-root-touched"))
        memset(out->data, 0, (size_t)(out->columns * geodet_dtype_bytes(plan->dtype)));
    if (rank == 2 && fault_is("unwritten-tile"))
        return run_astray(&wrong, read, out, at, deadline);
    if (fault_is("chatty"))
        SPI_TRY(right_schedule_run(&wrong, read, out, at, deadline));
    return right_schedule_run(&wrong, read, out, at, deadline);
}
