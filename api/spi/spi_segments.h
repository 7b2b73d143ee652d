/* The segments family. geodet/segments.h has the rules.
 *
 * Outputs are not empty, but inputs may be. A back end on the host gets checked groups. One on a
 * GPU gives a row with a bad group no segment, and records SPI_FAULT_GROUP. For a bad offset it
 * records SPI_FAULT_OFFSET, and stays inside the arrays. */
#pragma once

#include "spi_slots.h"

#include <geodet/segments.h>

enum { SPI_SEGMENT_RUN = 64 };

static inline bool spi_is_extreme(geodet_reduction reduction) {
    return reduction == GEODET_REDUCTION_MIN || reduction == GEODET_REDUCTION_MAX;
}

typedef struct spi_segments {
    const void *groups;
    int64_t rows;
    int64_t columns;
    int64_t segments;
    geodet_dtype group_dtype;
    geodet_dtype dtype;
    geodet_reduction reduction;
    bool allow_missing;
    bool by_offsets; /* `groups` has segments + 1 offsets */

    const void *input;    /* the values, or for the gradient of softmax its result */
    const void *gradient; /* of the result */
    void *argument;       /* may be null; the gradient only reads it */
    geodet_dtype argument_dtype;
    void *output;
} spi_segments;

typedef enum spi_segment_step {
    SPI_SEGMENT_REDUCE,
    SPI_SEGMENT_REDUCE_GRADIENT,
    SPI_SEGMENT_SOFTMAX,
    SPI_SEGMENT_SOFTMAX_GRADIENT,
    SPI_SEGMENT_STEPS
} spi_segment_step;

#define SPI_SEGMENTS_SLOTS(X)                                                                      \
    /* Reads no pointer. Softmax needs the most, and offsets need no more than groups. */          \
    X(REQUIRED, int64_t, segments, workspace_bytes, const spi_segments *job,                       \
      spi_segment_step step)                                                                       \
    SPI_RUNS(X, segments, reduce, spi_segments)                                                    \
    SPI_RUNS(X, segments, reduce_gradient, spi_segments)                                           \
    SPI_RUNS(X, segments, softmax, spi_segments)                                                   \
    SPI_RUNS(X, segments, softmax_gradient, spi_segments)

typedef struct spi_segments_table {
    SPI_SEGMENTS_SLOTS(SPI_FIELD)
} spi_segments_table;

SPI_SEGMENTS_SLOTS(SPI_FUNCTION)
