/* Pixels: their orders and their resolution on HEALPix, and their centres on any grid. All but
 * HEALPix's centres are exact. */
#ifndef GEODET_PIXELS_H
#define GEODET_PIXELS_H

#include <geodet/grid.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Moves each element to its pixel's place in another order. The gradient is the way back.
 *
 * Both arrays have one dtype and shape, with the pixels along `axis`, which counts from the end if
 * it is negative. All that follows that axis is one element, so elements have any size. The grids
 * have one nside. It needs no workspace. */
GEODET_API geodet_status geodet_reorder(geodet_context *context, const geodet_grid *from,
                                        const geodet_grid *to, int32_t axis,
                                        const geodet_array *map, const geodet_array *result,
                                        const geodet_call *call);

/* For any call of geodet_resize on `batch` maps between those grids, either way, on `device`. It is
 * 0 when the back end runs elsewhere. */
GEODET_API geodet_status geodet_resize_workspace_bytes(geodet_context *context, int32_t device,
                                                       const geodet_grid *from,
                                                       const geodet_grid *to,
                                                       geodet_dtype precision, int64_t batch,
                                                       int64_t *bytes);

/* Changes the resolution, and the order with it, by halving or doubling nside as often as it takes.
 * A pixel is the sum or the mean of its parts, and each of those is the other's gradient, with the
 * grids swapped.
 *
 * Maps are float32 or float64, [..., pixels]. In that precision, a halving is (a + b) + (c + d)
 * over a pixel's quarters in NEST order, times 1/4 for a mean. A doubling gives each quarter the
 * pixel, times 1/4 for a sum. Either gives a NaN as the quiet one with no sign and no payload. */
GEODET_API geodet_status geodet_resize(geodet_context *context, const geodet_grid *from,
                                       const geodet_grid *to, geodet_reduction reduction,
                                       const geodet_array *map, const geodet_array *result,
                                       const geodet_call *call);

/* `pixels` is int32 or int64, of any shape, with fewer than 2^31 elements. `angles` is float64, of
 * that shape and then 2, and receives the colatitude and the longitude in radians. Pixel -1 gives
 * NaN. Any other outside the grid is an error, which a GPU defers (see geodet_context_synchronize).
 * Null `pixels` stands for all of them, in order.
 *
 * On a latitude-longitude grid of n longitudes, pixel p has the colatitude that
 * geodet_grid_colatitudes gives ring p / n, and the longitude (p % n) * (2 pi / n). A pixel outside
 * the grid gives NaN, and no error, if `pixels` is on a GPU. The grid keeps its colatitudes for
 * each device, from the first call of this function or the next there. That call allocates and
 * synchronises, so it is refused during a capture. */
GEODET_API geodet_status geodet_pixel_centres(geodet_context *context, const geodet_grid *grid,
                                              const geodet_array *pixels,
                                              const geodet_array *angles, const geodet_call *call);

/* The other way: the int64 pixel of each direction, or -1 if its colatitude is outside 0 to pi or
 * its longitude is not finite.
 *
 * So that a direction on an edge has one answer, the arithmetic is fixed, in float64 with nothing
 * fused. With h half the angle to the nearer pole (the north at pi / 2), s = sin(h) is h * p, where
 * p starts as 1 and becomes 1 - p * (h * h) / (i * (i + 1)) for i = 18, 16, ..., 2. With
 * q = longitude * (2 / pi), t = q - 4 * floor(q / 4), or 0 if that is 4. If v = 2 * (s * s) is at
 * least 1/3, z = +-(1 - v), and the pixel lies between the edges that
 * floor(nside * (0.5 + t) +- nside * (0.75 * z)) count. Otherwise, with f = t - floor(t) and
 * r = nside * (sqrt(6) * s), it is floor(f * r) and floor((1 - f) * r) edges from the pole, and at
 * most nside - 1.
 *
 * On a latitude-longitude grid of n longitudes, it is the nearest ring and the nearest longitude.
 * A direction is south of ring i if its colatitude is at least (c[i] + c[i + 1]) / 2, with c those
 * of the rings. With r = fmod(longitude, 2 pi), plus 2 pi if that is negative, its column is
 * floor(r * (n / (2 pi)) + 0.5) % n. */
GEODET_API geodet_status geodet_pixel_locate(geodet_context *context, const geodet_grid *grid,
                                             const geodet_array *angles, const geodet_array *pixels,
                                             const geodet_call *call);

#ifdef __cplusplus
}
#endif
#endif
