/* The geometry of a grid, as back ends take it. */
#pragma once

#include "runtime/place.h"
#include "spi_pixels.h"
#include "spi_sphere.h"

/* The rings on one device: their colatitudes, and then a reduced grid's starts, all as float64. */
typedef struct ring_table {
    geodet_array rings;
    struct ring_table *next;
} ring_table;

struct geodet_grid {
    int64_t nside; /* 0 unless it is HEALPix */
    geodet_order order;
    geodet_latitudes latitudes;
    int64_t rings;
    int64_t longitudes; /* of the longest ring */
    struct {
        int64_t pixels; /* 0 unless it is reduced */
        int64_t lmax;
        bool lopsided;         /* some ring differs from its mirror image */
        uint64_t hash;         /* of the lengths */
        const int64_t *starts; /* of the rings, and then `pixels`; null in a copy of the grid */
    } reduced;
    ring_table *_Atomic *tables; /* a list that only grows; null in a copy of the grid */
};

/* The rings from the north pole to the equator. */
int64_t grid_northern_rings(const geodet_grid *grid);

/* The pairs that the first so many of those make, with their mirror images. */
int64_t grid_pairs_before(const geodet_grid *grid, int64_t ring);
int64_t grid_pair_count(const geodet_grid *grid);

/* In RING order. `ring` goes from 0 up to the count of rings. */
int64_t grid_pixels_before(const geodet_grid *grid, int64_t ring);

geodet_status grid_check_weights(const geodet_grid *grid, geodet_weights weights, spi_error *error);

/* Fills grid_pair_count pairs. */
geodet_status grid_describe_pairs(const geodet_grid *grid, geodet_weights weights,
                                  spi_ring_pair *pairs, spi_error *error);

/* The grid's own ring_table at `home`, which the first call there makes. */
geodet_status grid_rings_at(const geodet_grid *grid, const place *home, const geodet_array **rings);

/* With the data of that array, or of a copy. */
spi_latlon grid_as_latlon(const geodet_grid *grid, const double *rings);

/* Fails unless it is a HEALPix grid. */
geodet_status grid_read_healpix(const geodet_grid *grid, const char *name, spi_healpix *healpix,
                                spi_error *error);
