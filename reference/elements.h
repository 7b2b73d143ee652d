/* Reading and writing one element of any dtype. A double holds every real dtype exactly. */
#pragma once

#include "spi_ranks.h"

#include <math.h>
#include <string.h>

/* A binary format of 16 bits: a sign, an exponent, and `fraction_bits`. */
typedef struct short_format {
    int fraction_bits;
    int bias;
} short_format;

static inline short_format format_of(geodet_dtype dtype) {
    return dtype == GEODET_FLOAT16 ? (short_format){10, 15} : (short_format){7, 127};
}

static inline double short_value(uint16_t bits, short_format format) {
    const int one = 1 << format.fraction_bits;
    const int exponent = (bits & 0x7FFF) >> format.fraction_bits;
    const int fraction = bits & (one - 1);
    double size = fraction ? NAN : INFINITY;
    if (exponent == 0)
        size = ldexp(fraction, 1 - format.bias - format.fraction_bits);
    else if (exponent <= 2 * format.bias)
        size = ldexp(one + fraction, exponent - format.bias - format.fraction_bits);
    return bits >> 15 ? -size : size;
}

/* To nearest, and a tie to even. */
static inline uint16_t short_bits(double value, short_format format) {
    const int one = 1 << format.fraction_bits;
    const int infinity = (2 * format.bias + 1) * one;
    if (isnan(value))
        return (uint16_t)(infinity + one / 2);
    const int sign = signbit(value) ? 0x8000 : 0;
    const int least = 1 - format.bias;
    const int exponent = fabs(value) < ldexp(1, least) ? least : ilogb(value);
    if (exponent > format.bias)
        return (uint16_t)(sign + infinity);
    /* The leading one, and a carry out of the fraction, both add to the exponent's field. */
    const int steps = (int)rint(ldexp(fabs(value), format.fraction_bits - exponent));
    return (uint16_t)(sign + (exponent - least) * one + steps);
}

static inline double element_real(const void *data, geodet_dtype dtype, int64_t i) {
    if (dtype == GEODET_FLOAT64)
        return ((const double *)data)[i];
    if (dtype == GEODET_FLOAT32)
        return ((const float *)data)[i];
    return short_value(((const uint16_t *)data)[i], format_of(dtype));
}

/* C's NAN is the quiet one with no sign and no payload. */
static inline void element_set_real(void *data, geodet_dtype dtype, int64_t i, double value) {
    if (dtype == GEODET_FLOAT64)
        ((double *)data)[i] = isnan(value) ? (double)NAN : value;
    else if (dtype == GEODET_FLOAT32)
        ((float *)data)[i] = isnan(value) ? NAN : (float)value;
    else
        ((uint16_t *)data)[i] = short_bits(value, format_of(dtype));
}

static inline int64_t element_integer(const void *data, geodet_dtype dtype, int64_t i) {
    return dtype == GEODET_INT64 ? ((const int64_t *)data)[i] : ((const int32_t *)data)[i];
}

static inline void element_set_integer(void *data, geodet_dtype dtype, int64_t i, int64_t value) {
    if (dtype == GEODET_INT64)
        ((int64_t *)data)[i] = value;
    else
        ((int32_t *)data)[i] = (int32_t)value;
}

/* Bit for bit. A null source gives +0. */
static inline void element_copy(void *to, int64_t i, const void *from, int64_t j,
                                geodet_dtype dtype) {
    const int64_t size = spi_element_bytes(dtype);
    if (from)
        memcpy((char *)to + i * size, (const char *)from + j * size, (size_t)size);
    else
        memset((char *)to + i * size, 0, (size_t)size);
}

/* Rounds to the dtype's working precision. One +, -, * or / of two floats in double, rounded so, is
 * that operation in float: a double has more than twice the digits. */
static inline double working(geodet_dtype dtype, double value) {
    return dtype == GEODET_FLOAT64 ? value : (float)value;
}
