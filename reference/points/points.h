/* The points family, by brute force. */
#ifndef GEODET_REFERENCE_POINTS_H
#define GEODET_REFERENCE_POINTS_H

#include "spi_points.h"

#include <math.h>

extern const spi_points_table reference_points_table;

geodet_status points_search(const spi_search *job, const spi_call *call);
geodet_status points_farthest(const spi_sampling *job, void *structure, const spi_call *call);

/* A squared distance in the clouds' precision; a float32 is exact as a double. One that left the
 * range was taken again, of differences that were divided by 2^exponent. */
typedef struct separation {
    int exponent;
    double squared; /* NaN unless both points are finite */
} separation;

separation points_separation(const spi_clouds *a, int64_t a_row, const spi_clouds *b,
                             int64_t b_row);

/* False for a NaN. */
static inline bool is_nearer(separation a, separation b) {
    if (isnan(a.squared) || isnan(b.squared))
        return false;
    return a.exponent != b.exponent ? a.exponent < b.exponent : a.squared < b.squared;
}

void points_store_row(void *index, geodet_dtype dtype, int64_t at, int64_t row);

#endif
