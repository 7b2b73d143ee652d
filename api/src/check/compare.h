/* Measures a result against the reference's and its contract. */
#pragma once

#include <geodet/check.h>

#include <stdbool.h>

/* A pass, with no elements. */
extern const geodet_report blank_report;

/* How near a result must be. */
typedef struct comparison_rule {
    geodet_contract contract; /* exact if its norm bound is 0 */
    int64_t items;            /* these three are for a bound; each item has an equal share */
    long double (*norm_floor)(const void *user, int64_t item);
    const void *user;
    /* Of a reduction, else null: [ranks, ...] on the host. They say what rounding can explain. */
    const geodet_array *terms;
    geodet_reduction reduction;
    bool forgives_rounding;
} comparison_rule;

/* Two results on the host. */
typedef struct result_pair {
    const void *expected;
    const void *actual;
    geodet_dtype dtype;
    int64_t elements;
    const comparison_rule *rule;
    uint8_t *marks; /* set to 1 at each mismatch; may be null */
} result_pair;

/* `second_run` is null, or the same result again, written over SECOND_POISON. The verdict is at
 * worst "unwritten". */
geodet_report compare_runs(result_pair first, const void *second_run);
