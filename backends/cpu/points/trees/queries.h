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
    int64_t results;     /* of a query, at most */
} leaf_loop;

/* Separate queries get trees of their own, in the workspace. */
geodet_status OF_TREES(for_each_leaf)(const leaf_loop *loop, const spi_call *call);

static inline uint32_t finite_slots(const leaf *queries) {
    uint32_t finite = 0;
    for (int slot = 0; slot < LEAF_POINTS; slot++)
        finite |= isnan(queries->at[0][slot]) ? 0 : SLOT_BITS[slot];
    return finite;
}

/* The written formula from a finite query to a box's nearest and farthest places. As rounding keeps
 * order, every point in the box is between them. */
typedef struct span {
    real least, most;
} span;

static inline span span_to_box(const leaf *queries, int slot, const box *extent) {
    span squared = {0, 0};
    EACH_AXIS(axis) {
        const real above = queries->at[axis][slot] - extent->high[axis];
        const real below = extent->low[axis] - queries->at[axis][slot];
        squared.least = add_square(squared.least, axis, greater(greater(above, below), 0));
        squared.most = add_square(squared.most, axis, lesser(above, below));
    }
    return squared;
}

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
