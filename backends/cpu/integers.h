/* Arrays of int32 or int64. */
#pragma once

#include <geodet/core.h>

static inline int64_t integer_at(const void *numbers, geodet_dtype dtype, int64_t at) {
    return dtype == GEODET_INT64 ? ((const int64_t *)numbers)[at] : ((const int32_t *)numbers)[at];
}

static inline void store_integer(void *numbers, geodet_dtype dtype, int64_t at, int64_t number) {
    if (dtype == GEODET_INT64)
        ((int64_t *)numbers)[at] = number;
    else
        ((int32_t *)numbers)[at] = (int32_t)number;
}
