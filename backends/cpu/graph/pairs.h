/* The offsets of a list of pairs, for the graph and the join. */
#ifndef GEODET_CPU_GRAPH_PAIRS_H
#define GEODET_CPU_GRAPH_PAIRS_H

#include "spi_pairs.h"

/* From each item's count, which is in the entry after its own. */
void offsets_accumulate(int64_t *offsets, int64_t items);

/* Fails unless they rise from 0 to the total, so that each item has a place of its own. */
geodet_status offsets_expect_places(const spi_pairs *pairs, int64_t items, const spi_call *call);

/* Fails if `wrong`, the first item that did not fit its place, is one of the items. */
geodet_status offsets_report(const spi_pairs *pairs, int64_t items, int64_t wrong,
                             const spi_call *call);

int64_t offsets_workspace_bytes(int64_t items);

static inline int64_t number_load(const void *numbers, geodet_dtype dtype, int64_t at) {
    return dtype == GEODET_INT64 ? ((const int64_t *)numbers)[at] : ((const int32_t *)numbers)[at];
}

static inline void number_store(void *numbers, geodet_dtype dtype, int64_t at, int64_t number) {
    if (dtype == GEODET_INT64)
        ((int64_t *)numbers)[at] = number;
    else
        ((int32_t *)numbers)[at] = (int32_t)number;
}

#endif
