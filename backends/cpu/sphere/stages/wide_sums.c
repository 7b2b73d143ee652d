/* A column's sums for a field in each lane: matrix products with a small table of the functions.
 *
 * Near the equator, p is far larger than the functions that are made of it. So the table has those,
 * rounded once, and the products can be in float32. */
#include "recurrence.h"

enum {
    TABLE_ROWS = 32,
    STRIDE = 2 * BLOCK,                  /* from one row of the table to the next */
    AT_ONCE = VECTOR_BYTES == 64 ? 8 : 4 /* complex sums in registers */
};

typedef real reals __attribute__((vector_size(WIDTH * sizeof(real))));

typedef struct block_work {
    real table[TABLE_ROWS][2][BLOCK];
    number of_pairs[BLOCK][2];
} block_work;

int64_t column_scratch_bytes(const harmonic_plan *plan) {
    (void)plan;
    return sizeof(block_work);
}

/* Subnormal numbers are slow, so what is negligible becomes 0. */
INLINE void enter(doubles values, real *to) {
    if (LANE_BITS == 32)
        values = where(exceeds(values, 0x1p-44), values);
    const reals rounded = __builtin_convertvector(values, reals);
    memcpy(to, &rounded, sizeof rounded);
}

/* Fills the table from row `first`, and returns how many of the column's rows it has. */
INLINE int64_t tabulate(recurrence *r, const column *recursion, int64_t start, int64_t first,
                        block_work *work) {
    const int64_t count = least(TABLE_ROWS, recursion->rows - first);
    const column constants = *recursion;
    doubles factors[VECTORS];
    UNROLLED for (int v = 0; v < VECTORS; v++) factors[v] =
        vector_at(recursion->plan->latitudes.odd_factor, start, v);
    for (int64_t chunk = 0; chunk < count; chunk += CHUNK) {
        _Pragma("GCC unroll 2") for (int step = 0; step < CHUNK; step++) {
            const int64_t k = first + chunk + step;
            const double own = constants.own[k];
            const double next = constants.next[k - 1];
            const double scale = constants.scale[k];
            UNROLLED for (int64_t v = 0; v < VECTORS; v++) {
                enter(own * r->p[v] + next * r->previous[v],
                      &work->table[chunk + step][0][v * WIDTH]);
                enter(scale * factors[v] * r->p[v], &work->table[chunk + step][1][v * WIDTH]);
            }
            advance(r, &constants, k);
        }
        end_chunk(r);
    }
    return count;
}

/* to[2 i] += the sum over j of table[i * i_step + j * j_step] * from[2 j], for AT_ONCE of i. */
INLINE void multiply(const real *table, int64_t i_step, int64_t j_step, const number *from,
                     int64_t count, number *to) {
    number sums[AT_ONCE];
    UNROLLED for (int i = 0; i < AT_ONCE; i++) sums[i] = (number){0};
    for (int64_t j = 0; j < count; j++) {
        const number term = from[2 * j];
        UNROLLED for (int i = 0; i < AT_ONCE; i++) sums[i] =
            plus(sums[i], scaled(term, table[i * i_step + j * j_step]));
    }
    UNROLLED for (int64_t i = 0; i < AT_ONCE; i++) to[2 * i] = plus(to[2 * i], sums[i]);
}

void column_synthesis(const column *recursion) {
    block_work *work = recursion->scratch;
    for (int64_t block = 0; block < block_count(recursion); block++) {
        const int64_t start = block_start(recursion, block);
        const int live = first_live(recursion, start);
        memset(work->of_pairs, 0, sizeof work->of_pairs);
        recurrence r;
        for (int64_t row = begin_block(&r, recursion, start); row < recursion->rows;
             row += TABLE_ROWS) {
            const int64_t count = tabulate(&r, recursion, start, row, work);
            for (int i = live - live % AT_ONCE; i < BLOCK; i += AT_ONCE)
                for (int which = 0; which < 2; which++)
                    multiply(&work->table[0][which][i], 1, STRIDE,
                             recursion->terms + 2 * row + which, count,
                             &work->of_pairs[0][0] + 2 * (int64_t)i + which);
        }
        for (int i = live; i < BLOCK; i++)
            deposit(recursion, start + i, work->of_pairs[i][0], work->of_pairs[i][1]);
    }
}

void column_adjoint(const column *recursion) {
    block_work *work = recursion->scratch;
    memset(recursion->terms, 0,
           2 * (size_t)padded(recursion->rows, CHUNK) * sizeof *recursion->terms);
    for (int64_t block = 0; block < block_count(recursion); block++) {
        const int64_t start = block_start(recursion, block);
        const int live = first_live(recursion, start);
        for (int i = live; i < BLOCK; i++)
            withdraw(recursion, start + i, work->of_pairs[i]);
        recurrence r;
        for (int64_t row = begin_block(&r, recursion, start); row < recursion->rows;
             row += TABLE_ROWS) {
            const int64_t count = tabulate(&r, recursion, start, row, work);
            for (int64_t i = 0; i < count; i += AT_ONCE)
                for (int which = 0; which < 2; which++)
                    multiply(&work->table[i][which][live], STRIDE, 1, &work->of_pairs[live][which],
                             BLOCK - live, recursion->terms + 2 * (row + i) + which);
        }
    }
}
