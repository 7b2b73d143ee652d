/* The reference computes in float64 or wider, whatever an array holds. */
#pragma once

#include <geodet/core.h>

static inline double load_real(const void *data, geodet_dtype precision, int64_t index) {
    return precision == GEODET_FLOAT32 ? ((const float *)data)[index]
                                       : ((const double *)data)[index];
}

static inline void store_real(void *data, geodet_dtype precision, int64_t index, double value) {
    if (precision == GEODET_FLOAT32)
        ((float *)data)[index] = (float)value;
    else
        ((double *)data)[index] = value;
}
