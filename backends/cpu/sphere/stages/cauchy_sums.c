#include "cauchy_sums.h"

#include <string.h>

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

static pair_list block_of(const cauchy_step *step) {
    return (pair_list){step->sources + step->entered, CAUCHY_BLOCK};
}

static pair_list kept_by(const cauchy_step *step) {
    return (pair_list){step->regrouped, step->kept};
}

static pair_list dropped_by(const cauchy_step *step) {
    return (pair_list){step->regrouped + step->kept, cauchy_dropped(step)};
}

void cauchy_from_pole(const cauchy_sweep *sweep, int64_t step, bool begins,
                      const cauchy_row *values, cauchy_row *sums) {
    const cauchy_step *at = &sweep->steps[step];
    const real *entries = entries_of(sweep);
    if (begins)
        for (int i = 0; i < sources_of(at).count; i++)
            memset(&sums[at->sources[i]], 0, sizeof *sums);
    else
        multiply((matrix){entries + cauchy_first_charge(at), 1, cauchy_dropped(at)}, sums,
                 kept_by(at), sums, dropped_by(at), SETS);
    multiply((matrix){entries + at->first_entry, 1, sources_of(at).count}, values, block_of(at),
             sums, (pair_list){at->sources, at->entered}, SUBTRACTS);
}

void cauchy_from_equator(const cauchy_sweep *sweep, int64_t step, bool ends, cauchy_row *values,
                         cauchy_row *sums) {
    const cauchy_step *at = &sweep->steps[step];
    const real *entries = entries_of(sweep);
    multiply((matrix){entries + at->first_entry, sources_of(at).count, 1}, values, sources_of(at),
             sums, block_of(at), ADDS);
    if (!ends && cauchy_dropped(at) > 0)
        multiply((matrix){entries + cauchy_first_charge(at), cauchy_dropped(at), 1}, values,
                 dropped_by(at), values, kept_by(at), ADDS);
}
