/* The arithmetic of a tile reduction, on one rank. geodet/ranks.h gives its rules; the core has the
 * schedule. No entry uses a workspace or waits. */
#pragma once

#include "spi_slots.h"

#include <geodet/ranks.h>

/* The tiles of one job have one shape. Nothing between the rows may be read or written. */
typedef struct spi_tile {
    void *data;
    int64_t rows;
    int64_t columns;
    int64_t row_stride; /* in elements */
} spi_tile;

/* `output` shares no element with an input, or is that input. */
typedef struct spi_tile_combination {
    const spi_tile *inputs; /* on the host, in rank order */
    int64_t count;
    spi_tile output;
    geodet_dtype dtype;
    geodet_reduction reduction;
} spi_tile_combination;

/* From one tile to another that shares no element with it. */
typedef struct spi_tile_move {
    spi_tile from;
    spi_tile to;
    geodet_dtype dtype;
    geodet_reduction reduction; /* these two are for `encode` and `decode` */
    int64_t ranks;
} spi_tile_move;

static inline bool spi_is_integer(geodet_dtype dtype) {
    return dtype == GEODET_INT32 || dtype == GEODET_INT64;
}

static inline int64_t spi_element_bytes(geodet_dtype dtype) {
    if (dtype == GEODET_FLOAT16 || dtype == GEODET_BFLOAT16)
        return 2;
    return dtype == GEODET_FLOAT32 || dtype == GEODET_INT32 ? 4 : 8;
}

static inline bool spi_is_sum(geodet_reduction reduction) {
    return reduction == GEODET_REDUCTION_SUM || reduction == GEODET_REDUCTION_MEAN;
}

/* Its sum needs more bits than an element has, so it never goes on the wire. */
static inline bool spi_is_integer_mean(geodet_dtype dtype, geodet_reduction reduction) {
    return spi_is_integer(dtype) && reduction == GEODET_REDUCTION_MEAN;
}

/* What the fast mode hands to a transport's own reduction. 16-bit types widen to float32.
 *
 * NCCL and MPI may drop a NaN from a min or max, so there a float travels as an integer of the same
 * order: its bits, with all but the sign inverted if it is negative. A NaN always wins. */
static inline geodet_dtype spi_wire_dtype(geodet_dtype dtype, geodet_reduction reduction) {
    const bool wide = spi_element_bytes(dtype) == 8;
    if (spi_is_integer(dtype) || !spi_is_sum(reduction))
        return wide ? GEODET_INT64 : GEODET_INT32;
    return wide ? GEODET_FLOAT64 : GEODET_FLOAT32;
}

#define SPI_RANKS_SLOTS(X)                                                                         \
    /* Does whatever could make a later entry wait for the device, where an exchange may be stuck  \
     * by then. Null if there is nothing. */                                                       \
    X(OPTIONAL, geodet_status, ranks, prepare, const spi_call *call)                               \
    SPI_RUNS(X, ranks, combine, spi_tile_combination)                                              \
    /* Bit for bit; it packs and unpacks. */                                                       \
    SPI_RUNS(X, ranks, copy, spi_tile_move)                                                        \
    /* To the wire's dtype; and back, which finishes a mean and rounds. */                         \
    SPI_RUNS(X, ranks, encode, spi_tile_move)                                                      \
    SPI_RUNS(X, ranks, decode, spi_tile_move)

typedef struct spi_ranks_table {
    SPI_RANKS_SLOTS(SPI_FIELD)
} spi_ranks_table;

SPI_RANKS_SLOTS(SPI_FUNCTION)
