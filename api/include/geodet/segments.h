/* Reductions of rows by group number, in any order of the groups.
 *
 * `groups` is int32 or int64, of any shape, with fewer than 2^31 elements. `values` has that shape
 * and then any more axes, whose elements are the columns. A group is from 0 to below the number of
 * segments, which is below 2^31. Any other is an error, which a GPU defers (see
 * geodet_context_synchronize).
 *
 * With the option `by_offsets`, `groups` holds offsets instead, of shape [segments + 1], and the
 * rows are the first axis of `values`. Segment s has the rows from offset s to below offset s + 1.
 * Offsets do not fall, and run from 0 to the number of rows. With `allow_missing` they may start
 * later and end earlier, and the rows outside belong to no segment. Wrong offsets are an error,
 * which a GPU defers; its results are then undefined.
 *
 * All are exact. Arithmetic is in the working precision, which is float32 for float16 and bfloat16
 * and else the values' own, with nothing fused. A result is rounded once, and every NaN that is
 * computed is the quiet one with no sign and no payload.
 *
 * A sum takes a group's rows in rising order, in runs of 64. Each run is added up from its first
 * term to its last, so a sum of -0 is -0. If there are several runs, their sums are added up by the
 * same rule. A product is multiplied out in that order too. */
#ifndef GEODET_SEGMENTS_H
#define GEODET_SEGMENTS_H

#include <geodet/core.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct geodet_segment_options {
    size_t size;
    geodet_reduction reduction; /* default GEODET_REDUCTION_SUM; softmax does not read it */
    int32_t allow_missing;      /* default 0; with 1, a row of group -1 belongs to no segment */
    int32_t by_offsets;         /* default 0; with 1, `groups` holds offsets */
    int32_t reserved;           /* 0 */
} geodet_segment_options;

GEODET_API void geodet_segment_options_init(geodet_segment_options *options, size_t size);

/* Bytes of workspace that serve any call of this header on values of that dtype and size, on
 * `device`. It is 0 when the back end runs elsewhere. */
GEODET_API geodet_status geodet_segment_workspace_bytes(geodet_context *context, int32_t device,
                                                        geodet_dtype dtype, int64_t rows,
                                                        int64_t columns, int64_t segments,
                                                        int64_t *bytes);

/* `values` has any real or integer dtype. `result` has it too, and its shape is the number of
 * segments followed by the columns' axes. An empty segment gives +0, or 1 for a product.
 *
 * A mean is the sum over the count, converted to the working precision. Integer sums and products
 * wrap. An integer mean is the true sum over the count, truncated toward 0. Min and max copy the
 * element of the lowest row among ties; -0 ties with +0, and a NaN beats every number. `argument`
 * is null, or for those two receives that row, or -1 for an empty segment. It is int32 or int64, of
 * the result's shape, and rows count through `groups` as if it were flat. */
GEODET_API geodet_status geodet_segment_reduce(geodet_context *context, const geodet_array *values,
                                               const geodet_array *groups,
                                               const geodet_array *result,
                                               const geodet_array *argument,
                                               const geodet_segment_options *options,
                                               const geodet_call *call);

/* For a real dtype, and not for a product. Each row receives its segment's gradient: a copy for a
 * sum, over the count for a mean, and for min and max a copy where `argument` names the row and
 * else +0. Only those two take `argument`, and they need it. A row with no segment receives +0. */
GEODET_API geodet_status geodet_segment_reduce_gradient(
    geodet_context *context, const geodet_array *result_gradient, const geodet_array *groups,
    const geodet_array *argument, const geodet_array *values_gradient,
    const geodet_segment_options *options, const geodet_call *call);

/* For a real dtype. Each element is e / (its segment's sum of e), where e = E(value - the segment's
 * max) with the difference in the working precision, and +0 in a row with no segment. `result` has
 * the values' dtype and shape.
 *
 * E(t) is this exponential in float64, rounded to the working precision. It is NaN for NaN, and 0
 * below -708. Otherwise n = rint(t * 0x1.71547652b82fep0),
 * r = (t - n * 0x1.62e42feep-1) - n * 0x1.a39ef35793c76p-33, and E = p * 2^n, where p starts as
 * 1 / 13! and becomes p * r + 1 / i! for i from 12 down to 0. */
GEODET_API geodet_status geodet_segment_softmax(geodet_context *context, const geodet_array *values,
                                                const geodet_array *groups, int64_t segments,
                                                const geodet_array *result,
                                                const geodet_segment_options *options,
                                                const geodet_call *call);

/* From that result y and its gradient g: y * (g - the segment's sum of g * y), and +0 in a row with
 * no segment. */
GEODET_API geodet_status geodet_segment_softmax_gradient(
    geodet_context *context, const geodet_array *result, const geodet_array *result_gradient,
    const geodet_array *groups, int64_t segments, const geodet_array *values_gradient,
    const geodet_segment_options *options, const geodet_call *call);

#ifdef __cplusplus
}
#endif
#endif
