/* The points family, by brute force. */
#pragma once

#include "spi_points.h"

#include <math.h>

/* A squared distance in the clouds' precision; a float32 is exact as a double. One that left the
 * range was taken again, of differences that were divided by 2^exponent. */
typedef struct separation {
    int exponent;
    double squared; /* NaN unless both points are finite */
} separation;

bool point_is_finite(const spi_clouds *clouds, int64_t row);

separation points_separation(const spi_clouds *a, int64_t a_row, const spi_clouds *b,
                             int64_t b_row);

/* False for a NaN. */
static inline bool is_nearer(separation a, separation b) {
    if (isnan(a.squared) || isnan(b.squared))
        return false;
    return a.exponent != b.exponent ? a.exponent < b.exponent : a.squared < b.squared;
}
