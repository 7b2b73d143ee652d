/* Real numbers and integers of any dtype in host memory, for making inputs and judging results. */
#pragma once

#include "runtime/array.h"

#include <math.h>

/* An IEEE 754 format. An integer has no fraction. */
typedef struct number_format {
    int bits;
    int fraction_bits;
} number_format;

/* Of one part, if the dtype is complex. */
static inline number_format format_of(geodet_dtype dtype) {
    switch (dtype_real(dtype)) {
    case GEODET_FLOAT16:
        return (number_format){16, 10};
    case GEODET_BFLOAT16:
        return (number_format){16, 7};
    case GEODET_FLOAT32:
        return (number_format){32, 23};
    case GEODET_FLOAT64:
        return (number_format){64, 52};
    default:
        return (number_format){dtype == GEODET_BOOL ? 8 : dtype == GEODET_INT32 ? 32 : 64, 0};
    }
}

static inline int format_bias(number_format format) {
    return (1 << (format.bits - format.fraction_bits - 2)) - 1;
}

static inline uint64_t format_sign(number_format format) {
    return (uint64_t)1 << (format.bits - 1);
}

static inline uint64_t bits_at(const void *data, number_format format, int64_t index) {
    return format.bits == 8    ? ((const uint8_t *)data)[index]
           : format.bits == 16 ? ((const uint16_t *)data)[index]
           : format.bits == 32 ? ((const uint32_t *)data)[index]
                               : ((const uint64_t *)data)[index];
}

/* A long double holds every int64. */
static inline long double value_of(uint64_t bits, number_format format) {
    if (format.fraction_bits == 0)
        return format.bits == 32 ? (long double)(int32_t)bits : (long double)(int64_t)bits;
    const int bias = format_bias(format);
    const uint64_t one = (uint64_t)1 << format.fraction_bits;
    const uint64_t fraction = bits & (one - 1);
    const int exponent = (int)((bits & (format_sign(format) - 1)) >> format.fraction_bits);
    double size = fraction ? NAN : INFINITY;
    if (exponent <= 2 * bias)
        size = ldexp((double)(exponent ? one + fraction : 2 * fraction),
                     exponent - bias - format.fraction_bits);
    return bits & format_sign(format) ? -size : size;
}

static inline long double number_of(const void *data, number_format format, int64_t index) {
    return value_of(bits_at(data, format, index), format);
}

/* Each repeats its 16 bits, so that it is a NaN in every floating-point dtype. */
#define FIRST_POISON 0x7FF57FF57FF57FF5U
#define SECOND_POISON 0xFFF3FFF3FFF3FFF3U

static inline uint64_t poison_bits(bool second, number_format format) {
    return (second ? SECOND_POISON : FIRST_POISON) >> (64 - format.bits);
}

/* Checks an array of numbers on the host, and counts its real numbers or integers. */
static inline geodet_status numbers_check(const geodet_array *array, const char *name,
                                          int64_t *count, spi_error *error) {
    int64_t bytes = 0;
    SPI_TRY(array_check(array, name, &bytes, error));
    if (array->device != GEODET_HOST)
        return FAIL_ARGUMENT(error, "%s is on cuda:%d, expected the host", name, array->device);
    if (array->dtype == GEODET_BOOL)
        return FAIL_ARGUMENT(error, "%s has dtype bool, expected numbers", name);
    *count = bytes / (format_of(array->dtype).bits / 8);
    return GEODET_OK;
}
