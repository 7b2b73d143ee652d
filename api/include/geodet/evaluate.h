/* Fields at any directions, and rotated fields. Coefficients and spins are as in sphere.h. */
#ifndef GEODET_EVALUATE_H
#define GEODET_EVALUATE_H

#include <geodet/sphere.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A plan for one band and tolerance, at any directions. Immutable, as a geodet_sht is. */
typedef struct geodet_evaluator geodet_evaluator;

/* `options` must give lmax, at most 65,535, and leave the weights and the short rings at their
 * defaults. `device` and `call` are as in geodet_sht_create. On a GPU it needs cuFFT.
 *
 * `tolerance` bounds the root mean square error over that of the field on the whole sphere, or
 * the contract does if that is larger. It is below 1, and at least 1e-6 in float32 or 2e-14 in
 * float64. -1 asks for the contract. */
GEODET_API geodet_status geodet_evaluator_create(geodet_context *context, int32_t device,
                                                 const geodet_sht_options *options,
                                                 double tolerance, const geodet_call *call,
                                                 geodet_evaluator **plan);

/* As geodet_sht_destroy. */
GEODET_API void geodet_evaluator_destroy(geodet_evaluator *plan);

/* Its `pixels` are those of the fine grid that each call fills in its workspace. */
GEODET_API geodet_status geodet_evaluator_describe(const geodet_evaluator *plan,
                                                   geodet_sht_info *info);

/* For any call on `batch` sets (2 for each field with a spin) and so many directions. It is 0 when
 * the back end runs elsewhere than on the plan's `device`. */
GEODET_API geodet_status geodet_evaluator_workspace_bytes(const geodet_evaluator *plan,
                                                          int64_t batch, int64_t directions,
                                                          int64_t *bytes);

typedef struct geodet_evaluation_options {
    size_t size;
    /* How often the values are differentiated by each angle: 0 to 8; default 0. The tolerance then
     * holds for that derivative. Nothing is divided by sin(colatitude). */
    int32_t by_colatitude;
    int32_t by_longitude;
} geodet_evaluation_options;

GEODET_API void geodet_evaluation_options_init(geodet_evaluation_options *options, size_t size);

/* Synthesis at `angles`, which is float32 or float64 and [directions, 2]: colatitude and longitude,
 * in radians. `values` is [..., directions], with the batch of the coefficients.
 *
 * A direction gives NaN if its longitude is not finite or its colatitude is outside 0 to pi. Pi as
 * float32 rounds it, which is a little more, is inside. */
GEODET_API geodet_status geodet_evaluate(const geodet_evaluator *plan,
                                         const geodet_array *coefficients,
                                         const geodet_array *angles, const geodet_array *values,
                                         const geodet_evaluation_options *options,
                                         const geodet_call *call);

/* The adjoint: a(l, m) = sum over the directions of value times conj(Y(l, m)). It leaves out the
 * directions that would give NaN, whatever their values. */
GEODET_API geodet_status geodet_evaluate_adjoint(const geodet_evaluator *plan,
                                                 const geodet_array *values,
                                                 const geodet_array *angles,
                                                 const geodet_array *coefficients,
                                                 const geodet_evaluation_options *options,
                                                 const geodet_call *call);

/* As geodet_sht_gradient, where `kind` is GEODET_OPERATION_SYNTHESIS for geodet_evaluate, or
 * GEODET_OPERATION_ADJOINT. The gradient for an angle is the sum over the batch of the values'
 * gradient times the values' derivative by that angle. */
GEODET_API geodet_status geodet_evaluate_gradient(
    const geodet_evaluator *plan, geodet_operation kind, const geodet_array *output_gradient,
    const geodet_array *angles, const geodet_array *input_gradient,
    const geodet_evaluation_options *options, const geodet_call *call);

/* The field turns by psi about the z axis, then by theta about the fixed y axis, then by phi about
 * the z axis, as in healpy's rotate_alm. Each array here has psi, theta and phi in that order. */
typedef struct geodet_rotation {
    size_t size;
    double angles[3]; /* finite, in radians; default 0 */
    /* Added to those: float32 or float64, [3], and beside the coefficients. One that is not finite
     * gives NaN. Default null. */
    const geodet_array *more_angles;
    int32_t derivatives[3]; /* how often the result is differentiated by each: 0 to 8; default 0 */
    geodet_phase phase;     /* default GEODET_PHASE_CONDON_SHORTLEY */
} geodet_rotation;

GEODET_API void geodet_rotation_init(geodet_rotation *rotation, size_t size);

/* For geodet_rotate or its gradient on `batch` sets. It is 0 when the back end runs elsewhere. */
GEODET_API geodet_status geodet_rotate_workspace_bytes(geodet_context *context, int32_t device,
                                                       int64_t lmax, int64_t batch, int64_t *bytes);

/* The coefficients of the turned field. A rotation mixes all orders of a degree, so mmax must be
 * lmax. Degrees never mix, and the arithmetic is in float64. T, E and B each turn as a scalar. */
GEODET_API geodet_status geodet_rotate(geodet_context *context, const geodet_array *coefficients,
                                       const geodet_modes *modes, const geodet_rotation *rotation,
                                       const geodet_array *result, const geodet_call *call);

/* From the result's gradient to that of the coefficients, as in geodet_sht_gradient. */
GEODET_API geodet_status geodet_rotate_gradient(geodet_context *context,
                                                const geodet_array *result_gradient,
                                                const geodet_modes *modes,
                                                const geodet_rotation *rotation,
                                                const geodet_array *coefficient_gradient,
                                                const geodet_call *call);

#ifdef __cplusplus
}
#endif
#endif
