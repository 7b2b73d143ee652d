#include "whole_maps.h"

#include "dispatch/operation.h"

#include <stdlib.h>

static int64_t buffer_bytes(const spi_sht_problem *problem, int64_t batch) {
    const int64_t most = (batch + problem->spread.ranks - 1) / problem->spread.ranks;
    return workspace_part(most * problem->whole_pixels * geodet_dtype_bytes(problem->precision));
}

int64_t whole_maps_workspace_bytes(const geodet_sht *plan, int64_t batch) {
    return plan->problem.spread.ranks > 1 ? 2 * buffer_bytes(&plan->problem, batch) : 0;
}

/* A rank's two runs of a whole map's pixels. */
typedef struct band {
    int64_t first[2];
    int64_t pixels[2];
} band;

static band band_of(const geodet_sht *plan, int32_t rank) {
    const int64_t *pairs = plan->problem.spread.first_pairs + rank;
    const int64_t mirrored = pairs[1] < plan->grid.rings / 2 ? pairs[1] : plan->grid.rings / 2;
    const int64_t first = grid_pixels_before(&plan->grid, pairs[0]);
    const int64_t mirrored_end = grid_pixels_before(&plan->grid, mirrored);
    return (band){{first, plan->problem.whole_pixels - mirrored_end},
                  {grid_pixels_before(&plan->grid, pairs[1]) - first, mirrored_end - first}};
}

/* Between the maps, and their bands rank after rank. */
static geodet_status move_bands(const transformer *with, int64_t maps, char *bands, char *whole,
                                bool joins, const spi_call *call) {
    const spi_sht_problem *problem = &with->plan->problem;
    const int64_t unit = geodet_dtype_bytes(problem->precision);
    for (int32_t rank = 0; rank < problem->spread.ranks; rank++) {
        const band own = band_of(with->plan, rank);
        for (int64_t half = 0; half < 2 * maps; half++) {
            char *at = whole + (half / 2 * problem->whole_pixels + own.first[half % 2]) * unit;
            const int64_t bytes = own.pixels[half % 2] * unit;
            if (bytes > 0)
                SPI_TRY(with->engine->table->copy_queued(joins ? at : bands, joins ? bands : at,
                                                         bytes, call));
            bands += bytes;
        }
    }
    return GEODET_OK;
}

static geodet_status trade(const transformer *with, const whole_maps_task *task, int64_t *of_share,
                           int64_t *of_bands, const spi_call *call) {
    const spi_sht_problem *problem = &with->plan->problem;
    const spi_spread *spread = &problem->spread;
    const int64_t maps = task->batch * (spread->rank + 1) / spread->ranks -
                         task->batch * spread->rank / spread->ranks;
    for (int32_t rank = 0; rank < spread->ranks; rank++) {
        const band other = band_of(with->plan, rank);
        of_share[rank + 1] = task->batch * (rank + 1) / spread->ranks * problem->pixels;
        of_bands[rank + 1] = of_bands[rank] + maps * (other.pixels[0] + other.pixels[1]);
    }
    const spi_parts bands = {call->workspace, of_bands};
    char *whole = (char *)call->workspace + buffer_bytes(problem, task->batch);
    const int64_t unit = geodet_dtype_bytes(problem->precision);
    const spi_exchanger *link = with->exchanger;
    SPI_TRY(link->exchange(link, (spi_parts){(void *)task->input, of_share}, bands, unit, call));
    SPI_TRY(move_bands(with, maps, bands.data, whole, true, call));
    SPI_TRY(task->run(task->user, maps, whole, whole));
    SPI_TRY(move_bands(with, maps, bands.data, whole, false, call));
    return link->exchange(link, bands, (spi_parts){task->output, of_share}, unit, call);
}

geodet_status whole_maps_run(const transformer *with, const whole_maps_task *task,
                             const spi_call *call) {
    const int32_t ranks = with->plan->problem.spread.ranks;
    if (ranks == 1)
        return task->run(task->user, task->batch, task->input, task->output);
    int64_t *bounds = calloc(2 * ((size_t)ranks + 1), sizeof *bounds);
    if (!bounds)
        return SPI_FAIL(call->error, GEODET_ERROR_MEMORY, "the host has no memory for messages");
    const geodet_status status = trade(with, task, bounds, bounds + ranks + 1, call);
    free(bounds);
    return status;
}
