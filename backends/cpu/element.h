/* The dtype of this compilation, which the build gives as ELEMENT and as ELEMENT_<dtype>.
 *
 * An array holds `stored` numbers, and arithmetic is on `working` ones. The conversions have no
 * branch, so that loops over them become vector instructions. */
#pragma once

#include "clones.h"
#include <geodet/core.h>

#include <math.h>
#include <stdbool.h>
#include <string.h>

#define JOIN_NAMES(name, dtype) name##_##dtype
#define NAMED_FOR(name, dtype) JOIN_NAMES(name, dtype)
#define FOR_ELEMENT(name) NAMED_FOR(name, ELEMENT)

/* A slot is defined in one of a file's compilations, and passes its job to that of the dtype. */
#ifdef ELEMENT_float32
#define DEFINES_SLOTS 1
#else
#define DEFINES_SLOTS 0
#endif

/* A part of a kernel, which takes on its instructions and its constant arguments. */
#define PART __attribute__((always_inline)) static inline

/* Columns whose running results are on the stack at once. */
enum { STRIP = 256 };

#if defined(ELEMENT_float16) || defined(ELEMENT_bfloat16)
#define ELEMENT_IS_SHORT 1
typedef uint16_t stored;
typedef float working;
#elif defined(ELEMENT_float32)
typedef float stored, working;
#elif defined(ELEMENT_float64)
typedef double stored, working;
#elif defined(ELEMENT_int32)
#define ELEMENT_IS_INTEGER 1
typedef int32_t stored, working;
typedef int64_t true_sum; /* of up to 2^31 of them */
#else
#define ELEMENT_IS_INTEGER 1
typedef int64_t stored, working;
typedef __int128_t true_sum;
#endif

typedef union float_bits {
    float value;
    uint32_t bits;
} float_bits;

PART working load(stored number) {
#if defined(ELEMENT_float16)
    const uint32_t size = (number & 0x7FFFU) << 13;
    const uint32_t rebiased = size + (112U << 23);
    /* A subnormal is read with a leading one, which is then taken off. */
    const float_bits small = {(float_bits){.bits = rebiased + (1U << 23)}.value - 0x1p-14F};
    const uint32_t bits = size < 1U << 23     ? small.bits
                          : size >= 31U << 23 ? rebiased + (112U << 23)
                                              : rebiased;
    return (float_bits){.bits = bits | (number & 0x8000U) << 16}.value;
#elif defined(ELEMENT_bfloat16)
    return (float_bits){.bits = (uint32_t)number << 16}.value;
#else
    return number;
#endif
}

PART bool is_nan(working number) {
#ifdef ELEMENT_IS_INTEGER
    (void)number;
    return false;
#else
    return isnan(number);
#endif
}

/* Rounds to nearest even, and gives the one NaN. */
PART stored store(working number) {
#if defined(ELEMENT_float16)
    const float_bits size = {fabsf(number)};
    /* The last place of a float near a half is that of a subnormal. */
    const uint32_t small = (float_bits){size.value + 0.5F}.bits - (float_bits){0.5F}.bits;
    const uint32_t normal = (size.bits - (112U << 23) + 0xFFF + (size.bits >> 13 & 1)) >> 13;
    const uint32_t bits = size.value < 0x1p-14F ? small : size.value < 0x1p16F ? normal : 0x7C00;
    return (stored)(is_nan(number) ? 0x7E00 : bits | ((float_bits){number}.bits >> 16 & 0x8000));
#elif defined(ELEMENT_bfloat16)
    const uint32_t bits = (float_bits){number}.bits;
    return (stored)(is_nan(number) ? 0x7FC0 : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
#elif defined(ELEMENT_IS_INTEGER)
    return number;
#else
    return is_nan(number) ? (stored)NAN : number;
#endif
}

PART int64_t smaller(int64_t a, int64_t b) {
    return a < b ? a : b;
}

/* Asks for the start of a row that will be read soon. The hardware follows a longer one itself. */
PART void prefetch(const void *row, int64_t bytes) {
    enum { LINE = 64, MOST = 4 * LINE };
    for (int64_t at = 0; at < smaller(bytes, MOST); at += LINE)
        __builtin_prefetch((const char *)row + at);
}
