/* Reading and writing one element of a tile. */
#pragma once

#include "elements.h"

typedef struct position {
    int64_t row;
    int64_t column;
} position;

static inline int64_t offset_of(const spi_tile *tile, position at) {
    return at.row * tile->row_stride + at.column;
}

static inline double read_real(const spi_tile *tile, geodet_dtype dtype, position at) {
    return element_real(tile->data, dtype, offset_of(tile, at));
}

static inline void write_real(const spi_tile *tile, geodet_dtype dtype, position at, double value) {
    element_set_real(tile->data, dtype, offset_of(tile, at), value);
}

static inline int64_t read_integer(const spi_tile *tile, geodet_dtype dtype, position at) {
    return element_integer(tile->data, dtype, offset_of(tile, at));
}

static inline void write_integer(const spi_tile *tile, geodet_dtype dtype, position at,
                                 int64_t value) {
    element_set_integer(tile->data, dtype, offset_of(tile, at), value);
}
