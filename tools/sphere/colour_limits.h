/* The values that a map's colours should run between. */
#pragma once

#include <stdint.h>

typedef struct value_range {
    double low;
    double high;
} value_range;

/* From the least finite value to the greatest. `low` is above `high` if there is none. */
value_range finite_range(const double *values, int64_t count);

/* The part of `full`, their finite range, that is left without the outliers that would squeeze the
 * other values into a few colours. Its ends are equal only if those of `full` are. */
value_range robust_range(const double *values, int64_t count, value_range full);
