/* What all files of the family use. */
#pragma once

#include "spi_sphere.h"

enum { WIDEST_VECTOR = 64 }; /* bytes */

static inline int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t greatest(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t padded(int64_t count, int64_t multiple) {
    return (count + multiple - 1) / multiple * multiple;
}

static inline geodet_status no_room_for_tables(spi_error *error) {
    return SPI_FAIL(error, GEODET_ERROR_MEMORY, "the host has no memory for the plan's tables");
}

/* Hands out aligned pieces of a thread's scratch. With no memory, it only adds up their sizes. */
typedef struct carver {
    char *memory;
    int64_t used;
} carver;

static inline void *carve(carver *from, int64_t count, size_t element_bytes) {
    void *piece = from->memory ? from->memory + from->used : NULL;
    from->used += padded(count * (int64_t)element_bytes, WIDEST_VECTOR);
    return piece;
}

/* Degree l of a set's `order`-th order is complex number `origin + l * step`. */
typedef struct order_place {
    int64_t m;
    int64_t origin;
    int64_t step;
} order_place;

static inline order_place place_of_order(const spi_modes *modes, int64_t order) {
    const int64_t m = modes->first_order + order * modes->order_step;
    if (modes->layout == GEODET_LAYOUT_DENSE)
        return (order_place){m, order, modes->orders};
    const int64_t missing = (order + 1) * (modes->first_order + m) / 2;
    return (order_place){m, order * (modes->lmax + 1) - missing, 1};
}

static inline double real_at(const void *array, geodet_dtype precision, int64_t at) {
    if (precision == GEODET_FLOAT64)
        return ((const double *)array)[at];
    return ((const float *)array)[at];
}

static inline void set_real(void *array, geodet_dtype precision, int64_t at, double value) {
    if (precision == GEODET_FLOAT64)
        ((double *)array)[at] = value;
    else
        ((float *)array)[at] = (float)value;
}
