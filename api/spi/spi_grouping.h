/* The part of the points family that follows a search. geodet/grouping.h has the rules.
 *
 * Outputs are not empty, but inputs may be. A back end on the host gets a checked index. One on a
 * GPU treats a bad row as missing, and records SPI_FAULT_ROW. */
#pragma once

#include "spi_slots.h"

#include <geodet/grouping.h>

typedef struct spi_neighbours {
    const void *index;
    const void *features;
    int64_t queries;
    int64_t k;
    int64_t rows;
    int64_t channels;
    geodet_dtype index_dtype;
    geodet_dtype dtype;
} spi_neighbours;

typedef struct spi_gathering {
    spi_neighbours of;
    const void *centres; /* for a subtraction */
    const void *points;  /* these two count only if `dims` is above 0 */
    const void *queries;
    int32_t dims;
    geodet_dtype precision;
    void *output;
} spi_gathering;

typedef struct spi_aggregation {
    spi_neighbours of;
    const void *positions; /* may be null */
    const void *weights;
    int64_t width; /* weights for each neighbour */
    geodet_dtype weight_dtype;
    const void *result_gradient; /* for the two gradients */
    void *output;
} spi_aggregation;

typedef struct spi_weighting {
    const void *distance;
    int64_t queries;
    int64_t k;
    geodet_dtype precision;
    void *weights;
} spi_weighting;

#define SPI_GROUPING_SLOTS(X)                                                                      \
    SPI_RUNS(X, grouping, group, spi_gathering)                                                    \
    SPI_RUNS(X, grouping, subtract, spi_gathering)                                                 \
    SPI_RUNS(X, grouping, aggregate, spi_aggregation)                                              \
    SPI_RUNS(X, grouping, value_gradient, spi_aggregation)                                         \
    SPI_RUNS(X, grouping, weight_gradient, spi_aggregation)                                        \
    SPI_RUNS(X, grouping, interpolation_weights, spi_weighting)

typedef struct spi_grouping_table {
    SPI_GROUPING_SLOTS(SPI_FIELD)
} spi_grouping_table;

SPI_GROUPING_SLOTS(SPI_FUNCTION)
