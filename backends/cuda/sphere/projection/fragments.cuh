// The sweeps' matrix products, in either precision. Row g of A is a column of values and row g + 8
// another. Lane t has pairs 2t and 2t + 1 of a slice, in A as in C, so a product feeds the next.
#pragma once

#include "common/mma.cuh"

// Sums start as `= {}`. With initialisers in the struct, nvcc 13.0 would leave most of an array of
// aliased arrays unset.
template <typename Real>
struct Fragments;

template <>
struct Fragments<double> {
    using Matrix = double2;
    static constexpr double LIFT = 1;

    DEVICE_INLINE static Matrix matrix(double first, double second) { return {first, second}; }

    struct Values {
        double a[4];
        DEVICE_INLINE void set(const double (&c)[4]) {
            a[0] = c[0];
            a[1] = c[2];
            a[2] = c[1];
            a[3] = c[3];
        }
    };

    struct Sums {
        double c[4];
        DEVICE_INLINE void add(const Values &values, Matrix b) {
            multiply_16x8x8(c, values.a, b.x, b.y);
        }
        DEVICE_INLINE void finish() {}
    };
};

template <>
struct Fragments<float> {
    using Matrix = float4;

    // These keep small data from turning subnormal. One is on the values and the state, where it
    // makes up for Q, and the matrices take it off again. The other is on the low parts.
    static constexpr float LIFT = 64;
    static constexpr float LOW_SCALE = 0x1p11F;

    DEVICE_INLINE static Matrix matrix(double first, double second) {
        const float high[] = {split_float(float(first)).high, split_float(float(second)).high};
        return {high[0], high[1], split_float(float(first - high[0]) * LOW_SCALE).high,
                split_float(float(second - high[1]) * LOW_SCALE).high};
    }

    struct Values {
        float high[4];
        float low[4];
        DEVICE_INLINE void set(const float (&c)[4]) {
#pragma unroll
            for (int i = 0; i < 4; i++) {
                const SplitFloat parts = split_float(c[i % 2 * 2 + i / 2]);
                high[i] = parts.high;
                low[i] = parts.low * LOW_SCALE;
            }
        }
    };

    // The cores round toward 0, so the large sum takes as few products as it can.
    struct Sums {
        float c[4];
        float small[4];
        DEVICE_INLINE void add(const Values &values, Matrix b) {
            multiply_tf32(small, values.low, b.x, b.y);
            multiply_tf32(c, values.high, b.x, b.y);
            multiply_tf32(small, values.high, b.z, b.w);
        }
        DEVICE_INLINE void finish() {
#pragma unroll
            for (int i = 0; i < 4; i++)
                c[i] = fmaf(small[i], 1 / LOW_SCALE, c[i]);
        }
    };
};
