#include "cauchy_sums.h"

enum {
    AT_ONCE = VECTOR_BYTES / 8
}; /* columns: the registers hold CAUCHY_ROWS times as many sums */

typedef struct pair_list {
    const int32_t *pairs;
    int32_t count;
} pair_list;

/* Entry [i][j] is at i * i_step + j * j_step. */
typedef struct matrix {
    const real *entries;
    int64_t i_step;
    int64_t j_step;
} matrix;

typedef enum outcome { SETS, ADDS, SUBTRACTS } outcome;

INLINE void multiply(matrix by, const cauchy_row *from, pair_list sources, cauchy_row *to,
                     pair_list targets, outcome result) {
    for (int first = 0; first < targets.count; first += CAUCHY_ROWS) {
        for (int column = 0; column < CAUCHY_COLUMNS; column += AT_ONCE) {
            vector sums[CAUCHY_ROWS][AT_ONCE];
            UNROLLED for (int i = 0; i < CAUCHY_ROWS; i++) {
                const vector *target = to[targets.pairs[first + i]].columns + column;
                UNROLLED for (int c = 0; c < AT_ONCE; c++) sums[i][c] =
                    result == SETS ? (vector){0} : target[c];
            }
            const real *entries = by.entries + first * by.i_step;
            int j = 0;
            do {
                const vector *source = from[sources.pairs[j]].columns + column;
                UNROLLED for (int c = 0; c < AT_ONCE; c++) {
                    const vector value = source[c];
                    UNROLLED for (int i = 0; i < CAUCHY_ROWS; i++) {
                        const vector term = entries[i * by.i_step] * value;
                        sums[i][c] = result == SUBTRACTS ? sums[i][c] - term : sums[i][c] + term;
                    }
                }
                entries += by.j_step;
            } while (++j < sources.count);
            UNROLLED for (int i = 0; i < CAUCHY_ROWS; i++) {
                vector *target = to[targets.pairs[first + i]].columns + column;
                UNROLLED for (int c = 0; c < AT_ONCE; c++) target[c] = sums[i][c];
            }
        }
    }
}

static const real *entries_of(const cauchy_sweep *sweep) {
#if LANE_BITS == 32
    return sweep->rounded_entries;
#else
    return sweep->entries;
#endif
}

static pair_list sources_of(const cauchy_step *step) {
    return (pair_list){step->sources, step->entered + CAUCHY_BLOCK};
}

static bool is_nearest_pole(const cauchy_step *step, int64_t first_pair) {
    return step->sources[step->entered] <= first_pair;
}

/* How many of the block's pairs can be left out. */
static int32_t skipped_by(const cauchy_step *step, int64_t first_pair) {
    return (int32_t)greatest(first_pair - step->sources[step->entered], 0) / CAUCHY_ROWS *
           CAUCHY_ROWS;
}

static pair_list block_of(const cauchy_step *step, int32_t skipped) {
    return (pair_list){step->sources + step->entered + skipped, CAUCHY_BLOCK - skipped};
}

static matrix cauchy_matrix(const real *entries, const cauchy_step *step, int32_t skipped) {
    const int64_t sources = sources_of(step).count;
    return (matrix){entries + step->first_entry + skipped * sources, sources, 1};
}

static matrix charge_matrix(const real *entries, const cauchy_step *step) {
    return (matrix){entries + cauchy_first_charge(step), cauchy_dropped(step), 1};
}

static matrix transposed(matrix given) {
    return (matrix){given.entries, given.j_step, given.i_step};
}

static pair_list kept_by(const cauchy_step *step) {
    return (pair_list){step->regrouped, step->kept};
}

static pair_list dropped_by(const cauchy_step *step) {
    return (pair_list){step->regrouped + step->kept, cauchy_dropped(step)};
}

void cauchy_from_pole(const cauchy_sweep *sweep, int64_t step, int64_t first_pair,
                      const cauchy_row *values, cauchy_row *sums) {
    const cauchy_step *at = &sweep->steps[step];
    const int32_t skipped = skipped_by(at, first_pair);
    if (is_nearest_pole(at, first_pair))
        for (int i = 0; i < sources_of(at).count; i++)
            UNROLLED for (int c = 0; c < CAUCHY_COLUMNS; c++) sums[at->sources[i]].columns[c] =
                (vector){0};
    else
        multiply(transposed(charge_matrix(entries_of(sweep), at)), sums, kept_by(at), sums,
                 dropped_by(at), SETS);
    multiply(transposed(cauchy_matrix(entries_of(sweep), at, skipped)), values,
             block_of(at, skipped), sums, (pair_list){at->sources, at->entered}, SUBTRACTS);
}

void cauchy_from_equator(const cauchy_sweep *sweep, int64_t step, int64_t first_pair,
                         cauchy_row *values, cauchy_row *sums) {
    const cauchy_step *at = &sweep->steps[step];
    const int32_t skipped = skipped_by(at, first_pair);
    multiply(cauchy_matrix(entries_of(sweep), at, skipped), values, sources_of(at), sums,
             block_of(at, skipped), ADDS);
    if (!is_nearest_pole(at, first_pair) && cauchy_dropped(at) > 0)
        multiply(charge_matrix(entries_of(sweep), at), values, dropped_by(at), values, kept_by(at),
                 ADDS);
}
