/* The geometry of a grid, as back ends take it. */
#pragma once

#include "runtime/place.h"
#include "spi_pixels.h"
#include "spi_sphere.h"

/* The rings' colatitudes on one device. */
typedef struct ring_table {
    geodet_array colatitudes;
    struct ring_table *next;
} ring_table;

struct geodet_grid {
    int64_t nside; /* 0 unless it is HEALPix */
    geodet_order order;
    geodet_latitudes latitudes;
    int64_t rings;
    int64_t longitudes;
    ring_table *_Atomic *tables; /* a list that only grows; null in a copy of the grid */
};

int64_t grid_pair_count(const geodet_grid *grid);

/* In RING order. `ring` goes from 0 up to the count of pairs. */
int64_t grid_pixels_before(const geodet_grid *grid, int64_t ring);

geodet_status grid_check_weights(const geodet_grid *grid, geodet_weights weights, spi_error *error);

/* Fills grid_pair_count pairs. */
geodet_status grid_describe_pairs(const geodet_grid *grid, geodet_weights weights,
                                  spi_ring_pair *pairs, spi_error *error);

/* The grid's own array of colatitudes at `home`, which the first call there makes. */
geodet_status grid_colatitudes_at(const geodet_grid *grid, const place *home,
                                  const geodet_array **colatitudes);

/* Fails unless it is a HEALPix grid. */
geodet_status grid_read_healpix(const geodet_grid *grid, const char *name, spi_healpix *healpix,
                                spi_error *error);
