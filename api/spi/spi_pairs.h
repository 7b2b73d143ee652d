/* Lists of pairs, and the neighbour graph, which is one. geodet/grouping.h has its rules. */
#ifndef GEODET_SPI_PAIRS_H
#define GEODET_SPI_PAIRS_H

#include "spi_call.h"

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

/* Outputs are not empty, but the index may be. */
typedef struct spi_graph {
    const void *index;
    int64_t queries;
    int64_t k;
    geodet_dtype index_dtype;
    spi_pairs edges;
} spi_graph;

typedef struct spi_graph_table {
    int64_t (*count_workspace_bytes)(int64_t queries);
    geodet_status (*count)(const spi_graph *job, const spi_call *call);
    geodet_status (*list)(const spi_graph *job, const spi_call *call);
} spi_graph_table;

#endif
