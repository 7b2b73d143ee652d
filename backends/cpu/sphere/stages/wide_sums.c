/* A column's sums for a field in each lane: matrix products with a small table of the functions.
 *
 * Near the equator, p is far larger than the functions that are made of it. So the table has those,
 * the odd ones over x, rounded once, and the products can be in float32. */
#include "recurrence.h"

enum {
    TABLE_ROWS = 32,
    STRIDE = 2 * BLOCK,                  /* from one row of the table to the next */
    AT_ONCE = VECTOR_BYTES == 64 ? 8 : 4 /* complex sums in registers */
};

typedef real reals __attribute__((vector_size(WIDTH * sizeof(real))));

typedef struct block_work {
    real table[TABLE_ROWS][2][BLOCK];
    number of_pairs[4][BLOCK]; /* for each term of a row */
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

INLINE void tabulate_as(recurrence *restrict r, const column *recursion, int64_t first,
                        int64_t count, block_work *restrict work, bool by_differences) {
    recurrence held;
    copy_recurrence(&held, r);
    for (int64_t chunk = 0; chunk < count; chunk += CHUNK) {
        const int64_t steps = least(CHUNK, padded(count - chunk, AT_ONCE));
        _Pragma("GCC unroll 2") for (int64_t step = 0; step < steps; step++) {
            const int64_t k = first + chunk + step;
            double own = recursion->own[k];
            double next = recursion->next[k - 1];
            if (by_differences) { /* p[k - 1] is fall[k] (p[k] - d[k]) */
                next *= -recursion->fall[held.polar][k];
                own -= next;
            }
            const double scale = recursion->scale[k];
            UNROLLED for (int64_t v = 0; v < VECTORS; v++) {
                enter(own * held.p[v] + next * held.previous[v],
                      &work->table[chunk + step][0][v * WIDTH]);
                enter(scale * held.p[v], &work->table[chunk + step][1][v * WIDTH]);
            }
            if (by_differences)
                advance_differences(recursion, held.polar, k, r->variable, held.p, held.previous,
                                    held.p, VECTORS);
            else
                advance(&held, recursion, k);
        }
        end_chunk(&held);
    }
    copy_recurrence(r, &held);
}

/* Fills the table from row `first`, and returns how many of the column's rows it has. */
OUT_OF_LINE int64_t tabulate(recurrence *r, const column *recursion, int64_t first,
                             block_work *work) {
    const int64_t count = least(TABLE_ROWS, recursion->rows - first);
    if (r->by_differences)
        tabulate_as(r, recursion, first, count, work, true);
    else
        tabulate_as(r, recursion, first, count, work, false);
    return count;
}

/* to[i * to_step] += the sum over j of table[i * i_step + j * j_step] * from[j * from_step], for
 * AT_ONCE of i. */
INLINE void multiply(const real *table, int64_t i_step, int64_t j_step, const number *from,
                     int64_t from_step, int64_t count, number *to, int64_t to_step) {
    number sums[AT_ONCE];
    /* A float32 sum that started from the total would round at its size each time. */
    UNROLLED for (int i = 0; i < AT_ONCE; i++) sums[i] =
        LANE_BITS == 32 ? (number){0} : to[i * to_step];
    for (int64_t j = 0; j < count; j++) {
        const number term = from[j * from_step];
        UNROLLED for (int i = 0; i < AT_ONCE; i++) sums[i] =
            plus(sums[i], scaled(term, table[i * i_step + j * j_step]));
    }
    UNROLLED for (int64_t i = 0; i < AT_ONCE; i++) to[i * to_step] =
        LANE_BITS == 32 ? plus(to[i * to_step], sums[i]) : sums[i];
}

INLINE number times_cosine(const column *recursion, int64_t pair, number odd) {
    return scaled(odd, (real)recursion->plan->latitudes.cosine[pair]);
}

void column_synthesis(const column *recursion) {
    block_work *work = recursion->scratch;
    const int maps = recursion->maps;
    const int64_t terms = 2 * (int64_t)maps;
    for (int64_t block = 0; block < block_count(recursion); block++) {
        const int64_t start = block_start(recursion, block);
        const int live = first_live(recursion, start);
        prefetch_cells(recursion, start);
        memset(work->of_pairs, 0, (size_t)terms * sizeof *work->of_pairs);
        recurrence r;
        for (int64_t row = begin_block(&r, recursion, start); row < recursion->rows;
             row += TABLE_ROWS) {
            const int64_t count = tabulate(&r, recursion, row, work);
            for (int term = 0; term < terms; term++)
                for (int i = live - live % AT_ONCE; i < BLOCK; i += AT_ONCE)
                    multiply(&work->table[0][term >= maps][i], 1, STRIDE,
                             recursion->terms + row * terms + term, terms, count,
                             &work->of_pairs[term][i], 1);
        }
        for (int i = live; i < BLOCK; i++)
            for (int map = 0; map < maps; map++)
                deposit(recursion, start + i, map, work->of_pairs[map][i],
                        times_cosine(recursion, start + i, work->of_pairs[maps + map][i]));
    }
}

/* `terms` are those of the table's first row, with so many in each. */
OUT_OF_LINE void add_to_terms(const block_work *work, int live, int64_t count, number *terms,
                              int64_t in_row) {
    for (int64_t i = 0; i < count; i += AT_ONCE)
        for (int term = 0; term < in_row; term++)
            multiply(&work->table[i][term >= in_row / 2][live], STRIDE, 1,
                     &work->of_pairs[term][live], 1, BLOCK - live, terms + i * in_row + term,
                     in_row);
}

void column_adjoint(const column *recursion) {
    block_work *work = recursion->scratch;
    const int maps = recursion->maps;
    const int64_t terms = 2 * (int64_t)maps;
    memset(recursion->terms, 0,
           (size_t)(padded(recursion->rows, CHUNK) * terms) * sizeof *recursion->terms);
    for (int64_t block = 0; block < block_count(recursion); block++) {
        const int64_t start = block_start(recursion, block);
        const int live = first_live(recursion, start);
        for (int i = live; i < BLOCK; i++) {
            for (int map = 0; map < maps; map++) {
                number two[2];
                withdraw(recursion, start + i, map, two);
                work->of_pairs[map][i] = two[0];
                work->of_pairs[maps + map][i] = times_cosine(recursion, start + i, two[1]);
            }
        }
        prefetch_cells(recursion, start - BLOCK);
        recurrence r;
        for (int64_t row = begin_block(&r, recursion, start); row < recursion->rows;
             row += TABLE_ROWS)
            add_to_terms(work, live, tabulate(&r, recursion, row, work),
                         recursion->terms + row * terms, terms);
    }
}
