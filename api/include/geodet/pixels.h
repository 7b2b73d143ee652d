/* Pixels: their orders, resolution and faces on HEALPix, and on any grid their centres and the
 * values between them. All but HEALPix's centres are exact. */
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
 * On any other grid, pixel j of a ring of n has the colatitude that geodet_grid_colatitudes gives
 * the ring, and the longitude j * (2 pi / n). A pixel outside the grid gives NaN, and no error, if
 * `pixels` is on a GPU. The grid keeps its rings for each device, from the first call of this
 * function or the next there. That call allocates and synchronises, so it is refused during a
 * capture. */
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
 * On any other grid, it is the nearest ring, and the nearest of that ring's n longitudes.
 * A direction is south of ring i if its colatitude is at least (c[i] + c[i + 1]) / 2, with c those
 * of the rings. With r = fmod(longitude, 2 pi), plus 2 pi if that is negative, its column is
 * floor(r * (n / (2 pi)) + 0.5) % n. */
GEODET_API geodet_status geodet_pixel_locate(geodet_context *context, const geodet_grid *grid,
                                             const geodet_array *angles, const geodet_array *pixels,
                                             const geodet_call *call);

/* Of an interpolated map, by the angles. The second derivative by either one is 0. */
typedef enum geodet_derivative {
    GEODET_DERIVATIVE_NONE = 0, /* the value */
    GEODET_DERIVATIVE_COLATITUDE = 1,
    GEODET_DERIVATIVE_LONGITUDE = 2,
    GEODET_DERIVATIVE_BOTH = 3
} geodet_derivative;

/* For `batch` maps and `count` directions on `device`. It is 0 when the back end runs elsewhere. */
GEODET_API geodet_status geodet_interpolate_workspace_bytes(geodet_context *context, int32_t device,
                                                            const geodet_grid *grid,
                                                            geodet_dtype precision, int64_t batch,
                                                            int64_t count, int64_t *bytes);

/* Every map at every direction: linear in longitude on the rings to its north and south, and then
 * linear in colatitude. A pole that has no ring counts as one, whose value is the mean of the
 * nearest. On HEALPix, this is healpy's get_interp_val.
 *
 * `maps` is float32 or float64, [..., pixels], and `values` has that dtype, [..., count]. `angles`
 * is float32 or float64, [count, 2]. Float32's pi counts as pi. A direction gives NaN if its
 * colatitude is otherwise outside 0 to pi, or its longitude is not finite. Any grid, HEALPix too,
 * keeps its rings as for geodet_pixel_centres.
 *
 * The weights are found in float64, with nothing fused. With a the last ring's colatitude that is
 * at most theta and below pi, and b the next, t = (theta - a) / (b - a). On a ring of n pixels,
 * u = (r * (1 / (2 pi))) * n, with r as for geodet_pixel_locate, less 1/2 if the ring starts half a
 * pixel east. Pixels floor(u) and the next, modulo n, have the weights 1 - f and f, where
 * f = u - floor(u), times 1 - t on the northern ring and t on the southern. On a pole, f is 0. A
 * derivative has 1 / (b - a) for t, or n * (1 / (2 pi)) for f, and 0 for the 1 beside it.
 *
 * The weights are rounded to the maps' precision, in which the four products are added up as
 * (north-west + north-east) + (south-west + south-east). A ring's mean is found in float64, as the
 * sum of 32 sums that each take every 32nd pixel, over n. A NaN is the quiet one with no sign and
 * no payload. */
GEODET_API geodet_status geodet_interpolate(geodet_context *context, const geodet_grid *grid,
                                            geodet_derivative derivative, const geodet_array *maps,
                                            const geodet_array *angles, const geodet_array *values,
                                            const geodet_call *call);

GEODET_API geodet_status geodet_interpolate_adjoint_workspace_bytes(
    geodet_context *context, int32_t device, const geodet_grid *grid, geodet_dtype precision,
    int64_t batch, int64_t count, int64_t *bytes);

/* The transpose, and so the maps' gradient. A direction that would give NaN is left out, whatever
 * its value. There are fewer than 2^29 directions and 2^31 - 2 pixels.
 *
 * The products of weights and values are summed for each pixel and pole as segments.h says, in the
 * order of the directions. Then each pole's sum over n, divided in float64 and rounded, is added to
 * the n pixels of the nearest ring; the north's first. */
GEODET_API geodet_status geodet_interpolate_adjoint(
    geodet_context *context, const geodet_grid *grid, geodet_derivative derivative,
    const geodet_array *values, const geodet_array *angles, const geodet_array *maps,
    const geodet_call *call);

/* For geodet_pad or its gradient on `device`, with faces of any dtype that could be reshaped to
 * [batch, 12, channels, nside, nside, elements]. It is 0 when the back end runs elsewhere. */
GEODET_API geodet_status geodet_pad_workspace_bytes(geodet_context *context, int32_t device,
                                                    int64_t nside, int64_t width, int64_t batch,
                                                    int64_t channels, int64_t elements,
                                                    int64_t *bytes);

/* HEALPix's faces, each with `width` pixels of its neighbours on every side, as earth2grid pads
 * them. The width is from 0 to nside, which need not be a power of two.
 *
 * `faces` has any real dtype, with 12 along `face_axis`, and nside along a later `row_axis` and the
 * axis after it. Axes count from the end if they are negative. The rows and columns are the y and x
 * of GEODET_ORDER_XY_N_E. `padded` is alike, with nside + 2 width rows and columns. One of its
 * faces has at most 2^30 elements from `row_axis` on.
 *
 * Beyond the northern and southern corners of a face on the equator, there is no face. A place
 * there that is i rows and j columns beyond the corner, with i > j, copies the place of its own row
 * that is i - j columns on the face's side of the corner; and likewise for j > i. For i = j it is
 * a / 2 + b / 2, where a and b are the first such places of its row and column. Arithmetic is as
 * in segments.h, and copies keep their bits. */
GEODET_API geodet_status geodet_pad(geodet_context *context, int64_t width, int32_t face_axis,
                                    int32_t row_axis, const geodet_array *faces,
                                    const geodet_array *padded, const geodet_call *call);

/* The transpose. A pixel receives the sum over the places that hold it, or half of it, in the order
 * of memory. If there is only one, it is a copy. */
GEODET_API geodet_status geodet_pad_gradient(geodet_context *context, int64_t width,
                                             int32_t face_axis, int32_t row_axis,
                                             const geodet_array *padded_gradient,
                                             const geodet_array *faces_gradient,
                                             const geodet_call *call);

#ifdef __cplusplus
}
#endif
#endif
