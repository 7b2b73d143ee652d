/* Measures a result against the reference's and its contract. */
#ifndef GEODET_SRC_COMPARE_H
#define GEODET_SRC_COMPARE_H

#include "operation.h"

/* A pass, with no elements. */
extern const geodet_report blank_report;

/* Two results on the host, of float32, float64 or their complex dtypes. */
typedef struct result_pair {
    const void *expected;
    const void *actual;
    geodet_dtype dtype;
    int64_t elements;
    int64_t items;
    long double (*norm_floor)(const void *user, int64_t item);
    const void *user;
    uint8_t *marks; /* set to 1 at each mismatch; may be null */
} result_pair;

/* The verdict is pass, rounding or gross. */
geodet_report compare_bounded(const result_pair *pair, geodet_contract contract);

/* Keeps `value` and its position if it is the largest so far. */
void keep_largest(double value, int64_t at, double *largest, int64_t *largest_at);

/* `expected` is the reference's operands and `actual` output `which`, all on the host. The verdict
 * is pass, rounding or gross. */
geodet_report compare_output(const operation *op, void *const *expected, int which,
                             const void *actual);

#endif
