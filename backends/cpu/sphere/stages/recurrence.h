/* A column's p[k] on a block of ring pairs, in float64.
 *
 * sin(theta)^m underflows, so a tiny p is held times 2^(LIFT depth). While its depth is above 0,
 * the held value stays far below anything that matters, so sums take it as it is. */
#pragma once

#include "column.h"

#include <string.h>

typedef double doubles __attribute__((vector_size(VECTOR_BYTES)));
typedef int64_t words __attribute__((vector_size(VECTOR_BYTES)));

enum {
    WIDTH = VECTOR_BYTES / 8,
    VECTORS = 4, /* enough to hide the latency of a row */
    BLOCK = WIDTH * VECTORS,
    LIFT = 500,
    HELD_BELOW = 300
};
_Static_assert((int)BLOCK <= (int)PAIR_MARGIN, "a block may start before the tables");

typedef struct recurrence {
    doubles p[VECTORS];
    doubles previous[VECTORS]; /* or in Reinsch's form, d */
    doubles variable[VECTORS];
    words depth[VECTORS];
    bool polar;
    bool by_differences;
    bool lifted;
} recurrence;

/* gcc makes an assignment a string instruction, which took a tenth of the adjoint's time. */
INLINE void copy_recurrence(recurrence *to, const recurrence *from) {
    UNROLLED for (int v = 0; v < VECTORS; v++) {
        to->p[v] = from->p[v];
        to->previous[v] = from->previous[v];
        to->variable[v] = from->variable[v];
        to->depth[v] = from->depth[v];
    }
    to->polar = from->polar;
    to->by_differences = from->by_differences;
    to->lifted = from->lifted;
}

/* Blocks are counted from the equator. The last may start before the column's first pair. */
INLINE int64_t block_count(const column *recursion) {
    return padded(recursion->plan->problem.pair_count - recursion->first_pair, BLOCK) / BLOCK;
}

INLINE int64_t block_start(const column *recursion, int64_t block) {
    return recursion->plan->problem.pair_count - (block + 1) * BLOCK;
}

INLINE int first_live(const column *recursion, int64_t start) {
    return (int)greatest(recursion->first_pair - start, 0);
}

/* The cells of a small grid are in the cache already. */
INLINE void prefetch_cells(const column *recursion, int64_t start) {
    if (recursion->plan->problem.pair_count <= 256)
        return;
    for (int i = first_live(recursion, start); i < BLOCK; i++)
        prefetch(cell_of(recursion, start + i), 2 * recursion->maps);
}

INLINE doubles vector_at(const double *table, int64_t start, int64_t vector) {
    doubles values;
    memcpy(&values, table + start + vector * WIDTH, sizeof values);
    return values;
}

INLINE bool any_of(words values) {
    int64_t all = 0;
    for (int i = 0; i < WIDTH; i++)
        all |= values[i];
    return all != 0;
}

INLINE words exceeds(doubles values, double size) {
    return (doubles)((words)values & INT64_MAX) > size;
}

INLINE doubles where(words condition, doubles values) {
    return (doubles)(condition & (words)values);
}

/* A sum with this has the nearest integer in its low bits. */
#define ROUNDER 0x1.8p52

/* For exponents that neither overflow nor underflow. */
INLINE doubles two_to_the(doubles exponent) {
    const doubles whole = exponent + ROUNDER;
    const doubles rest = (exponent - (whole - ROUNDER)) * 0.69314718055994530942;
    double factorial = 6227020800; /* of 13 */
    doubles series = (doubles){0} + 1 / factorial;
    UNROLLED for (int i = 13; i > 0; i--) {
        factorial /= i;
        series = series * rest + 1 / factorial;
    }
    return (doubles)((words)series + (((words)whole & 0xFFF) << 52));
}

INLINE void note_depths(recurrence *r) {
    words all = r->depth[0];
    UNROLLED for (int v = 1; v < VECTORS; v++) all |= r->depth[v];
    r->lifted = any_of(all);
}

INLINE void advance(recurrence *r, const column *recursion, int64_t k) {
    const double a = recursion->a[k];
    const double b = recursion->b[r->polar][k];
    UNROLLED for (int v = 0; v < VECTORS; v++) {
        const doubles next = (a * r->variable[v] + b) * r->p[v] - r->previous[v];
        r->previous[v] = r->p[v];
        r->p[v] = next;
    }
}

/* A row in Reinsch's form. `next` may be `p`. */
INLINE void advance_differences(const column *recursion, bool polar, int64_t k,
                                const doubles *variable, const doubles *p, doubles *d,
                                doubles *next, int vectors) {
    const double a = recursion->a[k];
    const double rise = recursion->rise[polar][k];
    const double fall = recursion->fall[polar][k];
    UNROLLED for (int v = 0; v < vectors; v++) {
        d[v] = a * variable[v] * p[v] + fall * d[v];
        next[v] = rise * p[v] + d[v];
    }
}

INLINE void end_chunk(recurrence *r) {
    _Static_assert(LIFT == 500 && HELD_BELOW == 300, "the powers below are written out");
    if (!r->lifted)
        return;
    UNROLLED for (int v = 0; v < VECTORS; v++) {
        const words lowered = (r->depth[v] != 0) & exceeds(r->p[v], 0x1p-300);
        const doubles factor =
            (doubles)((words)((doubles){0} + 1) - (lowered & (int64_t)LIFT << 52));
        r->p[v] *= factor;
        r->previous[v] *= factor;
        r->depth[v] += lowered;
    }
    note_depths(r);
}

INLINE void seed(recurrence *r, const column *recursion, int64_t start) {
    const spi_sht_problem *problem = &recursion->plan->problem;
    const latitude_tables *tables = &recursion->plan->latitudes;
    const double norm = recursion->phase * tables->norms[recursion->m];
    /* Near the pole, x^2 rounds theta away, and x^2 - 1 does not. */
    const bool polar =
        problem->pairs[start + (first_live(recursion, start) + BLOCK) / 2].cosine > 0.7;
    r->polar = polar;
    r->by_differences = needs_differences(
        recursion, start + (polar ? first_live(recursion, start) : BLOCK - 1), polar);
    static const double counting[] = {0, 1, 2, 3, 4, 5, 6, 7};
    UNROLLED for (int v = 0; v < VECTORS; v++) {
        const words live =
            vector_at(counting, 0, 0) >= (double)(first_live(recursion, start) - v * WIDTH);
        const doubles exponent =
            (double)recursion->m * where(live, vector_at(tables->log2_sine, start, v));
        const doubles lifts = (-HELD_BELOW - exponent) * (1.0 / LIFT) - 0.5;
        const doubles depth = where(lifts > 0, lifts) + ROUNDER;
        r->depth[v] = (words)depth & UINT32_MAX;
        r->p[v] = where(live, norm * two_to_the(exponent + LIFT * (depth - ROUNDER)));
        r->previous[v] = (doubles){0};
        r->variable[v] = vector_at(tables->variable[polar], start, v);
    }
    note_depths(r);
}

/* Runs through the chunks that matter to no pair, and returns the row after them. Where p is this
 * small and no smaller, a chunk makes it less than 2^45 times larger. */
INLINE int64_t begin_block(recurrence *r, const column *recursion, int64_t start) {
    const double negligible =
        recursion->plan->problem.precision == GEODET_FLOAT32 ? 0x1p-70 : 0x1p-100;
    seed(r, recursion, start);
    int64_t k = 0;
    for (; k < recursion->rows && !r->by_differences; k += CHUNK) {
        words matters = {0};
        UNROLLED for (int v = 0; v < VECTORS; v++) matters |= exceeds(r->p[v], negligible);
        if (any_of(matters))
            break;
        UNROLLED for (int step = 0; step < CHUNK; step++) advance(r, recursion, k + step);
        end_chunk(r);
    }
    return k;
}
