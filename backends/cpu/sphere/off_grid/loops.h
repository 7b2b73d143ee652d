/* The inner loops, which the folder of this name has for each path. All arithmetic is in float64.
 */
#pragma once

#include "path.h"
#include "sphere/basics.h"

enum {
    TILE = 32, /* rows and longitudes where stencils start */
    FOOTPRINT = TILE + SPI_WIDEST_KERNEL,
    FOOTPRINT_NUMBERS = FOOTPRINT * FOOTPRINT,
    MOST_FOOTPRINTS = 4,
    ROTATION_STEPS = 8, /* between two looks at the numbers' size */
    ROTATION_ORDERS = 32
};

/* Some directions of one tile, and what they reach of a few maps. */
typedef struct tile_work {
    const spi_scattered *job;
    int64_t origin;       /* that the directions count from */
    const int32_t *order; /* of the directions */
    int64_t count;
    int64_t readable; /* elements of `order`, for looking ahead */
    int64_t first_map;
    int64_t maps;
    double *footprints;
} tile_work;

/* One degree's orders from l downwards, padded with zeros to a multiple of ROTATION_STEPS. Then
 * d(m - 1, k) = k gain d(m, k) - loss d(m + 1, k). */
typedef struct rotation_step {
    double gain, loss;
    double parts[2]; /* of the coefficient */
} rotation_step;

typedef struct off_grid_loops {
    /* The tile of each direction, or `none`. */
    void (*find_tiles)(const spi_scattered *job, int64_t first, int64_t count, int32_t none,
                       int32_t *tiles);
    void (*sample)(const tile_work *work);
    void (*deposit)(const tile_work *work);
    /* sums[k] = sum over all m of d(l, m, k, pi / 2) x(m), as two parts, for k up to l. It writes
     * up to a multiple of ROTATION_ORDERS. */
    void (*quarter_turn)(const rotation_step *steps, int64_t l, double (*sums)[2]);
} off_grid_loops;

geodet_status off_grid_choose(const off_grid_loops **loops, spi_error *error);
