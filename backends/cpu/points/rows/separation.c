#include "separation.h"

#if REAL_BITS == 32
static const real MAGNIFIER = 0x1p100F, REDUCER = 0x1p-66F;
#else
static const real MAGNIFIER = 0x1p600, REDUCER = 0x1p-514;
#endif

separation TYPED(separation_of)(const real *a, const real *b, int dims) {
    const real plain = plain_squared(a, b, dims);
    if (is_ordinary(plain))
        return (separation){ORDINARY, plain};
    const bool close = plain < REAL_MIN;
    if (!close && !(row_is_finite(a, dims) && row_is_finite(b, dims)))
        return (separation){NOT_FINITE, 0};
    real sum = 0;
    for (int axis = 0; axis < dims; axis++) {
        const real step =
            close ? (a[axis] - b[axis]) * MAGNIFIER : a[axis] * REDUCER - b[axis] * REDUCER;
        sum += step * step;
    }
    return (separation){close ? CLOSE : FAR, sum};
}

real TYPED(distance_of)(separation apart) {
    return real_root(apart.squared) / (apart.range == CLOSE ? MAGNIFIER
                                       : apart.range == FAR ? REDUCER
                                                            : 1);
}

/* A rescaled distance is on its side of the range's end to within far less than a factor of 2. */
reach TYPED(reach_of)(const spi_search *job) {
    const real limit = (real)job->squared_limit;
    if (isinf(job->max_distance))
        return (reach){INFINITY, INFINITY};
    return (reach){job->max_distance > 2 * real_root(REAL_MIN) ? limit : -1,
                   job->max_distance < real_root(REAL_MAX) / 2 ? limit : INFINITY};
}
