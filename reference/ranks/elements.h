/* Reading and writing one element of a tile. A double holds every real dtype exactly. */
#ifndef GEODET_REFERENCE_ELEMENTS_H
#define GEODET_REFERENCE_ELEMENTS_H

#include "spi_ranks.h"

#include <math.h>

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

typedef struct position {
    int64_t row;
    int64_t column;
} position;

static inline int64_t offset_of(const spi_tile *tile, position at) {
    return at.row * tile->row_stride + at.column;
}

static inline double read_real(const spi_tile *tile, geodet_dtype dtype, position at) {
    const int64_t i = offset_of(tile, at);
    if (dtype == GEODET_FLOAT64)
        return ((const double *)tile->data)[i];
    if (dtype == GEODET_FLOAT32)
        return ((const float *)tile->data)[i];
    return short_value(((const uint16_t *)tile->data)[i], format_of(dtype));
}

/* C's NAN is the quiet one with no sign and no payload. */
static inline void write_real(const spi_tile *tile, geodet_dtype dtype, position at, double value) {
    const int64_t i = offset_of(tile, at);
    if (dtype == GEODET_FLOAT64)
        ((double *)tile->data)[i] = isnan(value) ? (double)NAN : value;
    else if (dtype == GEODET_FLOAT32)
        ((float *)tile->data)[i] = isnan(value) ? NAN : (float)value;
    else
        ((uint16_t *)tile->data)[i] = short_bits(value, format_of(dtype));
}

static inline int64_t read_integer(const spi_tile *tile, geodet_dtype dtype, position at) {
    const int64_t i = offset_of(tile, at);
    return dtype == GEODET_INT64 ? ((const int64_t *)tile->data)[i]
                                 : ((const int32_t *)tile->data)[i];
}

static inline void write_integer(const spi_tile *tile, geodet_dtype dtype, position at,
                                 int64_t value) {
    if (dtype == GEODET_INT64)
        ((int64_t *)tile->data)[offset_of(tile, at)] = value;
    else
        ((int32_t *)tile->data)[offset_of(tile, at)] = (int32_t)value;
}

#endif
