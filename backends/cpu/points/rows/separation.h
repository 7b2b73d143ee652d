/* The written distance between two rows, and its rescaling where the square leaves the range. */
#pragma once

#include "real.h"
#include "spi_points.h"

typedef enum range { NOT_FINITE, CLOSE, ORDINARY, FAR } range;

typedef struct separation {
    range range;
    real squared; /* in the range's own scale */
} separation;

static inline const real *row_at(const spi_clouds *clouds, int64_t row) {
    return (const real *)clouds->points + row * clouds->dims;
}

static inline bool row_is_finite(const real *at, int dims) {
    int others = 0;
#pragma omp simd reduction(| : others)
    for (int axis = 0; axis < dims; axis++)
        others |= !(real_magnitude(at[axis]) <= REAL_MAX);
    return !others;
}

static inline real plain_squared(const real *a, const real *b, int dims) {
    real sum = 0;
    for (int axis = 0; axis < dims; axis++)
        sum += (a[axis] - b[axis]) * (a[axis] - b[axis]);
    return sum;
}

static inline bool is_ordinary(real squared) {
    return squared >= REAL_MIN && squared <= REAL_MAX;
}

separation TYPED(separation_of)(const real *a, const real *b, int dims);
real TYPED(distance_of)(separation apart);

static inline bool is_below(separation a, separation b) {
    return a.range != b.range ? a.range < b.range : a.squared < b.squared;
}

static inline bool is_in_reach(const spi_search *job, separation apart) {
    return apart.range != NOT_FINITE &&
           (isinf(job->max_distance) || TYPED(distance_of)(apart) < job->max_distance);
}

/* What a plain squared distance says of a search's reach. Between the two, only the separation can
 * tell, and they differ only if the reach is too near 0 or too far to square. */
typedef struct reach {
    real surely;   /* in, up to this */
    real possibly; /* out, above this */
} reach;

reach TYPED(reach_of)(const spi_search *job);
