// A warp's float64 matrix product: C (16 x 8) += A (16 x 8) B (8 x 8).
//
// With g = lane / 4 and t = lane % 4, a lane holds
//   a = A[g][t], A[g + 8][t], A[g][t + 4], A[g + 8][t + 4]
//   b = B[t][g], B[t + 4][g]
//   c = C[g][2t], C[g][2t + 1], C[g + 8][2t], C[g + 8][2t + 1]
#pragma once

#include "launch.cuh"

// For a GPU that lacks an instruction. Inlined, such code takes minutes and gigabytes to compile.
#define EMULATION [[maybe_unused]] static __device__ __attribute__((noinline))

EMULATION double2 multiply_by_lanes(double2 c, double a, double b) {
    const int lane = int(threadIdx.x) % WARP;
    for (int k = 0; k < 4; k++) {
        const double left = __shfl_sync(ALL_LANES, a, lane / 4 * 4 + k);
        c.x = fma(left, __shfl_sync(ALL_LANES, b, lane % 4 * 8 + k), c.x);
        c.y = fma(left, __shfl_sync(ALL_LANES, b, lane % 4 * 8 + 4 + k), c.y);
    }
    return c;
}

// C (8 x 8) += A (8 x 4) B (4 x 8), with a = A[g][t], b = B[t][g] and c = C[g][2t], C[g][2t + 1].
DEVICE_INLINE void multiply_8x8x4(double &c0, double &c1, double a, double b) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
                 : "+d"(c0), "+d"(c1)
                 : "d"(a), "d"(b));
#else
    const double2 sums = multiply_by_lanes({c0, c1}, a, b);
    c0 = sums.x;
    c1 = sums.y;
#endif
}

DEVICE_INLINE void multiply_16x8x8(double (&c)[4], const double (&a)[4], double b0, double b1) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 "
                 "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                 : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
                 : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b0), "d"(b1));
#elif !defined(__CUDACC__)
    standin_multiply(c, a, b0, b1);
#else
    multiply_8x8x4(c[0], c[1], a[0], b0);
    multiply_8x8x4(c[2], c[3], a[1], b0);
    multiply_8x8x4(c[0], c[1], a[2], b1);
    multiply_8x8x4(c[2], c[3], a[3], b1);
#endif
}

// The same in float32, on TF32's 11 bits: a number is split in two, and the product of the two low
// parts is dropped.
struct SplitFloat {
    float high;
    float low;
};

DEVICE_INLINE SplitFloat split_float(float value) {
    const float high = __uint_as_float((__float_as_uint(value) + 0x1000U) & 0xffffe000U);
    return {high, value - high};
}

#ifdef __CUDACC__
EMULATION float4 multiply_by_lanes(float4 c, float4 a, float b0, float b1) {
    const int lane = int(threadIdx.x) % WARP;
#pragma unroll
    for (int k = 0; k < 8; k++) {
        const float upper = __shfl_sync(ALL_LANES, k < 4 ? a.x : a.z, lane / 4 * 4 + k % 4);
        const float lower = __shfl_sync(ALL_LANES, k < 4 ? a.y : a.w, lane / 4 * 4 + k % 4);
        const float even = __shfl_sync(ALL_LANES, k < 4 ? b0 : b1, lane % 4 * 8 + k % 4);
        const float odd = __shfl_sync(ALL_LANES, k < 4 ? b0 : b1, lane % 4 * 8 + 4 + k % 4);
        c = {fmaf(upper, even, c.x), fmaf(upper, odd, c.y), fmaf(lower, even, c.z),
             fmaf(lower, odd, c.w)};
    }
    return c;
}
#endif

DEVICE_INLINE void multiply_tf32(float (&c)[4], const float (&a)[4], float b0, float b1) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 "
        "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
        : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
        : "r"(__float_as_uint(a[0])), "r"(__float_as_uint(a[1])), "r"(__float_as_uint(a[2])),
          "r"(__float_as_uint(a[3])), "r"(__float_as_uint(b0)), "r"(__float_as_uint(b1)));
#elif defined(__CUDACC__)
    const float4 sums =
        multiply_by_lanes({c[0], c[1], c[2], c[3]}, {a[0], a[1], a[2], a[3]}, b0, b1);
    c[0] = sums.x;
    c[1] = sums.y;
    c[2] = sums.z;
    c[3] = sums.w;
#else
    standin_multiply(c, a, b0, b1);
#endif
}
