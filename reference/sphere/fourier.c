/* The sums along a ring and its mirror image.
 *
 * Both are real, so one complex transform of z = north + i south serves the two. On a ring of n
 * pixels, exp(i m phi) is frequency m mod n, which folds the orders that it is too short for. */
#include "real.h"
#include "stages.h"

#include <math.h>
#include <string.h>

typedef struct buffers {
    complex_number
        *shifts; /* exp(i m phi) at the ring's first pixel, times any factor on order m */
    complex_number *input;
    complex_number *output;
} buffers;

int64_t fourier_scratch_bytes(const map_group *group) {
    const spi_sht_problem *problem = &group->plan->band;
    return (problem->modes.mmax + 1 + 2 * longest_ring(problem)) * (int64_t)sizeof(complex_number);
}

static complex_number times(complex_number a, complex_number b) {
    return (complex_number){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

static complex_number conjugate(complex_number a) {
    return (complex_number){a.re, -a.im};
}

/* By rotation in long double, started afresh before its error could show in a double. */
static void fill_shifts(const spi_ring_pair *ring, int64_t mmax, complex_number *shifts) {
    enum { RUN = 64 };
    const long double phi = ring->shifted ? M_PIl / ring->length : 0;
    const long double step_re = cosl(phi);
    const long double step_im = sinl(phi);
    for (int64_t first = 0; first <= mmax; first += RUN) {
        long double re = cosl(first % (2 * ring->length) * phi);
        long double im = sinl(first % (2 * ring->length) * phi);
        for (int64_t m = first; m < first + RUN && m <= mmax; m++) {
            shifts[m] = (complex_number){(double)re, (double)im};
            const long double next_re = re * step_re - im * step_im;
            im = re * step_im + im * step_re;
            re = next_re;
        }
    }
}

static buffers prepare(const map_group *group, const spi_ring_pair *ring, complex_number *scratch) {
    const spi_sht_problem *problem = &group->plan->band;
    const int64_t mmax = problem->modes.mmax;
    fill_shifts(ring, mmax, scratch);
    for (int64_t m = 1; m <= mmax; m++) {
        double factor = (problem->plain_phase && m % 2 ? -1 : 1) * group->job->order_factor;
        if (problem->drops_orders && 2 * m >= ring->length)
            factor *= 2 * m == ring->length ? group->job->nyquist_factor : 0;
        scratch[m] = (complex_number){factor * scratch[m].re, factor * scratch[m].im};
    }
    return (buffers){scratch, scratch + mmax + 1, scratch + mmax + 1 + ring->length};
}

/* Where frequency -k is. */
static int64_t opposite(int64_t k, int64_t length) {
    return k == 0 ? 0 : length - k;
}

static void add_pair(complex_number north, complex_number south, complex_number *z) {
    z->re += north.re - south.im;
    z->im += north.im + south.re;
}

void fourier_synthesis(const void *shared, int64_t pair, void *scratch) {
    const map_group *group = shared;
    const spi_sht_problem *problem = &group->plan->band;
    const spi_ring_pair *ring = &problem->pairs[pair];
    const spi_transform *job = group->job;
    const buffers at = prepare(group, ring, scratch);
    const double weight = job->weighted ? ring->weight : 1;
    for (int map = 0; map < group->count; map++) {
        memset(at.input, 0, (size_t)ring->length * sizeof *at.input);
        for (int64_t m = 0; m <= problem->modes.mmax; m++) {
            const pair_modes *f = fourier_modes(group, map, m, pair);
            const complex_number north = times(f->north, at.shifts[m]);
            const complex_number south = times(f->south, at.shifts[m]);
            /* The transform has the sign of the adjoint, so order m goes to frequency -m. */
            const int64_t k = m % ring->length;
            add_pair(north, south, &at.input[opposite(k, ring->length)]);
            if (m > 0)
                add_pair(conjugate(north), conjugate(south), &at.input[k]);
        }
        fft_forward(group->plan->ffts[pair], at.input, at.output);
        const int64_t start = (group->first + map) * problem->pixels;
        for (int64_t j = 0; j < ring->length; j++) {
            if (ring->north >= 0)
                store_real(job->output, job->precision, start + ring->north + j,
                           weight * at.output[j].re);
            if (ring->south >= 0)
                store_real(job->output, job->precision, start + ring->south + j,
                           weight * at.output[j].im);
        }
    }
}

void fourier_adjoint(const void *shared, int64_t pair, void *scratch) {
    const map_group *group = shared;
    const spi_sht_problem *problem = &group->plan->band;
    const spi_ring_pair *ring = &problem->pairs[pair];
    const spi_transform *job = group->job;
    const buffers at = prepare(group, ring, scratch);
    const double half = (job->weighted ? ring->weight : 1) / 2;
    for (int map = 0; map < group->count; map++) {
        const int64_t start = (group->first + map) * problem->pixels;
        for (int64_t j = 0; j < ring->length; j++) {
            at.input[j].re = ring->north < 0
                                 ? 0
                                 : load_real(job->input, job->precision, start + ring->north + j);
            at.input[j].im = ring->south < 0
                                 ? 0
                                 : load_real(job->input, job->precision, start + ring->south + j);
        }
        fft_forward(group->plan->ffts[pair], at.input, at.output);
        for (int64_t m = 0; m <= problem->modes.mmax; m++) {
            /* Z(k) = N(k) + i S(k), and conj(Z(-k)) = N(k) - i S(k). */
            const int64_t k = m % ring->length;
            const complex_number plus = at.output[k];
            const complex_number minus = conjugate(at.output[opposite(k, ring->length)]);
            const complex_number north = {half * (plus.re + minus.re), half * (plus.im + minus.im)};
            const complex_number south = {half * (plus.im - minus.im), half * (minus.re - plus.re)};
            pair_modes *f = fourier_modes(group, map, m, pair);
            f->north = times(north, conjugate(at.shifts[m]));
            f->south =
                ring->south < 0 ? (complex_number){0, 0} : times(south, conjugate(at.shifts[m]));
        }
    }
}
