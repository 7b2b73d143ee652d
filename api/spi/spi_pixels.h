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
    /* Null unless the grid is reduced: each ring's first pixel, and then their count. */
    const double *starts;
    int64_t rings;
    int64_t longitudes; /* of the longest ring */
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

enum { SPI_POLE_SUMS = 32 };

typedef struct spi_interpolation {
    spi_healpix healpix; /* an nside of 0 for any other grid */
    spi_latlon rings;    /* on HEALPix, only their count and colatitudes */
    int64_t pixels;
    int64_t batch;
    int64_t count; /* of directions */
    geodet_dtype precision;
    geodet_dtype angle_precision;
    bool by_colatitude; /* the derivative */
    bool by_longitude;
    const void *angles;
    const void *input;
    void *output;
    /* The adjoint's steps. The north pole is the group `pixels`, the south pole is the next, and a
     * direction that gives NaN has -1. */
    int32_t *groups; /* [count][4] */
    void *terms;     /* [count][4][batch] */
    void *sums;      /* [pixels + 2][batch] */
} spi_interpolation;

/* Faces are [spheres][12][channels][side][side][depth]. */
typedef struct spi_padding {
    int64_t spheres;
    int64_t channels;
    int64_t depth;
    int64_t nside;
    int64_t width;
    geodet_dtype dtype;
    bool gradient; /* the input is the padded array */
    const void *input;
    void *output;
} spi_padding;

#define SPI_PIXELS_SLOTS(X)                                                                        \
    SPI_RUNS(X, pixels, reorder, spi_pixel_move)                                                   \
    /* One halving or doubling. */                                                                 \
    SPI_RUNS(X, pixels, resize, spi_pixel_move)                                                    \
    SPI_RUNS(X, pixels, centres, spi_directions)                                                   \
    SPI_RUNS(X, pixels, locate, spi_directions)                                                    \
    SPI_RUNS(X, pixels, latlon_centres, spi_directions)                                            \
    SPI_RUNS(X, pixels, latlon_locate, spi_directions)                                             \
    /* The workspace has room for two numbers of each map. */                                      \
    SPI_RUNS(X, pixels, interpolate, spi_interpolation)                                            \
    /* From the input to the groups and terms, and from their sums to the output. */               \
    SPI_RUNS(X, pixels, list_terms, spi_interpolation)                                             \
    SPI_RUNS(X, pixels, place_sums, spi_interpolation)                                             \
    /* Reads no pointer. Null if it needs none. */                                                 \
    X(OPTIONAL, int64_t, pixels, pad_workspace_bytes, const spi_padding *job)                      \
    SPI_RUNS(X, pixels, pad, spi_padding)

typedef struct spi_pixels_table {
    SPI_PIXELS_SLOTS(SPI_FIELD)
} spi_pixels_table;

SPI_PIXELS_SLOTS(SPI_FUNCTION)
