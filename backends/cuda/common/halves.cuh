// Float32 products on the float16 tensor cores. A number is split into a high and a low half, which
// together have 22 bits, and the product of the two low halves is dropped.
//
// With g = lane / 4 and t = lane % 4, and two neighbours in each word, a lane holds
//   a = A[g][2t], A[g + 8][2t], A[g][2t + 8], A[g + 8][2t + 8]
//   b = B[2t][g], B[2t + 8][g]
//   c = C[g][2t], C[g][2t + 1], C[g + 8][2t], C[g + 8][2t + 1]
// The cores round toward 0, so a long sum into one C would shrink.
#pragma once

#include "launch.cuh"

#include <cuda_fp16.h>

#ifdef __CUDACC__
// C (16 x 8) += A (16 x 8) B (8 x 8).
DEVICE_INLINE void multiply_halves(float (&c)[4], uint32_t a0, uint32_t a1, uint32_t b) {
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
        "{%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
        : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
        : "r"(a0), "r"(a1), "r"(b));
}

// Lane 8 i + r names row r of the i-th matrix of 8 x 8, in shared memory. Word i is then that
// matrix's [g][2t], or its transpose's.
template <bool TRANSPOSED>
DEVICE_INLINE void load_matrices(const uint4 *row, uint32_t (&words)[4]) {
    const auto address = uint32_t(__cvta_generic_to_shared(row));
    if constexpr (TRANSPOSED)
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
                     : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                     : "r"(address)
                     : "memory");
    else
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                     : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                     : "r"(address)
                     : "memory");
}
#endif

// C (16 x 8) += A (16 x 16) B (16 x 8).
DEVICE_INLINE void multiply_halves(float (&c)[4], uint4 a, uint32_t b0, uint32_t b1) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
        "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
        : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
        : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1));
#else
    multiply_halves(c, a.z, a.w, b1);
    multiply_halves(c, a.x, a.y, b0);
#endif
}

// Of two neighbours.
struct Halves {
    uint32_t high;
    uint32_t low;
};

DEVICE_INLINE Halves split(float first, float second) {
    const auto word = [](__half2_raw both) { return both.x | uint32_t(both.y) << 16; };
    const __half2 high = __floats2half2_rn(first, second);
    return {word(high),
            word(__floats2half2_rn(first - __low2float(high), second - __high2float(high)))};
}

// Powers of two: `up` brings a set of numbers just under float16's limit, and `down` undoes that.
struct HalfRange {
    float up;
    float down;
};

// For the numbers of four neighbouring lanes, given the largest magnitude in each. Lanes 4 g to
// 4 g + 3 hold a row of A, so each row has its own range.
DEVICE_INLINE HalfRange range_of_row(float largest) {
    constexpr int BIAS = 127;
    constexpr int TOP = 14;
    for (int mask = 1; mask <= 2; mask *= 2)
        largest = fmaxf(largest, float(__shfl_xor_sync(ALL_LANES, largest, mask)));
    const int exponent = max(__float_as_int(largest) >> 23, TOP);
    return {__int_as_float((2 * BIAS + TOP - exponent) << 23),
            __int_as_float(exponent << 23) * (1.0F / (1 << TOP))};
}
