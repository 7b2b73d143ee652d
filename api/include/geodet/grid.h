/* Grids on the sphere: HEALPix in any order, and rings of latitude, full or reduced. */
#ifndef GEODET_GRID_H
#define GEODET_GRID_H

#include <geodet/core.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Rings of equally spaced pixels, and the order in which a map stores them. Immutable. */
typedef struct geodet_grid geodet_grid;

/* All but RING need an nside that is a power of two. In an XY order, a pixel is at
 * (face * nside + y) * nside + x. The name gives the corner of the face where x and y are 0, and
 * then the corner that x runs to. */
typedef enum geodet_order {
    GEODET_ORDER_RING = 0,
    GEODET_ORDER_NEST = 1,
    GEODET_ORDER_XY_S_E = 8, /* x is NEST's even bits, and y its odd ones */
    GEODET_ORDER_XY_E_S = 9,
    GEODET_ORDER_XY_W_N = 10,
    GEODET_ORDER_XY_N_W = 11,
    GEODET_ORDER_XY_S_W = 12,
    GEODET_ORDER_XY_E_N = 13,
    GEODET_ORDER_XY_W_S = 14,
    GEODET_ORDER_XY_N_E = 15
} geodet_order;

/* Any nside from 1 to 2^29. */
GEODET_API geodet_status geodet_grid_create_healpix(int64_t nside, geodet_order order,
                                                    geodet_grid **grid);

/* Where a grid's n rings are, and the greatest lmax that its weights analyse exactly. */
typedef enum geodet_latitudes {
    GEODET_LATITUDES_GAUSS = 0,       /* Gauss-Legendre; n - 1 */
    GEODET_LATITUDES_LOBATTO = 1,     /* Gauss-Lobatto, with both poles; n - 2 */
    GEODET_LATITUDES_EQUIANGULAR = 2, /* theta = pi i / (n - 1), Clenshaw-Curtis; (n - 1) / 2 */
    GEODET_LATITUDES_MIDPOINT = 3     /* theta = pi (i + 1/2) / n, Fejer's first; (n - 1) / 2 */
} geodet_latitudes;

/* A map runs ring by ring from the north, and along each ring eastward from longitude 0. There are
 * at most 65,537 rings, at least 2 if they include the poles, and 1 to 2^28 longitudes. Analysis is
 * exact only if mmax is also below half the longitudes. */
GEODET_API geodet_status geodet_grid_create_latlon(geodet_latitudes latitudes, int64_t rings,
                                                   int64_t longitudes, geodet_grid **grid);

/* Gauss-Legendre rings, each with its own number of pixels. `longitudes` is an int32 or int64 host
 * array of shape [rings], from the north, which GRIB calls "pl". It is copied. The order of a map
 * and the limits are as above. Transforms take up to twice as long if the two hemispheres differ.
 */
GEODET_API geodet_status geodet_grid_create_reduced(const geodet_array *longitudes,
                                                    geodet_grid **grid);

/* ECMWF's grid O`n`: the reduced one of 2 n rings, which have 20, 24, 28, ... pixels from each
 * pole. Its default lmax is n - 1. n is from 1 to 32,768. */
GEODET_API geodet_status geodet_grid_create_octahedral(int64_t n, geodet_grid **grid);

/* Plans made from the grid stay valid. Null is allowed. If the grid keeps its rings on a GPU (see
 * pixels.h), it waits for that GPU's work, and graphs that captured such calls must not run. */
GEODET_API void geodet_grid_destroy(geodet_grid *grid);

GEODET_API int64_t geodet_grid_pixels(const geodet_grid *grid);

GEODET_API int64_t geodet_grid_rings(const geodet_grid *grid);

/* A plan's default: 3 * nside - 1 on HEALPix, and otherwise the greatest that is exact.
 *
 * On a reduced grid it is the cubic truncation, (rings - 1) / 2. It is lower if some ring is too
 * short for that: on every ring, the orders that alias must have fallen to about exp(-10). */
GEODET_API int64_t geodet_grid_lmax(const geodet_grid *grid);

/* The nside of a HEALPix map of so many pixels; an error if there is none. */
GEODET_API geodet_status geodet_healpix_nside(int64_t pixels, int64_t *nside);

typedef enum geodet_weights {
    GEODET_WEIGHTS_DEFAULT = 0, /* the grid's own rule: on HEALPix, 4 pi / pixels */
    GEODET_WEIGHTS_RING = 1     /* HEALPix's ring weights, computed; for no other grid */
} geodet_weights;

/* Writes the quadrature weight of one pixel of each ring, north to south, into a float64 host array
 * of shape [rings]. */
GEODET_API geodet_status geodet_grid_weights(const geodet_grid *grid, geodet_weights weights,
                                             const geodet_array *ring_weights);

/* Likewise, the angle of each ring from the north pole. */
GEODET_API geodet_status geodet_grid_colatitudes(const geodet_grid *grid,
                                                 const geodet_array *colatitudes);

#ifdef __cplusplus
}
#endif
#endif
