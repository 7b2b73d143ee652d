/* Operations on fields that are composed of transforms and filters. Arrays are as in sphere.h.
 *
 * They take no workspace, and allocate in stream order. Check mode counts and checks each step as a
 * call of its own, and a report is of the step with the worst verdict. Plans must not be spread
 * over ranks. Unless it says otherwise, a gradient is that of the steps in reverse. */
#ifndef GEODET_FIELDS_H
#define GEODET_FIELDS_H

#include <geodet/sphere.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Analysis with `from`, geodet_filter to the modes of `to`, and synthesis with that. The plans have
 * one spin, precision, phase and device. With one plan as both and a beam as the filter's factors,
 * it smooths. `result` may be `map`. */
GEODET_API geodet_status geodet_sht_regrid(const geodet_sht *from, const geodet_sht *to,
                                           const geodet_array *map, const geodet_array *result,
                                           const geodet_analysis_options *analysis,
                                           const geodet_filter_options *filter,
                                           const geodet_call *call);

/* The next three take a plan of spin 1, on the unit sphere. Vectors are [..., 2, pixels]:
 * southward, then eastward. */

/* The two sets of `coefficients` are those of the divergence, and then of the vorticity. */
GEODET_API geodet_status geodet_sht_divergence_vorticity(const geodet_sht *plan,
                                                         const geodet_array *winds,
                                                         const geodet_array *coefficients,
                                                         const geodet_analysis_options *analysis,
                                                         const geodet_call *call);

/* The way back. No wind has a mean divergence or vorticity, so l = 0 is left out. */
GEODET_API geodet_status geodet_sht_winds(const geodet_sht *plan, const geodet_array *coefficients,
                                          const geodet_array *winds, const geodet_call *call);

/* The gradient on the sphere of scalars, which have one set of `coefficients` for each vector. */
GEODET_API geodet_status geodet_sht_slopes(const geodet_sht *plan, const geodet_array *coefficients,
                                           const geodet_array *vectors, const geodet_call *call);

typedef struct geodet_least_squares_options {
    size_t size;
    /* The most, and reaching it is no error. Default -1: until each field has converged. */
    int64_t iterations;
    /* A field is done when the residual of its normal equations has fallen to this share of their
     * right side. Default -1: 1e-12 in float64, and 1e-6 in float32. */
    double tolerance;
    const geodet_array *mask; /* as in analysis, but only the kept pixels are fitted */
    /* These are on the host, with an element for each field, so without the axis of a spin. Default
     * null. A residual is |map - S(a)| / |map| over the kept pixels, or 0 for a map of zeros. */
    const geodet_array *residuals;       /* float64; not for the gradient */
    const geodet_array *iterations_used; /* int64 */
} geodet_least_squares_options;

GEODET_API void geodet_least_squares_options_init(geodet_least_squares_options *options,
                                                  size_t size);

/* The coefficients whose synthesis is nearest to the map, in the sum of squares with the plan's
 * weights, by conjugate gradients from 0. It synchronises at each iteration, so it is refused
 * during a capture. A field that is not finite gives NaN.
 *
 * By default, a field must also reach an estimated error of its coefficients below the square root
 * of the tolerance. If the kept pixels determine them too weakly for that in the plan's precision,
 * or 2,000 iterations do not get there, the call fails with GEODET_ERROR_CONVERGENCE. With a mask,
 * or an lmax above what the grid resolves, a fit of known coefficients comes first and must get
 * there too, which doubles the time. */
GEODET_API geodet_status geodet_sht_least_squares(const geodet_sht *plan, const geodet_array *map,
                                                  const geodet_array *coefficients,
                                                  const geodet_least_squares_options *options,
                                                  const geodet_call *call);

/* The gradient of the exact solution, which takes a solve of its own. It exists only if the kept
 * pixels determine the coefficients. */
GEODET_API geodet_status geodet_sht_least_squares_gradient(
    const geodet_sht *plan, const geodet_array *coefficient_gradient,
    const geodet_array *map_gradient, const geodet_least_squares_options *options,
    const geodet_call *call);

#ifdef __cplusplus
}
#endif
#endif
