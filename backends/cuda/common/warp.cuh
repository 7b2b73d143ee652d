// What the lanes of a warp do together.
#pragma once

#include "launch.cuh"

DEVICE_INLINE int own_lane() {
    return int(threadIdx.x) % WARP;
}

DEVICE_INLINE int count_bits(unsigned bits) {
    return __popc(int(bits));
}

// How many of `lanes` come before this one.
DEVICE_INLINE int lanes_before(unsigned lanes) {
    return count_bits(lanes & ((1U << own_lane()) - 1));
}

template <typename Value, typename Join>
DEVICE_INLINE Value warp_fold(Value value, Join join) {
#pragma unroll
    for (int mask = WARP / 2; mask > 0; mask /= 2)
        value = join(value, Value(__shfl_xor_sync(ALL_LANES, value, mask)));
    return value;
}

// Keep these three out of short conditionals. Where CUDA 13.0 turns one into a predicate, it can
// guard the reduction by the wrong register. The test gpu.machine-code looks for that.
DEVICE_INLINE int warp_max(int value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    return __reduce_max_sync(ALL_LANES, value);
#else
    return warp_fold(value, [](int a, int b) { return max(a, b); });
#endif
}

DEVICE_INLINE int warp_min(int value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    return __reduce_min_sync(ALL_LANES, value);
#else
    return warp_fold(value, [](int a, int b) { return min(a, b); });
#endif
}

DEVICE_INLINE int warp_sum(int value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    return __reduce_add_sync(ALL_LANES, value);
#else
    return warp_fold(value, [](int a, int b) { return a + b; });
#endif
}

// Turns the bits of floats into integers of the same order, and back.
DEVICE_INLINE int in_order(int bits) {
    return bits < 0 ? bits ^ INT_MAX : bits;
}

// Not for NaN.
DEVICE_INLINE float warp_least(float value) {
    return __int_as_float(in_order(warp_min(in_order(__float_as_int(value)))));
}

DEVICE_INLINE double warp_least(double value) {
    return warp_fold(value, [](double a, double b) { return fmin(a, b); });
}
