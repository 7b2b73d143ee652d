/* A column's sums for one field. The terms take the constants that make functions of p, so a row
 * costs a pair six multiply-adds: two to recur and four to sum. */
#include "recurrence.h"

/* The adjoint takes all blocks through so many rows, whose sums then stay in the first cache. */
enum { SWEEP = 64 };

typedef struct block_state {
    recurrence at;
    doubles parts[4][VECTORS];
    int64_t row;
} block_state;

int64_t column_scratch_bytes(const harmonic_plan *plan) {
    return (plan->problem.pair_count / BLOCK + 1) * (int64_t)sizeof(block_state);
}

static void synthesise_block(const column *recursion, int64_t start) {
    prefetch_cells(recursion, start);
    recurrence r;
    doubles sums[4][VECTORS] = {0};
    const double *terms = (const double *)recursion->terms;
    for (int64_t chunk = begin_block(&r, recursion, start); chunk < recursion->rows;
         chunk += CHUNK) {
        _Pragma("GCC unroll 2") for (int step = 0; step < CHUNK; step++) {
            UNROLLED for (int part = 0; part < 4; part++) UNROLLED for (int v = 0; v < VECTORS; v++)
                sums[part][v] += terms[4 * (chunk + step) + part] * r.p[v];
            advance(&r, recursion, chunk + step);
        }
        end_chunk(&r);
    }
    double parts[4][BLOCK];
    UNROLLED for (int64_t v = 0; v < VECTORS; v++) {
        const doubles factor = vector_at(recursion->plan->latitudes.odd_factor, start, v);
        UNROLLED for (int part = 0; part < 4; part++) {
            const doubles sum = part < 2 ? sums[part][v] : factor * sums[part][v];
            memcpy(&parts[part][v * WIDTH], &sum, sizeof sum);
        }
    }
    for (int i = first_live(recursion, start); i < BLOCK; i++)
        deposit(recursion, start + i, (number){parts[0][i], parts[1][i]},
                (number){parts[2][i], parts[3][i]});
}

void column_synthesis(const column *recursion) {
    number *terms = recursion->terms;
    for (int64_t k = 0; k < recursion->rows; k++) {
        terms[2 * k] = plus(scaled(terms[2 * k], recursion->own[k]),
                            scaled(terms[2 * k + 2], recursion->next[k]));
        terms[2 * k + 1] = scaled(terms[2 * k + 1], recursion->scale[k]);
    }
    for (int64_t block = 0; block < block_count(recursion); block++)
        synthesise_block(recursion, block_start(recursion, block));
}

/* gcc makes an assignment a string instruction, which took a tenth of the adjoint's time. */
INLINE void copy_recurrence(recurrence *to, const recurrence *from) {
    UNROLLED for (int v = 0; v < VECTORS; v++) {
        to->p[v] = from->p[v];
        to->previous[v] = from->previous[v];
        to->variable[v] = from->variable[v];
        to->depth[v] = from->depth[v];
    }
    to->b = from->b;
    to->lifted = from->lifted;
}

static void load_block(const column *recursion, int64_t start, block_state *state) {
    double parts[4][BLOCK];
    if (first_live(recursion, start))
        memset(parts, 0, sizeof parts);
    for (int i = first_live(recursion, start); i < BLOCK; i++) {
        number two[2];
        withdraw(recursion, start + i, two);
        const double factor = recursion->plan->latitudes.odd_factor[start + i];
        parts[0][i] = two[0].re;
        parts[1][i] = two[0].im;
        parts[2][i] = factor * two[1].re;
        parts[3][i] = factor * two[1].im;
    }
    recurrence r;
    state->row = begin_block(&r, recursion, start);
    copy_recurrence(&state->at, &r);
    memcpy(state->parts, parts, sizeof parts);
}

static void sweep_block(const column *recursion, block_state *restrict state, int64_t end,
                        doubles (*restrict sums)[4]) {
    recurrence r;
    copy_recurrence(&r, &state->at);
    for (int64_t chunk = state->row; chunk < end; chunk += CHUNK) {
        doubles(*row)[4] = sums + chunk % SWEEP;
        _Pragma("GCC unroll 2") for (int step = 0; step < CHUNK; step++) {
            UNROLLED for (int part = 0; part < 4; part++) {
                doubles sum = row[step][part];
                UNROLLED for (int v = 0; v < VECTORS; v++) sum += r.p[v] * state->parts[part][v];
                row[step][part] = sum;
            }
            advance(&r, recursion, chunk + step);
        }
        end_chunk(&r);
    }
    copy_recurrence(&state->at, &r);
    state->row = end;
}

INLINE double total(doubles values) {
    double sum = 0;
    _Pragma("omp simd reduction(+ : sum)") for (int i = 0; i < WIDTH; i++) sum += values[i];
    return sum;
}

void column_adjoint(const column *recursion) {
    block_state *states = recursion->scratch;
    const int64_t blocks = block_count(recursion);
    for (int64_t block = 0; block < blocks; block++) {
        if (block + 1 < blocks)
            prefetch_cells(recursion, block_start(recursion, block + 1));
        load_block(recursion, block_start(recursion, block), &states[block]);
    }
    number before = {0, 0};
    for (int64_t first = 0; first < recursion->rows; first += SWEEP) {
        const int64_t end = least(first + SWEEP, recursion->rows);
        doubles sums[SWEEP][4];
        memset(sums, 0, (size_t)padded(end - first, CHUNK) * sizeof *sums);
        for (int64_t block = 0; block < blocks; block++)
            if (states[block].row < end)
                sweep_block(recursion, &states[block], end, sums);
        for (int64_t k = first; k < end; k++) {
            const doubles *row = sums[k - first];
            const number here = {total(row[0]), total(row[1])};
            recursion->terms[2 * k] =
                plus(scaled(here, recursion->own[k]), scaled(before, recursion->next[k - 1]));
            recursion->terms[2 * k + 1] =
                scaled((number){total(row[2]), total(row[3])}, recursion->scale[k]);
            before = here;
        }
    }
}
