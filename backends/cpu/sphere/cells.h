/* Where the cells are (see plan.h).
 *
 * A rank's pairs are cut into tiles. What one rank computes for the pairs of another is a part,
 * [tile][order][pair], so that each stage moves whole cache lines. The Legendre stage has a part
 * for each rank's pairs, and the Fourier stage one for each rank's orders. */
#pragma once

#include "basics.h"

enum { TILE_PAIRS = 8 };

/* The cell of the i-th order is `first + i * step`. */
typedef struct cell_run {
    int64_t first;
    int64_t step;
} cell_run;

typedef struct cell_layout {
    cell_run *of_pair;       /* in the Legendre stage */
    int64_t *legendre_parts; /* their bounds */
    int64_t *fourier_parts;
    int64_t own_pairs;
} cell_layout;

geodet_status cells_create(const spi_sht_problem *problem, cell_layout *layout, spi_error *error);
void cells_destroy(cell_layout *layout);

/* In the Fourier stage, for the orders of `rank` and the given one of the own pairs. */
cell_run cells_from_rank(const spi_sht_problem *problem, const cell_layout *layout, int32_t rank,
                         int64_t own_pair);
