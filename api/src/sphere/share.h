/* How a transform's rings and orders are shared out among ranks. */
#pragma once

#include "grid.h"

/* Narrows a whole problem's modes and pixels to one rank's, and fills `share`. `first_pairs` has
 * room for ranks + 1 numbers, or is null. */
geodet_status share_problem(const geodet_grid *grid, int32_t rank, int32_t ranks,
                            spi_sht_problem *problem, int64_t *first_pairs, geodet_sht_share *share,
                            spi_error *error);

/* Makes the own pairs' pixel indices count within the share. */
void share_pairs(const spi_sht_problem *problem, const geodet_sht_share *share,
                 spi_ring_pair *pairs);

/* Turns whole modes into the rank's. */
void share_orders(int32_t rank, int32_t ranks, spi_modes *modes);
