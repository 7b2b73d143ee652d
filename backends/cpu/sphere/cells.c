#include "cells.h"

#include <stdlib.h>

static int64_t order_count(const spi_sht_problem *problem, int32_t rank) {
    return (problem->modes.mmax + problem->spread.ranks - rank) / problem->spread.ranks;
}

static cell_run run_in_part(int64_t part, int64_t orders, int64_t pairs, int64_t pair) {
    const int64_t before = pair - pair % TILE_PAIRS;
    return (cell_run){part + before * orders + pair - before, least(pairs - before, TILE_PAIRS)};
}

geodet_status cells_create(const spi_sht_problem *problem, cell_layout *layout, spi_error *error) {
    const int32_t ranks = problem->spread.ranks;
    const int64_t *bands = problem->spread.first_pairs;
    layout->of_pair = calloc((size_t)problem->pair_count, sizeof *layout->of_pair);
    layout->legendre_parts = calloc(2 * ((size_t)ranks + 1), sizeof *layout->legendre_parts);
    if (!layout->of_pair || !layout->legendre_parts)
        return no_room_for_tables(error);
    layout->fourier_parts = layout->legendre_parts + ranks + 1;
    layout->own_pairs = bands[problem->spread.rank + 1] - bands[problem->spread.rank];
    for (int32_t rank = 0; rank < ranks; rank++) {
        const int64_t pairs = bands[rank + 1] - bands[rank];
        for (int64_t pair = 0; pair < pairs; pair++)
            layout->of_pair[bands[rank] + pair] =
                run_in_part(layout->legendre_parts[rank], problem->modes.orders, pairs, pair);
        layout->legendre_parts[rank + 1] = bands[rank + 1] * problem->modes.orders;
        layout->fourier_parts[rank + 1] =
            layout->fourier_parts[rank] + order_count(problem, rank) * layout->own_pairs;
    }
    return GEODET_OK;
}

void cells_destroy(cell_layout *layout) {
    free(layout->legendre_parts);
    free(layout->of_pair);
}

cell_run cells_from_rank(const spi_sht_problem *problem, const cell_layout *layout, int32_t rank,
                         int64_t own_pair) {
    return run_in_part(layout->fourier_parts[rank], order_count(problem, rank), layout->own_pairs,
                       own_pair);
}
