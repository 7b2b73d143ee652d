/* A column: the functions of one order, which come from one recurrence (Ishioka, 2018).
 *
 *     p[k + 1] = (a[k] v + b[k]) p[k] - p[k - 1]
 *
 * Row k has two functions, own[k] p[k] + next[k - 1] p[k - 1] and scale[k] f p[k], and a term for
 * each. Without a spin, v is x^2, f is x, and they are lambda(m + 2 k) and lambda(m + 2 k + 1).
 * With a spin s, v is x, f is 1, and both are Wigner's d(l, m, -s), normalised, or in the order's
 * second column d(l, m, s). */
#pragma once

#include "lanes.h"

enum { CHUNK = 8 }; /* rows between two looks at the size of p */

/* Rows are padded to whole chunks, with terms of 0. */
typedef struct column {
    const harmonic_plan *plan;
    number *cells;
    int64_t order;
    int64_t m;
    int side; /* 1 for the second column */
    int64_t first_pair;
    int64_t rows;
    double *a;
    double *b[2]; /* for v, and for v - 1 */
    double *scale;
    double *own;
    double *next;  /* from row -1, which has 0 */
    number *terms; /* [row][2], with one more row */
    void *scratch; /* for the sums */
} column;

#define column_find_constants OF_VARIANT(column_find_constants)
#define column_scratch_bytes OF_VARIANT(column_scratch_bytes)
#define column_synthesis OF_VARIANT(column_synthesis)
#define column_adjoint OF_VARIANT(column_adjoint)
#define pole_synthesis OF_VARIANT(pole_synthesis)
#define pole_adjoint OF_VARIANT(pole_adjoint)

/* For side 1, they must be those of side 0. */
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

INLINE number *cell_of(const column *recursion, int64_t pair) {
    const cell_run run = recursion->plan->cells.of_pair[pair];
    return recursion->cells +
           2 * (run.first + recursion->order * run.step) * recursion->plan->lines;
}

/* With a spin, a column gives order m on one ring and -m on the other. */
INLINE void deposit(const column *recursion, int64_t pair, number first, number second) {
    number *cell = cell_of(recursion, pair);
    if (recursion->plan->lines == 2) {
        cell[recursion->side ? 2 : 0] = first;
        cell[recursion->side ? 1 : 3] = second;
        return;
    }
    const number north = plus(first, second);
    const number south = minus(first, second);
    cell[0] = plus_i(north, south);
    cell[1] = minus_i(north, south);
}

/* Its adjoint, which has each real ring twice. */
INLINE void withdraw(const column *recursion, int64_t pair, number *two) {
    const number *cell = cell_of(recursion, pair);
    if (recursion->plan->lines == 2) {
        two[0] = cell[recursion->side ? 2 : 0];
        two[1] = cell[recursion->side ? 1 : 3];
        return;
    }
    const number north = plus(cell[0], cell[1]);
    const number i_south = minus(cell[0], cell[1]);
    two[0] = minus_i(north, i_south);
    two[1] = plus_i(north, i_south);
}
