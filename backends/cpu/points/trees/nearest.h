/* The nearest points that one query has met so far. A short list is kept sorted. A long one is a
 * heap with the worst on top, so that a new point costs log k. */
#pragma once

#include "real.h"

enum { LONGEST_TINY_LIST = REAL_BITS == 32 ? 16 : 8, LONGEST_SORTED_LIST = 128 };

typedef struct nearest {
    ranking *ranks;
    int64_t capacity;
    int64_t count;
    ranking bound; /* only what is below it can enter */
} nearest;

/* A tiny list is full from the start, of the bound itself. */
static inline nearest nearest_begin(ranking *ranks, int64_t capacity, ranking bound) {
    for (int64_t at = 0; at < capacity && capacity <= LONGEST_TINY_LIST; at++)
        ranks[at] = bound;
    return (nearest){ranks, capacity, 0, bound};
}

/* Puts `rank` in the vacant place `at` of a heap, or under it. */
static inline void heap_sink(ranking *heap, int64_t count, int64_t at, ranking rank) {
    for (int64_t child = 2 * at + 1; child < count; child = 2 * at + 1) {
        if (child + 1 < count)
            child += heap[child + 1] > heap[child];
        if (heap[child] < rank)
            break;
        heap[at] = heap[child];
        at = child;
    }
    heap[at] = rank;
}

static inline void nearest_add_to_heap(nearest *best, ranking rank) {
    if (best->count == best->capacity) {
        heap_sink(best->ranks, best->count, 0, rank);
    } else {
        int64_t at = best->count++;
        for (; at > 0 && best->ranks[(at - 1) / 2] < rank; at = (at - 1) / 2)
            best->ranks[at] = best->ranks[(at - 1) / 2];
        best->ranks[at] = rank;
    }
    if (best->count == best->capacity)
        best->bound = best->ranks[0];
}

static inline void nearest_add_to_list(nearest *best, ranking rank) {
    ranking *ranks = best->ranks;
    best->count += best->count < best->capacity;
    int64_t at = best->count - 1;
    for (; at > 0 && ranks[at - 1] > rank; at--)
        ranks[at] = ranks[at - 1];
    ranks[at] = rank;
    if (best->count == best->capacity)
        best->bound = ranks[best->count - 1];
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
    if (best->capacity <= LONGEST_TINY_LIST)
        nearest_add_to_tiny_list(best, rank);
    else if (best->capacity > LONGEST_SORTED_LIST)
        nearest_add_to_heap(best, rank);
    else
        nearest_add_to_list(best, rank);
}

/* Nothing can be added afterwards. */
static inline void nearest_sort(nearest *best) {
    if (best->capacity <= LONGEST_SORTED_LIST)
        return;
    for (int64_t end = best->count - 1; end > 0; end--) {
        const ranking last = best->ranks[end];
        best->ranks[end] = best->ranks[0];
        heap_sink(best->ranks, end, 0, last);
    }
}
