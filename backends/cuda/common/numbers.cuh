// The caller's integers, which are of either width and may be wrong.
#pragma once

#include "launch.cuh"

DEVICE_INLINE int64_t read_number(const void *numbers, geodet_dtype dtype, int64_t at) {
    return dtype == GEODET_INT64 ? static_cast<const int64_t *>(numbers)[at]
                                 : static_cast<const int32_t *>(numbers)[at];
}

DEVICE_INLINE void write_number(void *numbers, geodet_dtype dtype, int64_t at, int64_t number) {
    if (dtype == GEODET_INT64)
        static_cast<int64_t *>(numbers)[at] = number;
    else
        static_cast<int32_t *>(numbers)[at] = int32_t(number);
}

DEVICE_INLINE void record_fault(spi_fault *faults, spi_fault_kind kind, int64_t position,
                                int64_t value, int64_t limit) {
    // As a vector, so that it is one store.
    const double2 record = {__longlong_as_double(value),
                            __longlong_as_double(limit << 32 | (position + 1))};
    __stwb(reinterpret_cast<double2 *>(faults + kind), record);
}

// How many of `count` sorted keys are below `key`.
template <typename Key, typename Less>
DEVICE_INLINE int count_below(const Key *keys, int count, const Key &key, Less less) {
    int low = 0;
    for (int high = count; low < high;) {
        const int middle = low + (high - low) / 2;
        if (less(keys[middle], key))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

template <typename Key>
DEVICE_INLINE int count_below(const Key *keys, int count, Key key) {
    return count_below(keys, count, key, [](Key a, Key b) { return a < b; });
}
