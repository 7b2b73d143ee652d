/* The files in this folder are compiled for each path, and for each kind of lane.
 *
 * With LANE_BITS of 32 or 64, a `lane` is a vector of that precision with one field in each
 * element. With 0 it is one float64, and the vector instructions go across rings and pixels
 * instead. */
#pragma once

#include "sphere/plan.h"

#define JOINED_(name, variant) name##_##variant
#define JOINED(name, variant) JOINED_(name, variant)
#define OF_VARIANT(name) JOINED(name, VARIANT)

#define INLINE static inline __attribute__((always_inline))
#define OUT_OF_LINE static __attribute__((noinline))
#define UNROLLED _Pragma("GCC unroll 16")

#if LANE_BITS == 32
typedef float real;
#else
typedef double real;
#endif

#if LANE_BITS
#define LANES (8 * VECTOR_BYTES / LANE_BITS)
typedef real lane __attribute__((vector_size(VECTOR_BYTES)));
#else
#define LANES 1
typedef real lane;
#endif

typedef struct number {
    lane re, im;
} number;

INLINE number plus(number a, number b) {
    return (number){a.re + b.re, a.im + b.im};
}

INLINE number minus(number a, number b) {
    return (number){a.re - b.re, a.im - b.im};
}

/* a + i b, and a - i b. */
INLINE number plus_i(number a, number b) {
    return (number){a.re - b.im, a.im + b.re};
}

INLINE number minus_i(number a, number b) {
    return (number){a.re + b.im, a.im - b.re};
}

INLINE number conjugated(number a) {
    return (number){a.re, -a.im};
}

INLINE number scaled(number a, real factor) {
    return (number){a.re * factor, a.im * factor};
}

INLINE number rotated(number a, phasor by) {
    const real re = (real)by.re;
    const real im = (real)by.im;
    return (number){a.re * re - a.im * im, a.re * im + a.im * re};
}

/* In place. */
INLINE void four_point_transform(number *x) {
    const number even_sum = plus(x[0], x[2]);
    const number even_difference = minus(x[0], x[2]);
    const number odd_sum = plus(x[1], x[3]);
    const number odd_difference = minus(x[1], x[3]);
    x[0] = plus(even_sum, odd_sum);
    x[1] = minus_i(even_difference, odd_difference);
    x[2] = minus(even_sum, odd_sum);
    x[3] = plus_i(even_difference, odd_difference);
}

INLINE void prefetch(const number *first, int count) {
    for (size_t at = 0; at < (size_t)count * sizeof *first; at += 64)
        __builtin_prefetch((const char *)first + at);
}

/* Consecutive real numbers of each of a group's fields, in the caller's array. */
typedef struct strip {
    int64_t first;
    int64_t count;
    int64_t pitch; /* from one field to the next */
} strip;

#define lanes_read OF_VARIANT(lanes_read)
#define lanes_write OF_VARIANT(lanes_write)
#define lanes_fft OF_VARIANT(lanes_fft)

/* From the job's input, and to its output. `step` is 1 or 2. A lane without a field reads 0. */
void lanes_read(const field_group *group, strip from, lane *to, int step);
void lanes_write(const field_group *group, strip to, const lane *from, int step);

/* Overwrites both arrays, and returns the one that has the transform of `data`. */
number *lanes_fft(const fft_plan *plan, number *data, number *spare);

extern const transform_stage OF_VARIANT(projection), OF_VARIANT(fourier);
