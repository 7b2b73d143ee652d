/* Lists of pairs: a neighbour graph's edges, or a join's result. */
#pragma once

#include "spi_slots.h"

/* A list of pairs that is counted, and then filled. Counting writes `offsets` alone. Filling must
 * stay within the outputs whatever the offsets are. If they start above 0, fall, end elsewhere than
 * at `total` or give an item other than its pairs, a back end on the host fails with
 * GEODET_ERROR_ARGUMENT, and one on a GPU records SPI_FAULT_PAIRS. */
typedef struct spi_pairs {
    int64_t *offsets;
    int64_t total;
    geodet_dtype dtype;
    void *first;
    void *second;
} spi_pairs;
