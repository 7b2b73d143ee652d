/* Queries are taken a leaf at a time, in the order of a tree, so that each finds in the cache what
 * the last one read. */
#pragma once

#include "tree.h"

typedef struct query_leaf {
    const leaf *points;
    int64_t cloud;
    tree searched;
} query_leaf;

typedef struct leaf_loop {
    const spi_search *search;
    void (*task)(const void *job, const query_leaf *queries, void *scratch);
    const void *job;
    int64_t list_length; /* the scratch is a list of this capacity */
} leaf_loop;

/* Separate queries get trees of their own, in the workspace. */
geodet_status OF_TREES(for_each_leaf)(const leaf_loop *loop, const spi_call *call);

/* In the tree's order, a query's results land far from the last one's. */
static inline __attribute__((always_inline)) void prefetch_results(const spi_search *job,
                                                                   int64_t first, int64_t end) {
    const int64_t index_bytes = job->index_dtype == GEODET_INT32 ? 4 : 8;
    const int64_t ends[] = {first, end - 1};
    for (int i = 0; i < 2 && first < end; i++) {
        __builtin_prefetch((char *)job->index + ends[i] * index_bytes, 1);
        __builtin_prefetch((real *)job->distance + ends[i], 1);
    }
}
