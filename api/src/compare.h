/* Measures a result against the reference's and its contract. */
#ifndef GEODET_SRC_COMPARE_H
#define GEODET_SRC_COMPARE_H

#include "operation.h"

/* A pass, with no elements. */
extern const geodet_report blank_report;

/* Two results on the host. */
typedef struct result_pair {
    const void *expected;
    const void *actual;
    geodet_dtype dtype;
    int64_t elements;
    int64_t items;
    long double (*norm_floor)(const void *user, int64_t item);
    /* How far rounding can move real number `index`. Null for a share of the result's peak. */
    long double (*slack)(const void *user, int64_t index);
    const void *user;
    uint8_t *marks; /* set to 1 at each mismatch; may be null */
} result_pair;

/* For float32, float64 and their complex dtypes. The verdict is pass, rounding or gross. */
geodet_report compare_bounded(const result_pair *pair, geodet_contract contract);

/* For any dtype, with the same verdicts. */
geodet_report compare_exact(const result_pair *pair, bool forgives_rounding);

/* `expected` is the reference's operands and `actual` output `which`, all on the host. The verdict
 * is pass, rounding or gross. */
geodet_report compare_output(const operation *op, void *const *expected, int which,
                             const void *actual);

#endif
