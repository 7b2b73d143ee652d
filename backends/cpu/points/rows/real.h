/* The precision of this compilation, which the build gives as REAL_BITS. */
#pragma once

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

#if REAL_BITS == 32
#define TYPED(name) name##_float32
#define real_root sqrtf
#define real_magnitude fabsf
#define REAL_MIN FLT_MIN
#define REAL_MAX FLT_MAX
#define REAL_EPSILON FLT_EPSILON
typedef float real;
typedef uint32_t real_bits;
typedef uint64_t ranking;
#else
#define TYPED(name) name##_float64
#define real_root sqrt
#define real_magnitude fabs
#define REAL_MIN DBL_MIN
#define REAL_MAX DBL_MAX
#define REAL_EPSILON DBL_EPSILON
typedef double real;
typedef uint64_t real_bits;
__extension__ typedef unsigned __int128 ranking;
#endif

/* A slot is defined in one of a file's two compilations, and passes its job to the right one. */
#define DEFINES_SLOTS (REAL_BITS == 32)
#define DECLARE_TYPED(slot) __typeof__(slot) slot##_float32, slot##_float64
#define FOR_PRECISION(clouds, slot)                                                                \
    ((clouds)->precision == GEODET_FLOAT32 ? slot##_float32 : slot##_float64)

/* If either is NaN, these give `b`. */
static inline real lesser(real a, real b) {
    return a < b ? a : b;
}

static inline real greater(real a, real b) {
    return a > b ? a : b;
}

/* The binary digits that the number needs. */
static inline int bit_width(uint64_t number) {
    return number ? 64 - __builtin_clzll(number) : 0;
}

/* An integer in the order of the numbers, with one value for both zeros. */
static inline real_bits ordered_bits(real number) {
    const real unsigned_zero = number + 0;
    real_bits bits = 0;
    memcpy(&bits, &unsigned_zero, sizeof bits);
    const real_bits sign = (real_bits)1 << (REAL_BITS - 1);
    return bits ^ (-(bits >> (REAL_BITS - 1)) | sign);
}

/* One integer in the order of (squared distance, row): numbers with no sign rise as their bits do.
 */
static inline ranking ranking_of(real squared, int32_t row) {
    real_bits bits = 0;
    memcpy(&bits, &squared, sizeof bits);
    return (ranking)bits << REAL_BITS | (uint32_t)row;
}

static inline real ranking_squared(ranking rank) {
    const real_bits bits = (real_bits)(rank >> REAL_BITS);
    real squared = 0;
    memcpy(&squared, &bits, sizeof squared);
    return squared;
}

static inline int32_t ranking_row(ranking rank) {
    return (int32_t)(uint32_t)rank;
}
