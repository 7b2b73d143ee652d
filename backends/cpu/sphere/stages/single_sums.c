/* A column's sums for one field. The terms take the constants that make functions of p, so a row
 * costs a pair two multiply-adds to recur, and four to sum for each map.
 *
 * The inner loops need every register. Inlined, they have one of their sums spilled. */
#include "recurrence.h"

enum {
    SWEEP = 64, /* rows whose p, or in the adjoint whose sums, stay in the first cache */
    SUMMED = VECTOR_BYTES == 64 ? 4 : 2 /* vectors whose sums the registers hold */
};

/* The real and imaginary parts of the even sum, and those of the odd one. */
enum { PARTS = 4 };

typedef struct block_state {
    recurrence at;
    int64_t row;
    doubles parts[2 * PARTS][VECTORS]; /* of each map */
} block_state;

int64_t column_scratch_bytes(const harmonic_plan *plan) {
    return (plan->problem.pair_count / BLOCK + 1) * (int64_t)sizeof(block_state);
}

INLINE void copy_vectors(doubles *to, const doubles *from, int count) {
    UNROLLED for (int v = 0; v < count; v++) to[v] = from[v];
}

/* The two latest p of some of a block's vectors, which take turns at being the later. */
typedef struct held_rows {
    doubles p[2][VECTORS];
    doubles d[VECTORS];
    int first;
    int vectors;
    bool by_differences;
} held_rows;

INLINE void hold_rows(held_rows *held, const recurrence *at, int first, int vectors,
                      bool by_differences) {
    held->first = first;
    held->vectors = vectors;
    held->by_differences = by_differences;
    copy_vectors(held->p[0], at->p + first, vectors);
    copy_vectors(by_differences ? held->d : held->p[1], at->previous + first, vectors);
}

/* After an even number of turns. */
INLINE void release_rows(const held_rows *held, recurrence *at) {
    copy_vectors(at->p + held->first, held->p[0], held->vectors);
    copy_vectors(at->previous + held->first, held->by_differences ? held->d : held->p[1],
                 held->vectors);
}

/* From row k in p[turn] to the next in the other. */
INLINE void take_turn(held_rows *held, const column *recursion, const recurrence *at, bool polar,
                      int64_t k, int turn) {
    const doubles *variable = at->variable + held->first;
    if (held->by_differences) {
        advance_differences(recursion, polar, k, variable, held->p[turn], held->d, held->p[!turn],
                            held->vectors);
        return;
    }
    const double a = recursion->a[k];
    const double b = recursion->b[polar][k];
    UNROLLED for (int v = 0; v < held->vectors; v++) held->p[!turn][v] =
        (a * variable[v] + b) * held->p[turn][v] - held->p[!turn][v];
}

typedef enum p_source { RECURRED, RECURRED_AND_KEPT, KEPT } p_source;

/* Adds the next rows to one map's sums, from the given vector on. The registers cannot hold the
 * sums of two maps, so the second reads the p that the first has kept. */
INLINE void add_rows(const column *recursion, block_state *restrict state, int first, int64_t count,
                     p_source source, bool by_differences, doubles (*restrict kept)[SUMMED]) {
    const int64_t maps = source == RECURRED ? 1 : 2;
    const int64_t map = source == KEPT;
    const int64_t row = state->row;
    const bool polar = state->at.polar;
    const number *terms = recursion->terms + 2 * row * maps + map;
    held_rows held;
    doubles sums[PARTS][SUMMED];
    hold_rows(&held, &state->at, first, SUMMED, by_differences);
    UNROLLED for (int part = 0; part < PARTS; part++)
        copy_vectors(sums[part], state->parts[map * PARTS + part] + first, SUMMED);
    for (int64_t two = 0; two < count; two += 2) {
        UNROLLED for (int turn = 0; turn < 2; turn++) {
            const int64_t k = two + turn;
            if (source == KEPT)
                copy_vectors(held.p[turn], kept[k], SUMMED);
            else
                take_turn(&held, recursion, &state->at, polar, row + k, turn);
            if (source == RECURRED_AND_KEPT)
                copy_vectors(kept[k], held.p[turn], SUMMED);
            const number *even = terms + 2 * k * maps;
            const double factors[] = {even->re, even->im, even[maps].re, even[maps].im};
            UNROLLED for (int part = 0; part < PARTS; part++) {
                UNROLLED for (int v = 0; v < SUMMED; v++) sums[part][v] +=
                    factors[part] * held.p[turn][v];
            }
        }
    }
    UNROLLED for (int part = 0; part < PARTS; part++)
        copy_vectors(state->parts[map * PARTS + part] + first, sums[part], SUMMED);
    if (source != KEPT)
        release_rows(&held, &state->at);
}

OUT_OF_LINE void synthesise_one_map(const column *recursion, block_state *state, int first,
                                    int64_t count) {
    if (state->at.by_differences)
        add_rows(recursion, state, first, count, RECURRED, true, NULL);
    else
        add_rows(recursion, state, first, count, RECURRED, false, NULL);
}

OUT_OF_LINE void synthesise_two_maps(const column *recursion, block_state *state, int first,
                                     int64_t count) {
    doubles kept[SWEEP][SUMMED];
    if (state->at.by_differences)
        add_rows(recursion, state, first, count, RECURRED_AND_KEPT, true, kept);
    else
        add_rows(recursion, state, first, count, RECURRED_AND_KEPT, false, kept);
    add_rows(recursion, state, first, count, KEPT, false, kept);
}

/* Adds the block to the sums of its next rows, which are [row][part]. Two rows share each load of a
 * part, and all the vectors share each store of a sum. */
INLINE void add_block(const column *recursion, block_state *state, int64_t count, int parts,
                      bool by_differences, doubles *sums) {
    const bool polar = state->at.polar;
    const int64_t end = state->row + count;
    held_rows held;
    hold_rows(&held, &state->at, 0, VECTORS, by_differences);
    for (int64_t k = state->row; k < end; k += 2, sums += 2 * (int64_t)parts) {
        take_turn(&held, recursion, &state->at, polar, k, 0);
        UNROLLED for (int part = 0; part < parts; part++) {
            doubles two[] = {sums[part], sums[parts + part]};
            UNROLLED for (int v = 0; v < VECTORS; v++) {
                two[0] += held.p[0][v] * state->parts[part][v];
                two[1] += held.p[1][v] * state->parts[part][v];
            }
            sums[part] = two[0];
            sums[parts + part] = two[1];
        }
        take_turn(&held, recursion, &state->at, polar, k + 1, 1);
    }
    release_rows(&held, &state->at);
}

OUT_OF_LINE void analyse_one_map(const column *recursion, block_state *state, int64_t count,
                                 doubles *sums) {
    if (state->at.by_differences)
        add_block(recursion, state, count, PARTS, true, sums);
    else
        add_block(recursion, state, count, PARTS, false, sums);
}

OUT_OF_LINE void analyse_two_maps(const column *recursion, block_state *state, int64_t count,
                                  doubles *sums) {
    if (state->at.by_differences)
        add_block(recursion, state, count, 2 * PARTS, true, sums);
    else
        add_block(recursion, state, count, 2 * PARTS, false, sums);
}

/* An even number of rows towards `end`. While some p is lifted, it needs a look after each chunk.
 */
INLINE int64_t stretch(const block_state *state, int64_t end) {
    return state->at.lifted ? CHUNK : padded(end - state->row, 2);
}

INLINE void end_stretch(block_state *state, int64_t count) {
    state->row += count;
    end_chunk(&state->at);
}

INLINE void deposit_block(const column *recursion, int64_t start, int map,
                          doubles (*sums)[VECTORS]) {
    UNROLLED for (int64_t v = 0; v < VECTORS; v++) {
        const doubles factor = vector_at(recursion->plan->latitudes.cosine, start, v);
        sums[2][v] *= factor;
        sums[3][v] *= factor;
    }
    double(*parts)[BLOCK] = (double(*)[BLOCK])sums;
    for (int i = first_live(recursion, start); i < BLOCK; i++)
        deposit(recursion, start + i, map, (number){parts[0][i], parts[1][i]},
                (number){parts[2][i], parts[3][i]});
}

static void synthesise_block(const column *recursion, int64_t start, block_state *state) {
    prefetch_cells(recursion, start);
    const int64_t maps = recursion->maps;
    for (int64_t part = 0; part < maps * PARTS; part++)
        copy_vectors(state->parts[part], (doubles[VECTORS]){0}, VECTORS);
    const int live = first_live(recursion, start) / (SUMMED * WIDTH) * SUMMED;
    while (state->row < recursion->rows) {
        const int64_t count = stretch(
            state, maps == 1 ? recursion->rows : least(state->row + SWEEP, recursion->rows));
        for (int first = live; first < VECTORS; first += SUMMED)
            (maps == 1 ? synthesise_one_map : synthesise_two_maps)(recursion, state, first, count);
        end_stretch(state, count);
    }
    for (int map = 0; map < maps; map++)
        deposit_block(recursion, start, map, state->parts + (int64_t)map * PARTS);
}

OUT_OF_LINE void begin_state(const column *recursion, int64_t start, block_state *state) {
    recurrence r;
    state->row = begin_block(&r, recursion, start);
    copy_recurrence(&state->at, &r);
}

void column_synthesis(const column *recursion) {
    const int64_t maps = recursion->maps;
    for (int64_t map = 0; map < maps; map++) {
        for (int64_t k = 0; k < recursion->rows; k++) {
            number *terms = recursion->terms + 2 * k * maps + map;
            terms[0] = plus(scaled(terms[0], recursion->own[k]),
                            scaled(terms[2 * maps], recursion->next[k]));
            terms[maps] = scaled(terms[maps], recursion->scale[k]);
        }
    }
    for (int64_t block = 0; block < block_count(recursion); block++) {
        begin_state(recursion, block_start(recursion, block), recursion->scratch);
        synthesise_block(recursion, block_start(recursion, block), recursion->scratch);
    }
}

static void load_block(const column *recursion, int64_t start, block_state *state) {
    for (int map = 0; map < recursion->maps; map++) {
        double(*parts)[BLOCK] = (double(*)[BLOCK])state->parts[(int64_t)map * PARTS];
        if (first_live(recursion, start))
            memset(parts, 0, PARTS * sizeof *parts);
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
}

static void sweep_block(const column *recursion, block_state *state, int64_t end, doubles *sums) {
    while (state->row < end) {
        const int64_t count = stretch(state, end);
        (recursion->maps == 1 ? analyse_one_map : analyse_two_maps)(
            recursion, state, count, sums + state->row % SWEEP * recursion->maps * PARTS);
        end_stretch(state, count);
    }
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
        begin_state(recursion, block_start(recursion, block), &states[block]);
        load_block(recursion, block_start(recursion, block), &states[block]);
    }
    const int64_t maps = recursion->maps;
    number before[2] = {0};
    for (int64_t first = 0; first < recursion->rows; first += SWEEP) {
        const int64_t end = least(first + SWEEP, recursion->rows);
        doubles sums[SWEEP * 2 * PARTS];
        memset(sums, 0, (size_t)(padded(end - first, CHUNK) * maps * PARTS) * sizeof *sums);
        /* The equator's p is far the largest. Were it first, each later block would round it. */
        for (int64_t block = blocks - 1; block >= 0; block--)
            sweep_block(recursion, &states[block], end, sums);
        for (int64_t map = 0; map < maps; map++) {
            for (int64_t k = first; k < end; k++) {
                const doubles *row = sums + ((k - first) * maps + map) * PARTS;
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
