/* A column: the scalar functions of one order, which come from one recurrence (Ishioka, 2018).
 *
 *     p[k + 1] = (a[k] x^2 + b[k]) p[k] - p[k - 1]
 *
 * Row k has the even function lambda(m + 2 k) = own[k] p[k] + next[k - 1] p[k - 1] and the odd one
 * lambda(m + 2 k + 1) = scale[k] x p[k]. Each has a term for each map. With a spin there are two:
 * the mirror image of Q + i U, and Q - i U.
 *
 * The recurrence has a double root on the equator and on the pole, and near them its error grows
 * like the rows^1.5. There a long column takes Reinsch's form, with v = x^2 or x^2 - 1:
 *
 *     d[k + 1] = a[k] v p[k] + fall[k] d[k],    p[k + 1] = rise[k] p[k] + d[k + 1] */
#pragma once

#include "lanes.h"

enum { CHUNK = 8 }; /* rows between two looks at the size of p */

/* Rows are padded to whole chunks, with terms of 0. */
typedef struct column {
    const harmonic_plan *plan;
    number *cells;
    int64_t order; /* of the cells */
    int64_t m;     /* of the functions */
    double phase;  /* 1 or -1, on all of them */
    int maps;
    bool adds; /* to the cells */
    int64_t first_pair;
    int64_t rows;
    double *a;
    double *b[2];    /* for x^2, and for x^2 - 1 */
    double *rise[2]; /* this and the next likewise, if that end takes them */
    double *fall[2];
    double *scale;
    double *own;
    double *next;  /* from row -1, which has 0 */
    number *terms; /* [row][2][map], with one more row */
    void *scratch; /* for the sums */
} column;

#define column_find_constants OF_VARIANT(column_find_constants)
#define column_scratch_bytes OF_VARIANT(column_scratch_bytes)
#define column_synthesis OF_VARIANT(column_synthesis)
#define column_adjoint OF_VARIANT(column_adjoint)
#define pole_synthesis OF_VARIANT(pole_synthesis)
#define pole_adjoint OF_VARIANT(pole_adjoint)

void column_find_constants(const column *recursion);

int64_t column_scratch_bytes(const harmonic_plan *plan);

/* Deposits, for each pair, the sums over the rows of each function times its term. The terms are
 * lost. */
void column_synthesis(const column *recursion);

/* Sets each term to the sum over the pairs of its function times what is withdrawn. */
void column_adjoint(const column *recursion);

/* Those two leave out a ring on the pole. These keep the terms, and add to them. */
void pole_synthesis(const column *recursion);
void pole_adjoint(const column *recursion);

/* Whether a pair is near enough to the equator, or to the pole, for Reinsch's form. On the others
 * the error stays below about a sixth of the contract's bound. */
INLINE bool needs_differences(const column *recursion, int64_t pair, bool polar) {
    const spi_ring_pair *ring = &recursion->plan->problem.pairs[pair];
    const double distance = polar ? ring->sine : ring->cosine;
    return recursion->rows >= 96 && distance * distance * (double)recursion->rows < 0.02;
}

INLINE number *cell_of(const column *recursion, int64_t pair) {
    const cell_run run = recursion->plan->cells.of_pair[pair];
    return recursion->cells + 2 * (run.first + recursion->order * run.step) * recursion->maps;
}

INLINE void deposit(const column *recursion, int64_t pair, int map, number even, number odd) {
    number *cell = cell_of(recursion, pair);
    const number north = plus(even, odd);
    const number south = minus(even, odd);
    const bool spins = recursion->maps == 2;
    number *places[] = {cell + (spins ? north_of(map) : 0), cell + (spins ? south_of(map) : 1)};
    const number values[] = {spins ? north : plus_i(north, south),
                             spins ? south : minus_i(north, south)};
    UNROLLED for (int i = 0; i < 2; i++) * places[i] =
        recursion->adds ? plus(*places[i], values[i]) : values[i];
}

/* Its adjoint, which has each real ring twice. */
INLINE void withdraw(const column *recursion, int64_t pair, int map, number *two) {
    const number *cell = cell_of(recursion, pair);
    if (recursion->maps == 2) {
        two[0] = plus(cell[north_of(map)], cell[south_of(map)]);
        two[1] = minus(cell[north_of(map)], cell[south_of(map)]);
        return;
    }
    const number north = plus(cell[0], cell[1]);
    const number i_south = minus(cell[0], cell[1]);
    two[0] = minus_i(north, i_south);
    two[1] = plus_i(north, i_south);
}
