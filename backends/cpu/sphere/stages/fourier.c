/* The Fourier stage: between the cells of a line and its pixels (see plan.h).
 *
 * On a ring of n pixels, order m = k + n t falls in bin k. If the ring is shifted by half a pixel,
 * that order also has the phase exp(pi i m / n), which is (-1)^t times one that the bin fixes. Both
 * directions use the forward transform, so synthesis puts order m in the bin of -m. */
#include "lanes.h"

#include <string.h>

enum { ORDERS_AHEAD = 12 };

typedef struct ring_work {
    const field_group *group;
    const spi_ring_pair *ring;
    const ring_method *method;
    cell_run *runs; /* of the orders of each rank, all with one step */
    int64_t last_order;
    ring_constants constants;
    char *constant_room;
    phasor *roots; /* exp(-pi i k / n) */
    number *bins;  /* this and the next have one more than n, for frequency n */
    number *result;
    number *padded[2];
} ring_work;

static ring_work lay_out(const harmonic_plan *plan, carver *scratch) {
    const ring_tables *tables = &plan->rings;
    ring_work work = {0};
    work.runs = carve(scratch, plan->problem.spread.ranks, sizeof(cell_run));
    work.constant_room = carve(scratch, tables->constant_bytes, 1);
    work.roots = carve(scratch, tables->longest + FINE_ROOTS, sizeof(phasor));
    number **arrays[] = {&work.bins, &work.result, &work.padded[0], &work.padded[1]};
    for (int i = 0; i < 4; i++)
        *arrays[i] = carve(scratch, tables->longest + 1, sizeof(number));
    return work;
}

static int64_t scratch_bytes(const harmonic_plan *plan) {
    carver sizes = {0};
    lay_out(plan, &sizes);
    return sizes.used;
}

INLINE phasor product(phasor a, phasor b) {
    return (phasor){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

static void expand_roots(ring_constants constants, int64_t n, phasor *restrict roots) {
    for (int64_t run = 0; run * FINE_ROOTS < n; run++)
        for (int k = 0; k < FINE_ROOTS; k++)
            roots[run * FINE_ROOTS + k] = product(constants.coarse[run], constants.fine[k]);
}

static void rotate_all(number *restrict values, const phasor *restrict by, int64_t count) {
    for (int64_t k = 0; k < count; k++)
        values[k] = rotated(values[k], by[k]);
}

/* Leaves four sequences, whose transforms interleave to that of the whole. */
static void split_in_four(number *restrict first, number *restrict second, number *restrict third,
                          number *restrict fourth, const phasor *restrict roots, int64_t section) {
    for (int64_t k = 0; k < section; k++) {
        number x[] = {first[k], second[k], third[k], fourth[k]};
        four_point_transform(x);
        const phasor once = roots[2 * k];
        const phasor twice = product(once, once);
        first[k] = x[0];
        second[k] = rotated(x[1], once);
        third[k] = rotated(x[2], twice);
        fourth[k] = rotated(x[3], product(once, twice));
    }
}

/* Bluestein's method. The inverse transform is the forward one between two conjugations. */
static void convolve(const ring_work *work, const number *from, number *to, int64_t step) {
    const fft_plan *fft = work->method->fft;
    const int64_t section = work->method->section;
    const phasor *chirp = work->constants.chirp;
    const phasor *kernel = work->constants.kernel;
    number *data = work->padded[0];
    for (int64_t k = 0; k < section; k++)
        data[k] = rotated(from[k], chirp[k]);
    memset(data + section, 0, (size_t)(fft->length - section) * sizeof *data);
    data = lanes_fft(fft, data, work->padded[1]);
    for (int64_t k = 0; k < fft->length; k++)
        data[k] = conjugated(rotated(data[k], kernel[k]));
    data = lanes_fft(fft, data, work->padded[data == work->padded[0]]);
    for (int64_t k = 0; k < section; k++)
        to[k * step] = rotated(conjugated(data[k]), chirp[k]);
}

static number *transform_bins(const ring_work *work) {
    const int64_t r = work->method->section;
    number *bins = work->bins;
    if (r == 0)
        return lanes_fft(work->method->fft, bins, work->result);
    const int64_t sections = work->method->length / r;
    if (sections > 1)
        split_in_four(bins, bins + r, bins + 2 * r, bins + 3 * r, work->roots, r);
    for (int64_t i = 0; i < sections; i++)
        convolve(work, bins + i * r, work->result + i, sections);
    return work->result;
}

/* The factor on an order for each n that is added to it. */
static real wrap_sign(const ring_work *work) {
    return work->ring->shifted ? -1 : 1;
}

/* Adds the line's cells to their bins, or in the adjoint sets them from those. It goes by rising m,
 * so that the bits do not depend on the number of ranks. */
INLINE void fold_from(const ring_work *work, int64_t line, number *restrict bins, bool adjoint,
                      int32_t ranks) {
    const int64_t cell_size = 2 * (int64_t)work->group->plan->lines;
    const int64_t step = work->runs[0].step * cell_size;
    const int64_t n = work->ring->length;
    const int64_t last = work->last_order;
    const real wrap = wrap_sign(work);
    real factor = work->group->job->weighted ? (real)work->ring->weight : 1;
    number *cells = (number *)work->group->fourier_cells + 2 * line;
    const int64_t nyquist = work->group->plan->problem.drops_orders && n % 2 == 0 ? n / 2 : -1;
    for (int64_t m = 0, k = 0; m <= last; m++, k++) {
        if (m == nyquist) /* the last */
            factor *= (real)work->group->job->nyquist_factor;
        if (k == n) {
            k = 0;
            factor *= wrap;
        }
        number *cell = cells + work->runs[m % ranks].first * cell_size + m / ranks * step;
        if (m + (int64_t)ORDERS_AHEAD * ranks <= last)
            prefetch(cell + ORDERS_AHEAD * step, 2);
        if (adjoint) {
            cell[0] = scaled(bins[k], factor);
            cell[1] = scaled(conjugated(bins[n - k]), wrap * factor);
            continue;
        }
        bins[n - k] = plus(bins[n - k], scaled(cell[0], wrap * factor));
        if (m > 0)
            bins[k] = plus(bins[k], scaled(conjugated(cell[1]), factor));
    }
}

/* One rank needs no division. */
INLINE void fold(const ring_work *work, int64_t line, number *bins, bool adjoint) {
    const int32_t ranks = work->group->plan->problem.spread.ranks;
    if (ranks == 1)
        fold_from(work, line, bins, adjoint, 1);
    else
        fold_from(work, line, bins, adjoint, ranks);
}

/* The ring that is a line's real or imaginary part. It is empty for the equator's mirror. */
static strip ring_of(const ring_work *work, int line, int part) {
    const harmonic_plan *plan = work->group->plan;
    const bool south = plan->lines == 1 ? part : line;
    const int64_t map = work->group->first_map + (plan->lines == 1 ? 0 : part);
    const int64_t first = south ? work->ring->south : work->ring->north;
    return (strip){map * plan->problem.pixels + greatest(first, 0),
                   first < 0 ? 0 : work->ring->length, plan->lines * plan->problem.pixels};
}

static void synthesise_line(const ring_work *work, int line) {
    const int64_t n = work->ring->length;
    number *bins = work->bins;
    memset(bins, 0, (size_t)(n + 1) * sizeof *bins);
    fold(work, line, bins, false);
    bins[0] = plus(bins[0], scaled(bins[n], wrap_sign(work)));
    if (work->ring->shifted)
        rotate_all(bins, work->roots, n);
    const lane *pixels = (const lane *)transform_bins(work);
    for (int part = 0; part < 2; part++)
        lanes_write(work->group, ring_of(work, line, part), pixels + part, 2);
}

static void analyse_line(const ring_work *work, int line) {
    const int64_t n = work->ring->length;
    if (work->ring->south < 0)
        memset(work->bins, 0, (size_t)n * sizeof *work->bins);
    for (int part = 0; part < 2; part++)
        lanes_read(work->group, ring_of(work, line, part), (lane *)work->bins + part, 2);
    number *bins = transform_bins(work);
    if (work->ring->shifted)
        rotate_all(bins, work->roots, n);
    bins[n] = scaled(bins[0], wrap_sign(work));
    fold(work, line, bins, true);
}

static void for_each_line(const field_group *group, int64_t tile, void *scratch,
                          void (*visit)(const ring_work *, int)) {
    const harmonic_plan *plan = group->plan;
    const int64_t band = plan->problem.spread.first_pairs[plan->problem.spread.rank];
    ring_work work = lay_out(plan, &(carver){scratch, 0});
    work.group = group;
    const int64_t end = least((tile + 1) * TILE_PAIRS, plan->cells.own_pairs);
    for (int64_t own_pair = tile * TILE_PAIRS; own_pair < end; own_pair++) {
        work.ring = &plan->problem.pairs[band + own_pair];
        work.last_order = group->level->last_order[band + own_pair];
        for (int32_t rank = 0; rank < plan->problem.spread.ranks; rank++)
            work.runs[rank] = cells_from_rank(&plan->problem, &plan->cells, rank, own_pair);
        if (!work.method || work.method->length != work.ring->length) {
            work.method = &plan->rings.methods[own_pair];
            work.constants = ring_constants_of(work.method, work.constant_room, work.roots);
            expand_roots(work.constants, work.ring->length, work.roots);
        }
        for (int line = 0; line < plan->lines; line++)
            visit(&work, line);
    }
}

static void synthesis(const field_group *group, int64_t tile, void *scratch) {
    for_each_line(group, tile, scratch, synthesise_line);
}

static void adjoint(const field_group *group, int64_t tile, void *scratch) {
    for_each_line(group, tile, scratch, analyse_line);
}

const transform_stage OF_VARIANT(fourier) = {synthesis, adjoint, scratch_bytes};
