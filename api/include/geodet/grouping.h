/* What follows a neighbour search: gathering and combining the neighbours' features, and the graph.
 *
 * `index` is int32 or int64, of shape [queries, k], with fewer than 2^31 elements. Each is a row of
 * `features`, which is [rows, channels] with fewer than 2^31 rows, or -1 for a missing neighbour.
 * Any other value is an error, which a GPU defers (see geodet_context_synchronize).
 *
 * All are exact. Features are float16, bfloat16, float32 or float64. Arithmetic is in their working
 * precision, which is float64 for float64 and else float32, with nothing fused. A sum starts at +0
 * and runs in rising order, and a result is rounded once. A computed NaN is the quiet one with no
 * sign and no payload. A copied feature keeps its bits.
 *
 * The gradient of the features is always geodet_segment_reduce: the sum, by `index` and with
 * allow_missing, of the gradient of what was gathered. Nothing here takes a workspace. */
#ifndef GEODET_GROUPING_H
#define GEODET_GROUPING_H

#include <geodet/points.h>

#ifdef __cplusplus
extern "C" {
#endif

/* grouped[i, j] = features[r], where r = index[i, j], or zeros if that is -1.
 *
 * With `points` [rows, d] and `queries` [queries, d], the d channels points[r] - queries[i] come
 * first. They are both null, or both float32 or float64, with d of 2 or 3. The difference is taken
 * in their precision, then converted to the working precision, and then to the features' dtype.
 * `grouped` has that dtype, and shape [queries, k, d + channels]. */
GEODET_API geodet_status geodet_group(geodet_context *context, const geodet_array *index,
                                      const geodet_array *features, const geodet_array *points,
                                      const geodet_array *queries, const geodet_array *grouped,
                                      const geodet_call *call);

/* differences[i, j] = centres[i] - features[index[i, j]], or zeros for a missing neighbour.
 * `centres` is [queries, channels] and `differences` [queries, k, channels], of one dtype. */
GEODET_API geodet_status geodet_subtract(geodet_context *context, const geodet_array *index,
                                         const geodet_array *centres, const geodet_array *features,
                                         const geodet_array *differences, const geodet_call *call);

/* value[i, j, c] is features[index[i, j], c], plus positions[i, j, c] if those are given. */
typedef struct geodet_aggregation {
    const geodet_array *index;
    const geodet_array *features;
    const geodet_array *positions; /* [queries, k, channels], of the features' dtype; or null */
    /* [queries, k, w], of the features' dtype or their working precision. w is at least 1 and
     * divides `channels`, and channel c takes weight c % w. Shape [queries, k] has w = 1. */
    const geodet_array *weights;
} geodet_aggregation;

/* result[i, c] is the sum over j of value[i, j, c] * weights[i, j, c % w], leaving out missing
 * neighbours. It has the features' dtype, and shape [queries, channels]. */
GEODET_API geodet_status geodet_aggregate(geodet_context *context,
                                          const geodet_aggregation *aggregation,
                                          const geodet_array *result, const geodet_call *call);

/* From the gradient g of that result. Either output may be null, and both are +0 for a missing
 * neighbour. Each is a call of its own to check mode.
 *
 * value_gradient[i, j, c] = g[i, c] * weights[i, j, c % w], which is the positions' gradient too.
 * weight_gradient[i, j, v] is the sum of g[i, c] * value[i, j, c] over c = v, v + w, and so on. It
 * has the weights' dtype and shape. */
GEODET_API geodet_status geodet_aggregate_gradient(geodet_context *context,
                                                   const geodet_aggregation *aggregation,
                                                   const geodet_array *result_gradient,
                                                   const geodet_array *value_gradient,
                                                   const geodet_array *weight_gradient,
                                                   const geodet_call *call);

/* The weights with which geodet_aggregate interpolates: 1 / (distance + 1e-8), divided by the sum
 * of those in its row, or +0 if that sum is 0. Both are [queries, k], and float32 or float64. The
 * constant is rounded to that precision. */
GEODET_API geodet_status geodet_interpolation_weights(geodet_context *context,
                                                      const geodet_array *distance,
                                                      const geodet_array *weights,
                                                      const geodet_call *call);

#ifdef __cplusplus
}
#endif
#endif
