/* The least rankings that one query has met so far. A tiny list is kept sorted. A longer one takes
 * all that come until it holds twice too many, and is then sorted and cut, so that a new ranking
 * costs the same for any k. */
#pragma once

#include "sort.h"

enum { LONGEST_TINY_LIST = REAL_BITS == 32 ? 16 : 11, LIST_SLACK = 32 };

typedef struct nearest {
    ranking *ranks;
    int64_t capacity;
    int64_t count;
    ranking bound;    /* only what is below it can enter */
    bool by_distance; /* as for sort_rankings */
} nearest;

static inline int64_t nearest_most_held(int64_t capacity) {
    return 2 * capacity + LIST_SLACK;
}

/* The second half is for sorting. */
static inline int64_t nearest_bytes(int64_t capacity) {
    return 2 * nearest_most_held(capacity) * (int64_t)sizeof(ranking);
}

/* A tiny list is full from the start, of the bound itself. The capacity is above 0. */
static inline nearest nearest_begin(ranking *ranks, int64_t capacity, ranking bound,
                                    bool by_distance) {
    for (int64_t at = 0; at < capacity && capacity <= LONGEST_TINY_LIST; at++)
        ranks[at] = bound;
    return (nearest){ranks, capacity, 0, bound, by_distance};
}

/* Leaves at most `capacity`, in order. */
static inline void nearest_sort(nearest *best) {
    if (best->capacity <= LONGEST_TINY_LIST)
        return;
    ranking *spare = best->ranks + nearest_most_held(best->capacity);
    TYPED(sort_rankings)(best->ranks, spare, best->count, best->by_distance);
    if (best->count >= best->capacity) {
        best->count = best->capacity;
        best->bound = best->ranks[best->count - 1];
    }
}

/* It rewrites every place, which costs less than one branch that is not foreseen. */
static inline void nearest_add_to_tiny_list(nearest *best, ranking rank) {
    ranking *ranks = best->ranks;
    const int64_t capacity = best->capacity;
    best->count += best->count < capacity;
    ranking least = rank;
    for (int64_t at = 0; at < capacity; at++) {
        const ranking old = ranks[at];
        least = old < rank ? old : rank;
        rank = old < rank ? rank : old;
        ranks[at] = least;
    }
    best->bound = least;
}

/* `rank` is below the bound. */
static inline void nearest_add(nearest *best, ranking rank) {
    if (best->capacity <= LONGEST_TINY_LIST) {
        nearest_add_to_tiny_list(best, rank);
        return;
    }
    best->ranks[best->count++] = rank;
    if (best->count == nearest_most_held(best->capacity))
        nearest_sort(best);
}
