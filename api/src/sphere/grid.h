/* The geometry of a grid, as back ends take it. */
#ifndef GEODET_SRC_SPHERE_GRID_H
#define GEODET_SRC_SPHERE_GRID_H

#include "error.h"
#include "spi_sphere.h"

struct geodet_grid {
    int64_t nside;
    geodet_order order;
};

int64_t grid_pair_count(const geodet_grid *grid);

geodet_status grid_check_weights(geodet_weights weights, spi_error *error);

/* Fills grid_pair_count pairs. */
geodet_status grid_describe_pairs(const geodet_grid *grid, geodet_weights weights,
                                  spi_ring_pair *pairs, spi_error *error);

#endif
