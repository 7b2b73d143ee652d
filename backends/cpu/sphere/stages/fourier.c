/* The Fourier stage: between the cells of a line and its pixels (see plan.h), or while iterating
 * from the cells to their bins and back.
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
    int64_t pair;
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

typedef enum fold_kind { FOLD, FOLD_REVERSED, UNFOLD } fold_kind;

static real weight_of(const ring_work *work) {
    return work->group->job->weighted ? (real)work->ring->weight : 1;
}

/* Adds the line's cells to their bins, or sets them from those. It goes by rising m, so that the
 * bits do not depend on the number of ranks. Weights belong to the passes that have pixels. */
INLINE void fold_from(const ring_work *work, int64_t line, number *restrict bins, fold_kind kind,
                      int32_t ranks) {
    const fourier_step *ends = &work->group->fourier;
    const int64_t cell_size = 2 * (int64_t)work->group->plan->lines;
    const int64_t step = work->runs[0].step * cell_size;
    const int64_t n = work->ring->length;
    const int64_t last = (kind == UNFOLD ? ends->to : ends->from)->last_order[work->pair];
    const real wrap = wrap_sign(work);
    real factor = ends->from && ends->to ? 1 : weight_of(work);
    number *cells = (number *)work->group->fourier_cells + 2 * line;
    const int64_t first_cut = work->group->plan->problem.drops_orders ? (n + 1) / 2 : INT64_MAX;
    for (int64_t m = 0, k = 0; m <= last; m++, k++) {
        if (m >= first_cut)
            factor *= 2 * m == n ? (real)work->group->job->nyquist_factor : 0;
        if (k == n) {
            k = 0;
            factor *= wrap;
        }
        number *cell = cells + work->runs[m % ranks].first * cell_size + m / ranks * step;
        if (m + (int64_t)ORDERS_AHEAD * ranks <= last)
            prefetch(cell + ORDERS_AHEAD * step, 2);
        if (kind == UNFOLD) {
            cell[0] = scaled(bins[k], factor);
            cell[1] = scaled(conjugated(bins[n - k]), wrap * factor);
            continue;
        }
        number *own = &bins[kind == FOLD ? k : n - k];
        number *opposite = &bins[kind == FOLD ? n - k : k];
        *own = plus(*own, scaled(cell[0], kind == FOLD ? factor : wrap * factor));
        if (m > 0)
            *opposite =
                plus(*opposite, scaled(conjugated(cell[1]), kind == FOLD ? wrap * factor : factor));
    }
}

/* One rank needs no division. */
INLINE void fold(const ring_work *work, int64_t line, number *bins, fold_kind kind) {
    const int32_t ranks = work->group->plan->problem.spread.ranks;
    const int64_t n = work->ring->length;
    if (kind == UNFOLD)
        bins[n] = scaled(bins[0], wrap_sign(work));
    else
        memset(bins, 0, (size_t)(n + 1) * sizeof *bins);
    if (ranks == 1)
        fold_from(work, line, bins, kind, 1);
    else
        fold_from(work, line, bins, kind, ranks);
    if (kind != UNFOLD)
        bins[0] = plus(bins[0], scaled(bins[n], wrap_sign(work)));
}

/* From the order of analysis to that of synthesis. */
static void reverse_bins(const ring_work *work, number *bins) {
    const int64_t n = work->ring->length;
    for (int64_t k = 1; 2 * k <= n; k++) {
        const number low = bins[k];
        bins[k] = scaled(bins[n - k], wrap_sign(work));
        bins[n - k] = scaled(low, wrap_sign(work));
    }
}

/* One field's lanes are wider than the spectra of a plan in float32. Those then hold the bins over
 * the ring's length, so that what fits in a pixel fits there. */
INLINE void use_spectra_as(const ring_work *work, int line, real *restrict bins, bool narrow) {
    const int64_t count = work->ring->length * 2 * LANES;
    const int64_t first = work->ring->north * work->group->plan->lines * 2 * LANES + line * count;
    float *restrict floats = (float *)work->group->spectra + (narrow ? first : 0);
    real *restrict reals = (real *)work->group->spectra + (narrow ? 0 : first);
    const spectra_use use = work->group->fourier.spectra;
    const real unit = narrow ? (real)work->ring->length : 1;
    const real weight = weight_of(work) * unit;
    if (use == SPECTRA_RECALL) {
        for (int64_t i = 0; i < count; i++)
            bins[i] += weight * (narrow ? (real)floats[i] : reals[i]);
    } else if (narrow) {
        for (int64_t i = 0; i < count; i++)
            floats[i] = (float)((use == SPECTRA_ADD ? (real)floats[i] : 0) + bins[i] * (1 / unit));
    } else {
        for (int64_t i = 0; i < count; i++)
            reals[i] = use == SPECTRA_ADD ? reals[i] + bins[i] : bins[i];
    }
}

static void use_spectra(const ring_work *work, int line, number *bins) {
    if (work->group->fourier.spectra == SPECTRA_UNUSED)
        return;
    if (LANES == 1 && work->group->plan->problem.precision == GEODET_FLOAT32)
        use_spectra_as(work, line, (real *)bins, true);
    else
        use_spectra_as(work, line, (real *)bins, false);
}

/* The ring that is a line's real or imaginary part. It is empty if the pair lacks it. */
static strip ring_of(const ring_work *work, int line, int part) {
    const harmonic_plan *plan = work->group->plan;
    const bool south = plan->lines == 1 ? part : line;
    const int64_t map = work->group->first_map + (plan->lines == 1 ? 0 : part);
    const int64_t first = south ? work->ring->south : work->ring->north;
    return (strip){map * plan->problem.pixels + greatest(first, 0),
                   first < 0 ? 0 : work->ring->length, plan->lines * plan->problem.pixels};
}

static void write_pixels(const ring_work *work, int line) {
    if (work->ring->shifted)
        rotate_all(work->bins, work->roots, work->ring->length);
    const lane *pixels = (const lane *)transform_bins(work);
    for (int part = 0; part < 2; part++)
        lanes_write(work->group, ring_of(work, line, part), pixels + part, 2);
}

static number *read_pixels(const ring_work *work, int line) {
    const int64_t n = work->ring->length;
    if (work->ring->north < 0 || work->ring->south < 0)
        memset(work->bins, 0, (size_t)n * sizeof *work->bins);
    for (int part = 0; part < 2; part++)
        lanes_read(work->group, ring_of(work, line, part), (lane *)work->bins + part, 2);
    number *bins = transform_bins(work);
    if (work->ring->shifted)
        rotate_all(bins, work->roots, n);
    return bins;
}

static void run_line(const ring_work *work, int line) {
    const fourier_step *step = &work->group->fourier;
    number *bins = work->bins;
    if (!step->to && step->spectra == SPECTRA_UNUSED) {
        fold(work, line, bins, FOLD_REVERSED);
        write_pixels(work, line);
        return;
    }
    if (step->from)
        fold(work, line, bins, FOLD);
    else
        bins = read_pixels(work, line);
    use_spectra(work, line, bins);
    if (step->to) {
        fold(work, line, bins, UNFOLD);
    } else {
        reverse_bins(work, bins);
        write_pixels(work, line);
    }
}

static void run_tile(const field_group *group, int64_t tile, void *scratch) {
    const harmonic_plan *plan = group->plan;
    const int64_t band = plan->problem.spread.first_pairs[plan->problem.spread.rank];
    const bool has_pixels = !group->fourier.from || !group->fourier.to;
    ring_work work = lay_out(plan, &(carver){scratch, 0});
    work.group = group;
    const int64_t end = least((tile + 1) * TILE_PAIRS, plan->cells.own_pairs);
    for (int64_t own_pair = tile * TILE_PAIRS; own_pair < end; own_pair++) {
        work.pair = band + own_pair;
        work.ring = &plan->problem.pairs[work.pair];
        for (int32_t rank = 0; rank < plan->problem.spread.ranks; rank++)
            work.runs[rank] = cells_from_rank(&plan->problem, &plan->cells, rank, own_pair);
        if (has_pixels && (!work.method || work.method->length != work.ring->length)) {
            work.method = &plan->rings.methods[own_pair];
            work.constants = ring_constants_of(work.method, work.constant_room, work.roots);
            expand_roots(work.constants, work.ring->length, work.roots);
        }
        for (int line = 0; line < plan->lines; line++)
            run_line(&work, line);
    }
}

const transform_stage OF_VARIANT(fourier) = {run_tile, scratch_bytes, TILE_PAIRS};
