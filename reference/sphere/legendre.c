/* The sums over degrees and over rings, for one order m.
 *
 * On a ring's mirror image lambda(l, m) changes by (-1)^(l - m). So with E and O the sums over even
 * and odd l - m, F is E + O in the north and E - O in the south. */
#include "real.h"
#include "stages.h"

#include <string.h>

enum { EVEN, ODD, PARITIES };

/* The adjoint keeps this many partial sums for each coefficient: one vector's worth. */
enum { PARTS = LANES / 4 };

typedef struct block_sums {
    _Alignas(64) double re[PARITIES][LANES];
    double im[PARITIES][LANES];
} block_sums;

typedef struct partial_sums {
    double re[PARTS], im[PARTS];
} partial_sums;

/* Scratch memory holds a column for each map, indexed by l - m, and then the steps. */
static int64_t columns_bytes(const map_group *group) {
    return group->count * (group->plan->problem.modes.lmax + 1) * (int64_t)sizeof(partial_sums);
}

int64_t legendre_scratch_bytes(const map_group *group) {
    return columns_bytes(group) +
           (group->plan->problem.modes.lmax + 1) * (int64_t)sizeof(recurrence_step);
}

static const recurrence_step *make_steps(const map_group *group, int64_t m, void *scratch) {
    recurrence_step *steps = (void *)((char *)scratch + columns_bytes(group));
    recurrence_steps(m, group->plan->problem.modes.lmax, steps);
    return steps;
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

static void read_column(const map_group *group, int map, int64_t order, complex_number *column) {
    const spi_modes *modes = &group->plan->problem.modes;
    const spi_transform *job = group->job;
    const int64_t m = order_m(modes, order);
    for (int64_t l = m; l <= modes->lmax; l++) {
        const int64_t at = coefficient_index(modes, group->first + map, l, order);
        column[l - m].re = load_real(job->input, job->precision, at);
        column[l - m].im = m == 0 ? 0 : load_real(job->input, job->precision, at + 1);
    }
}

static pair_modes join_parities(const block_sums *sums, int lane) {
    const complex_number even = {sums->re[EVEN][lane], sums->im[EVEN][lane]};
    const complex_number odd = {sums->re[ODD][lane], sums->im[ODD][lane]};
    return (pair_modes){{even.re + odd.re, even.im + odd.im}, {even.re - odd.re, even.im - odd.im}};
}

void legendre_synthesis(const void *shared, int64_t order, void *scratch) {
    const map_group *group = shared;
    const sphere_plan *plan = group->plan;
    const int64_t m = order_m(&plan->problem.modes, order);
    const int64_t length = plan->problem.modes.lmax - m + 1;
    const recurrence_step *steps = make_steps(group, m, scratch);
    complex_number *columns = scratch;
    for (int map = 0; map < group->count; map++)
        read_column(group, map, order, columns + map * length);

    for (const ring_block *block = plan->blocks; block < plan->blocks + plan->block_count;
         block++) {
        block_sums sums[LARGEST_GROUP];
        memset(sums, 0, (size_t)group->count * sizeof *sums);
        recurrence lambda;
        recurrence_start(&lambda, block, m, plan->sectoral[m], steps);
        for (int64_t done = 0; done < length; done += TILE) {
            const int degrees = tile_degrees(length - done);
            tile values;
            if (!recurrence_next(&lambda, degrees, &values))
                continue;
            for (int map = 0; map < group->count; map++)
                sum_over_degrees(&values, degrees, columns + map * length + done, &sums[map]);
        }
        for (int map = 0; map < group->count; map++)
            for (int lane = 0; lane < block->count; lane++)
                *legendre_modes(group, map, order, block->first + lane) =
                    join_parities(&sums[map], lane);
    }
}

static void split_parities(const pair_modes *pair, int lane, block_sums *sums) {
    sums->re[EVEN][lane] = pair->north.re + pair->south.re;
    sums->im[EVEN][lane] = pair->north.im + pair->south.im;
    sums->re[ODD][lane] = pair->north.re - pair->south.re;
    sums->im[ODD][lane] = pair->north.im - pair->south.im;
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

static void write_column(const map_group *group, int map, int64_t order,
                         const partial_sums *column) {
    const spi_modes *modes = &group->plan->problem.modes;
    const spi_transform *job = group->job;
    const int64_t m = order_m(modes, order);
    for (int64_t l = modes->layout == GEODET_LAYOUT_DENSE ? 0 : m; l <= modes->lmax; l++) {
        complex_number a = {0, 0};
        for (int part = 0; l >= m && part < PARTS; part++) {
            a.re += column[l - m].re[part];
            a.im += column[l - m].im[part];
        }
        const int64_t at = coefficient_index(modes, group->first + map, l, order);
        store_real(job->output, job->precision, at, a.re);
        store_real(job->output, job->precision, at + 1, m == 0 ? 0 : a.im);
    }
}

void legendre_adjoint(const void *shared, int64_t order, void *scratch) {
    const map_group *group = shared;
    const sphere_plan *plan = group->plan;
    const int64_t m = order_m(&plan->problem.modes, order);
    const int64_t length = plan->problem.modes.lmax - m + 1;
    const recurrence_step *steps = make_steps(group, m, scratch);
    partial_sums *columns = scratch;
    memset(columns, 0, (size_t)(group->count * length) * sizeof *columns);

    for (const ring_block *block = plan->blocks; block < plan->blocks + plan->block_count;
         block++) {
        block_sums f[LARGEST_GROUP];
        memset(f, 0, (size_t)group->count * sizeof *f);
        for (int map = 0; map < group->count; map++)
            for (int lane = 0; lane < block->count; lane++)
                split_parities(legendre_modes(group, map, order, block->first + lane), lane,
                               &f[map]);
        recurrence lambda;
        recurrence_start(&lambda, block, m, plan->sectoral[m], steps);
        for (int64_t done = 0; done < length; done += TILE) {
            const int degrees = tile_degrees(length - done);
            tile values;
            if (!recurrence_next(&lambda, degrees, &values))
                continue;
            for (int map = 0; map < group->count; map++)
                sum_over_rings(&values, degrees, &f[map], columns + map * length + done);
        }
    }
    for (int map = 0; map < group->count; map++)
        write_column(group, map, order, columns + map * length);
}
