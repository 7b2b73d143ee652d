/* The sums over degrees and over rings, for one order m.
 *
 * On a ring's mirror image lambda(l, m) changes by (-1)^(l - m). So with E and O the sums over even
 * and odd l - m, F is E + O in the north and E - O in the south.
 *
 * With spin s, let W and X be -((-1)^s lambda(n = -s) +- lambda(n = s)) / 2. Then F is the sum of
 * E W + i B X for Q, and of B W - i E X for U. W changes by (-1)^(l + m + s), and X the other way.
 */
#include "real.h"
#include "stages.h"

#include <string.h>

enum { EVEN, ODD, PARITIES };
enum { W, X, MOST_FUNCTIONS }; /* without a spin, lambda is W */

/* The adjoint keeps this many partial sums for each coefficient: one vector's worth. */
enum { PARTS = LANES / 4 };

typedef struct block_sums {
    _Alignas(64) double re[PARITIES][LANES];
    double im[PARITIES][LANES];
} block_sums;

typedef struct partial_sums {
    double re[PARTS], im[PARTS];
} partial_sums;

/* The functions of one order. Scratch memory holds their steps, and then a column for each map. */
typedef struct harmonics {
    const sphere_plan *plan;
    int count;
    int64_t m;
    int64_t first;  /* degree */
    int64_t length; /* of a column, which starts there */
    recurrence_step *steps;
    void *columns;
    recurrence recurrences[MOST_FUNCTIONS];
    tile values[MOST_FUNCTIONS];
} harmonics;

int64_t legendre_scratch_bytes(const map_group *group) {
    return (group->plan->problem.modes.lmax + 1) *
           (int64_t)(MOST_FUNCTIONS * sizeof(recurrence_step) +
                     (size_t)group->count * sizeof(partial_sums));
}

static wigner wigner_of(const harmonics *functions, int function) {
    return (wigner){functions->m,
                    (function == W ? -1 : 1) * (int64_t)functions->plan->problem.spin};
}

static void prepare(harmonics *functions, const sphere_plan *plan, int64_t order, void *scratch) {
    const spi_modes *modes = &plan->problem.modes;
    functions->plan = plan;
    functions->count = plan->problem.spin ? 2 : 1;
    functions->m = order_m(modes, order);
    functions->first = first_degree(wigner_of(functions, W));
    functions->length = functions->first > modes->lmax ? 0 : modes->lmax + 1 - functions->first;
    functions->steps = scratch;
    functions->columns = functions->steps + functions->count * functions->length;
    for (int f = 0; f < functions->count; f++)
        recurrence_steps(wigner_of(functions, f), modes->lmax,
                         functions->steps + f * functions->length);
}

static void start_block(harmonics *functions, const ring_block *block) {
    for (int f = 0; f < functions->count; f++)
        recurrence_start(&functions->recurrences[f], block, wigner_of(functions, f),
                         functions->plan->sectoral, functions->steps + f * functions->length);
}

/* False if the values are all negligible. */
FOR_EACH_VECTOR_WIDTH
static bool next_tile(harmonics *functions, int degrees) {
    bool matters = false;
    for (int f = 0; f < functions->count; f++)
        matters |= recurrence_next(&functions->recurrences[f], degrees, &functions->values[f]);
    const double sign = functions->plan->problem.spin % 2 ? 0.5 : -0.5;
    for (int i = 0; i < degrees && matters && functions->count > 1; i++) {
        for (int lane = 0; lane < LANES; lane++) {
            const double plus = sign * functions->values[W].lambda[i][lane];
            const double minus = -0.5 * functions->values[X].lambda[i][lane];
            functions->values[W].lambda[i][lane] = plus + minus;
            functions->values[X].lambda[i][lane] = plus - minus;
        }
    }
    return matters;
}

/* How the function changes on the mirror image, at the first degree. */
static double mirror_sign(const harmonics *functions, int function) {
    return (functions->first + functions->m + functions->plan->problem.spin + function) % 2 ? -1
                                                                                            : 1;
}

/* The factor that X has in a map's sums. */
static complex_number turn(complex_number z, int map, int function) {
    if (function == W)
        return z;
    return map % 2 ? (complex_number){z.im, -z.re} : (complex_number){-z.im, z.re};
}

static int tile_degrees(int64_t left) {
    return left < TILE ? (int)left : TILE;
}

FOR_EACH_VECTOR_WIDTH
static void sum_over_degrees(const tile *restrict values, int degrees,
                             const complex_number *restrict a, block_sums *restrict sums) {
    for (int parity = EVEN; parity < PARITIES; parity++) {
        double re[LANES] = {0};
        double im[LANES] = {0};
        for (int i = parity; i < degrees; i += 2) {
            for (int lane = 0; lane < LANES; lane++) {
                re[lane] += a[i].re * values->lambda[i][lane];
                im[lane] += a[i].im * values->lambda[i][lane];
            }
        }
        for (int lane = 0; lane < LANES; lane++) {
            sums->re[parity][lane] += re[lane];
            sums->im[parity][lane] += im[lane];
        }
    }
}

static void read_column(const map_group *group, const harmonics *functions, int map,
                        int64_t order) {
    const spi_modes *modes = &group->plan->problem.modes;
    const spi_transform *job = group->job;
    complex_number *column = (complex_number *)functions->columns + map * functions->length;
    for (int64_t i = 0; i < functions->length; i++) {
        const int64_t at =
            coefficient_index(modes, group->first + map, functions->first + i, order);
        column[i].re = load_real(job->input, job->precision, at);
        column[i].im = functions->m == 0 ? 0 : load_real(job->input, job->precision, at + 1);
    }
}

static pair_modes join_parities(const harmonics *functions, const block_sums *sums, int map,
                                int lane) {
    pair_modes pair = {{0, 0}, {0, 0}};
    for (int f = 0; f < functions->count; f++) {
        const complex_number even =
            turn((complex_number){sums[f].re[EVEN][lane], sums[f].im[EVEN][lane]}, map, f);
        const complex_number odd =
            turn((complex_number){sums[f].re[ODD][lane], sums[f].im[ODD][lane]}, map, f);
        pair.north.re += even.re + odd.re;
        pair.north.im += even.im + odd.im;
        pair.south.re += mirror_sign(functions, f) * (even.re - odd.re);
        pair.south.im += mirror_sign(functions, f) * (even.im - odd.im);
    }
    return pair;
}

void legendre_synthesis(const void *shared, int64_t order, void *scratch) {
    const map_group *group = shared;
    const sphere_plan *plan = group->plan;
    harmonics functions;
    prepare(&functions, plan, order, scratch);
    const complex_number *columns = functions.columns;
    for (int map = 0; map < group->count; map++)
        read_column(group, &functions, map, order);

    for (const ring_block *block = plan->blocks; block < plan->blocks + plan->block_count;
         block++) {
        block_sums sums[LARGEST_GROUP][MOST_FUNCTIONS];
        memset(sums, 0, (size_t)group->count * sizeof *sums);
        start_block(&functions, block);
        for (int64_t done = 0; done < functions.length; done += TILE) {
            const int degrees = tile_degrees(functions.length - done);
            if (!next_tile(&functions, degrees))
                continue;
            for (int map = 0; map < group->count; map++)
                for (int f = 0; f < functions.count; f++)
                    sum_over_degrees(&functions.values[f], degrees,
                                     columns + (map ^ f) * functions.length + done, &sums[map][f]);
        }
        for (int map = 0; map < group->count; map++)
            for (int lane = 0; lane < block->count; lane++)
                *legendre_modes(group, map, order, block->first + lane) =
                    join_parities(&functions, sums[map], map, lane);
    }
}

static void split_parities(const harmonics *functions, const pair_modes *pair, int map,
                           int function, int lane, block_sums *sums) {
    const complex_number north = turn(pair->north, map, function);
    const complex_number south = turn(pair->south, map, function);
    const double sign = mirror_sign(functions, function);
    sums->re[EVEN][lane] = north.re + sign * south.re;
    sums->im[EVEN][lane] = north.im + sign * south.im;
    sums->re[ODD][lane] = north.re - sign * south.re;
    sums->im[ODD][lane] = north.im - sign * south.im;
}

static inline double four_products(const double *a, const double *b, int part) {
    return (a[part] * b[part] + a[part + PARTS] * b[part + PARTS]) +
           (a[part + 2 * PARTS] * b[part + 2 * PARTS] + a[part + 3 * PARTS] * b[part + 3 * PARTS]);
}

FOR_EACH_VECTOR_WIDTH
static void sum_over_rings(const tile *restrict values, int degrees, const block_sums *restrict f,
                           partial_sums *restrict a) {
    for (int parity = EVEN; parity < PARITIES; parity++) {
        for (int i = parity; i < degrees; i += 2) {
#pragma omp simd
            for (int part = 0; part < PARTS; part++) {
                a[i].re[part] += four_products(values->lambda[i], f->re[parity], part);
                a[i].im[part] += four_products(values->lambda[i], f->im[parity], part);
            }
        }
    }
}

static void write_column(const map_group *group, const harmonics *functions, int map,
                         int64_t order) {
    const spi_modes *modes = &group->plan->problem.modes;
    const spi_transform *job = group->job;
    const partial_sums *column = (const partial_sums *)functions->columns + map * functions->length;
    for (int64_t l = modes->layout == GEODET_LAYOUT_DENSE ? 0 : functions->m; l <= modes->lmax;
         l++) {
        complex_number a = {0, 0};
        for (int part = 0; l >= functions->first && part < PARTS; part++) {
            a.re += column[l - functions->first].re[part];
            a.im += column[l - functions->first].im[part];
        }
        const int64_t at = coefficient_index(modes, group->first + map, l, order);
        store_real(job->output, job->precision, at, a.re);
        store_real(job->output, job->precision, at + 1, functions->m == 0 ? 0 : a.im);
    }
}

void legendre_adjoint(const void *shared, int64_t order, void *scratch) {
    const map_group *group = shared;
    const sphere_plan *plan = group->plan;
    harmonics functions;
    prepare(&functions, plan, order, scratch);
    partial_sums *columns = functions.columns;
    memset(columns, 0, (size_t)(group->count * functions.length) * sizeof *columns);

    for (const ring_block *block = plan->blocks; block < plan->blocks + plan->block_count;
         block++) {
        block_sums sums[LARGEST_GROUP][MOST_FUNCTIONS];
        memset(sums, 0, (size_t)group->count * sizeof *sums);
        for (int map = 0; map < group->count; map++)
            for (int f = 0; f < functions.count; f++)
                for (int lane = 0; lane < block->count; lane++)
                    split_parities(&functions,
                                   legendre_modes(group, map ^ f, order, block->first + lane), map,
                                   f, lane, &sums[map][f]);
        start_block(&functions, block);
        for (int64_t done = 0; done < functions.length; done += TILE) {
            const int degrees = tile_degrees(functions.length - done);
            if (!next_tile(&functions, degrees))
                continue;
            for (int map = 0; map < group->count; map++)
                for (int f = 0; f < functions.count; f++)
                    sum_over_rings(&functions.values[f], degrees, &sums[map][f],
                                   columns + map * functions.length + done);
        }
    }
    for (int map = 0; map < group->count; map++)
        write_column(group, &functions, map, order);
}
