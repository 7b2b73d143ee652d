/* The pixels family. geodet/pixels.h has the rules. */
#pragma once

#include "spi_slots.h"

#include <geodet/pixels.h>

/* An XY order is GEODET_ORDER_XY_S_E plus these, which apply to NEST's x and y in this order. */
enum { SPI_XY_FLIPS_X = 1, SPI_XY_FLIPS_Y = 2, SPI_XY_SWAPS = 4 };

typedef struct spi_healpix {
    int64_t nside;
    geodet_order order;
} spi_healpix;

typedef struct spi_pixel_move {
    spi_healpix from;
    spi_healpix to;
    int64_t batch;
    int64_t element_bytes; /* for a resizing, 4 or 8 for float32 or float64 */
    double factor;         /* of a resizing */
    const void *input;
    void *output;
} spi_pixel_move;

typedef struct spi_latlon {
    const double *colatitudes; /* of the rings, rising */
    int64_t rings;
    int64_t longitudes;
} spi_latlon;

/* On HEALPix, a back end on the host gets checked pixels, and one on a GPU records SPI_FAULT_PIXEL.
 * On a latitude-longitude grid, a pixel outside gives NaN. */
typedef struct spi_directions {
    spi_healpix grid;
    spi_latlon latlon; /* in place of `grid`, for the slots of that name */
    int64_t count;
    void *pixels; /* null for 0, 1, 2 and so on */
    geodet_dtype pixel_dtype;
    double *angles;
} spi_directions;

#define SPI_PIXELS_SLOTS(X)                                                                        \
    SPI_RUNS(X, pixels, reorder, spi_pixel_move)                                                   \
    /* One halving or doubling. */                                                                 \
    SPI_RUNS(X, pixels, resize, spi_pixel_move)                                                    \
    SPI_RUNS(X, pixels, centres, spi_directions)                                                   \
    SPI_RUNS(X, pixels, locate, spi_directions)                                                    \
    SPI_RUNS(X, pixels, latlon_centres, spi_directions)                                            \
    SPI_RUNS(X, pixels, latlon_locate, spi_directions)

typedef struct spi_pixels_table {
    SPI_PIXELS_SLOTS(SPI_FIELD)
} spi_pixels_table;

SPI_PIXELS_SLOTS(SPI_FUNCTION)
