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
    number of_pairs[BLOCK * 4]; /* like the terms: [pair][2][map] */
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
        vector_at(recursion->plan->latitudes.cosine, start, v);
    for (int64_t chunk = 0; chunk < count; chunk += CHUNK) {
        _Pragma("GCC unroll 2") for (int step = 0; step < CHUNK; step++) {
            const int64_t k = first + chunk + step;
            double own = constants.own[k];
            double next = constants.next[k - 1];
            if (r->by_differences) { /* p[k - 1] is fall[k] (p[k] - d[k]) */
                next *= -constants.fall[r->polar][k];
                own -= next;
            }
            const double scale = constants.scale[k];
            UNROLLED for (int64_t v = 0; v < VECTORS; v++) {
                enter(own * r->p[v] + next * r->previous[v],
                      &work->table[chunk + step][0][v * WIDTH]);
                enter(scale * factors[v] * r->p[v], &work->table[chunk + step][1][v * WIDTH]);
            }
            if (r->by_differences)
                advance_differences(&constants, r->polar, k, r->variable, r->p, r->previous, r->p,
                                    VECTORS);
            else
                advance(r, &constants, k);
        }
        end_chunk(r);
    }
    return count;
}

/* to[i * step] += the sum over j of table[i * i_step + j * j_step] * from[j * step], for AT_ONCE of
 * i. */
INLINE void multiply(const real *table, int64_t i_step, int64_t j_step, const number *from,
                     int64_t count, number *to, int64_t step) {
    number sums[AT_ONCE];
    UNROLLED for (int i = 0; i < AT_ONCE; i++) sums[i] = (number){0};
    for (int64_t j = 0; j < count; j++) {
        const number term = from[j * step];
        UNROLLED for (int i = 0; i < AT_ONCE; i++) sums[i] =
            plus(sums[i], scaled(term, table[i * i_step + j * j_step]));
    }
    UNROLLED for (int64_t i = 0; i < AT_ONCE; i++) to[i * step] = plus(to[i * step], sums[i]);
}

void column_synthesis(const column *recursion) {
    block_work *work = recursion->scratch;
    const int maps = recursion->maps;
    const int64_t step = 2 * (int64_t)maps;
    for (int64_t block = 0; block < block_count(recursion); block++) {
        const int64_t start = block_start(recursion, block);
        const int live = first_live(recursion, start);
        memset(work->of_pairs, 0, (size_t)(BLOCK * step) * sizeof *work->of_pairs);
        recurrence r;
        for (int64_t row = begin_block(&r, recursion, start); row < recursion->rows;
             row += TABLE_ROWS) {
            const int64_t count = tabulate(&r, recursion, start, row, work);
            for (int i = live - live % AT_ONCE; i < BLOCK; i += AT_ONCE)
                for (int term = 0; term < step; term++)
                    multiply(&work->table[0][term >= maps][i], 1, STRIDE,
                             recursion->terms + row * step + term, count,
                             work->of_pairs + i * step + term, step);
        }
        for (int i = live; i < BLOCK; i++)
            for (int map = 0; map < maps; map++)
                deposit(recursion, start + i, map, work->of_pairs[i * step + map],
                        work->of_pairs[i * step + maps + map]);
    }
}

void column_adjoint(const column *recursion) {
    block_work *work = recursion->scratch;
    const int maps = recursion->maps;
    const int64_t step = 2 * (int64_t)maps;
    memset(recursion->terms, 0,
           (size_t)(padded(recursion->rows, CHUNK) * step) * sizeof *recursion->terms);
    for (int64_t block = 0; block < block_count(recursion); block++) {
        const int64_t start = block_start(recursion, block);
        const int live = first_live(recursion, start);
        for (int i = live; i < BLOCK; i++) {
            for (int map = 0; map < maps; map++) {
                number two[2];
                withdraw(recursion, start + i, map, two);
                work->of_pairs[i * step + map] = two[0];
                work->of_pairs[i * step + maps + map] = two[1];
            }
        }
        recurrence r;
        for (int64_t row = begin_block(&r, recursion, start); row < recursion->rows;
             row += TABLE_ROWS) {
            const int64_t count = tabulate(&r, recursion, start, row, work);
            for (int64_t i = 0; i < count; i += AT_ONCE)
                for (int term = 0; term < step; term++)
                    multiply(&work->table[i][term >= maps][live], STRIDE, 1,
                             work->of_pairs + live * step + term, BLOCK - live,
                             recursion->terms + (row + i) * step + term, step);
        }
    }
}
