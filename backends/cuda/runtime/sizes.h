/* Arithmetic on sizes, for host code in C and C++. */
#pragma once

#include "spi_call.h"

static inline int64_t smaller(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t larger(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t divide_up(int64_t a, int64_t b) {
    return (a + b - 1) / b;
}

static inline int64_t round_up(int64_t a, int64_t b) {
    return divide_up(a, b) * b;
}

static inline int log2_up(int64_t a) {
    int bits = 0;
    while (((int64_t)1 << bits) < a)
        bits++;
    return bits;
}

/* Lays out one allocation: gives the offset of a new part, and grows `total` by it. */
static inline int64_t add_part(int64_t *total, int64_t bytes) {
    const int64_t offset = *total;
    *total += round_up(bytes, SPI_WORKSPACE_ALIGNMENT);
    return offset;
}

/* Hands out the parts of one block in turn. With no block, it only adds up their sizes. */
typedef struct carver {
    char *block;
    int64_t bytes;
} carver;

static inline void *carve(carver *from, int64_t bytes) {
    const int64_t offset = add_part(&from->bytes, bytes);
    return from->block ? from->block + offset : NULL;
}
