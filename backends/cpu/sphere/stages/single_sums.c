/* A column's sums for one field. The terms take the constants that make functions of p, so a row
 * costs a pair six multiply-adds: two to recur and four to sum. A second map costs four more. The
 * registers cannot hold the sums of both, so it reads the p that the first leaves in a table. */
#include "recurrence.h"

/* The rows whose p, and in the adjoint whose sums, stay in the first cache. */
enum { SWEEP = 64 };

/* The real and imaginary parts of the even sum, and those of the odd one. */
typedef doubles block_parts[4][VECTORS];
typedef doubles row_of_p[VECTORS];

typedef struct block_state {
    recurrence at;
    int64_t row;
    block_parts of_map[2];
} block_state;

int64_t column_scratch_bytes(const harmonic_plan *plan) {
    return (plan->problem.pair_count / BLOCK + 1) * (int64_t)sizeof(block_state);
}

INLINE void add_row(block_parts sums, const number *terms, int maps, const doubles *p) {
    const double parts[] = {terms[0].re, terms[0].im, terms[maps].re, terms[maps].im};
    UNROLLED for (int part = 0; part < 4; part++) UNROLLED for (int v = 0; v < VECTORS; v++)
        sums[part][v] += parts[part] * p[v];
}

INLINE void copy_parts(block_parts to, block_parts from) {
    UNROLLED for (int part = 0; part < 4; part++) UNROLLED for (int v = 0; v < VECTORS; v++)
        to[part][v] = from[part][v];
}

/* Out of line, so that it has all the registers. */
__attribute__((noinline)) static void add_second_map(block_parts sums, const number *terms,
                                                     row_of_p *table, int64_t rows) {
    block_parts held;
    copy_parts(held, sums);
    _Pragma("GCC unroll 2") for (int64_t k = 0; k < rows; k++)
        add_row(held, terms + 4 * k, 2, table[k]);
    copy_parts(sums, held);
}

INLINE void deposit_block(const column *recursion, int64_t start, int map, block_parts sums) {
    double parts[4][BLOCK];
    UNROLLED for (int64_t v = 0; v < VECTORS; v++) {
        const doubles factor = vector_at(recursion->plan->latitudes.cosine, start, v);
        UNROLLED for (int part = 0; part < 4; part++) {
            const doubles sum = part < 2 ? sums[part][v] : factor * sums[part][v];
            memcpy(&parts[part][v * WIDTH], &sum, sizeof sum);
        }
    }
    for (int i = first_live(recursion, start); i < BLOCK; i++)
        deposit(recursion, start + i, map, (number){parts[0][i], parts[1][i]},
                (number){parts[2][i], parts[3][i]});
}

INLINE void synthesise_block(const column *recursion, int64_t start, int maps) {
    prefetch_cells(recursion, start);
    recurrence r;
    block_parts sums = {0};
    block_parts second_sums = {0};
    row_of_p table[SWEEP];
    const number *terms = recursion->terms;
    for (int64_t first = begin_block(&r, recursion, start); first < recursion->rows;) {
        const int64_t end = maps == 1 ? recursion->rows : least(first + SWEEP, recursion->rows);
        for (int64_t chunk = first; chunk < end; chunk += CHUNK) {
            _Pragma("GCC unroll 2") for (int step = 0; step < CHUNK; step++) {
                add_row(sums, terms + 2 * (chunk + step) * maps, maps, r.p);
                UNROLLED for (int v = 0; maps == 2 && v < VECTORS; v++)
                    table[chunk + step - first][v] = r.p[v];
                advance(&r, recursion, chunk + step);
            }
            end_chunk(&r);
        }
        if (maps == 2)
            add_second_map(second_sums, terms + 4 * first + 1, table, end - first);
        first = end;
    }
    deposit_block(recursion, start, 0, sums);
    if (maps == 2)
        deposit_block(recursion, start, 1, second_sums);
}

INLINE void synthesise(const column *recursion, int maps) {
    for (int64_t k = 0; k < recursion->rows; k++) {
        for (int map = 0; map < maps; map++) {
            number *terms = recursion->terms + 2 * k * maps + map;
            terms[0] = plus(scaled(terms[0], recursion->own[k]),
                            scaled(terms[2 * (int64_t)maps], recursion->next[k]));
            terms[maps] = scaled(terms[maps], recursion->scale[k]);
        }
    }
    for (int64_t block = 0; block < block_count(recursion); block++)
        synthesise_block(recursion, block_start(recursion, block), maps);
}

void column_synthesis(const column *recursion) {
    if (recursion->maps == 1)
        synthesise(recursion, 1);
    else
        synthesise(recursion, 2);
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
    for (int map = 0; map < recursion->maps; map++) {
        double(*parts)[BLOCK] = (double(*)[BLOCK])state->of_map[map];
        if (first_live(recursion, start))
            memset(parts, 0, sizeof(block_parts));
        for (int i = first_live(recursion, start); i < BLOCK; i++) {
            number two[2];
            withdraw(recursion, start + i, map, two);
            const double factor = recursion->plan->latitudes.cosine[start + i];
            parts[0][i] = two[0].re;
            parts[1][i] = two[0].im;
            parts[2][i] = factor * two[1].re;
            parts[3][i] = factor * two[1].im;
        }
    }
    recurrence r;
    state->row = begin_block(&r, recursion, start);
    copy_recurrence(&state->at, &r);
}

typedef doubles row_sums[4];

INLINE void add_block(row_sums sums, block_parts parts, const doubles *p) {
    UNROLLED for (int part = 0; part < 4; part++) {
        doubles sum = sums[part];
        UNROLLED for (int v = 0; v < VECTORS; v++) sum += p[v] * parts[part][v];
        sums[part] = sum;
    }
}

INLINE void sweep_block(const column *recursion, block_state *restrict state, int64_t end, int maps,
                        row_sums (*restrict sums)[SWEEP]) {
    recurrence r;
    copy_recurrence(&r, &state->at);
    row_of_p table[SWEEP];
    for (int64_t chunk = state->row; chunk < end; chunk += CHUNK) {
        const int64_t at = chunk % SWEEP;
        _Pragma("GCC unroll 2") for (int step = 0; step < CHUNK; step++) {
            add_block(sums[0][at + step], state->of_map[0], r.p);
            UNROLLED for (int v = 0; maps == 2 && v < VECTORS; v++) table[at + step][v] = r.p[v];
            advance(&r, recursion, chunk + step);
        }
        end_chunk(&r);
    }
    copy_recurrence(&state->at, &r);
    const int64_t last = (end - 1) % SWEEP;
    _Pragma("GCC unroll 2") for (int64_t at = state->row % SWEEP; maps == 2 && at <= last; at++)
        add_block(sums[1][at], state->of_map[1], table[at]);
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
    const int maps = recursion->maps;
    number before[2] = {0};
    for (int64_t first = 0; first < recursion->rows; first += SWEEP) {
        const int64_t end = least(first + SWEEP, recursion->rows);
        row_sums sums[2][SWEEP];
        for (int map = 0; map < maps; map++)
            memset(sums[map], 0, (size_t)padded(end - first, CHUNK) * sizeof(row_sums));
        for (int64_t block = 0; block < blocks; block++) {
            if (states[block].row < end && maps == 1)
                sweep_block(recursion, &states[block], end, 1, sums);
            else if (states[block].row < end)
                sweep_block(recursion, &states[block], end, 2, sums);
        }
        for (int map = 0; map < maps; map++) {
            for (int64_t k = first; k < end; k++) {
                const doubles *row = sums[map][k - first];
                const number here = {total(row[0]), total(row[1])};
                number *terms = recursion->terms + 2 * k * maps + map;
                terms[0] = plus(scaled(here, recursion->own[k]),
                                scaled(before[map], recursion->next[k - 1]));
                terms[maps] = scaled((number){total(row[2]), total(row[3])}, recursion->scale[k]);
                before[map] = here;
            }
        }
    }
}
