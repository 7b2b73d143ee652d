/* A task is a band of degrees of one set. It goes order by order, which suits both layouts. */
#include "basics.h"
#include "team.h"

#include <math.h>

enum { BAND = 64 };

typedef struct band {
    int64_t set;
    int64_t first;
    int64_t end;
    int64_t last_m; /* that the set stores at these degrees */
} band;

static int64_t bands_in(const spi_modes *modes) {
    return modes->lmax / BAND + 1;
}

static band band_at(const spi_modes *modes, int64_t index) {
    const int64_t first = index % bands_in(modes) * BAND;
    const int64_t end = least(first + BAND, modes->lmax + 1);
    return (band){index / bands_in(modes), first, end,
                  modes->layout == GEODET_LAYOUT_DENSE ? modes->mmax : least(modes->mmax, end - 1)};
}

static int64_t first_stored(const spi_modes *modes, band degrees, int64_t m) {
    return modes->layout == GEODET_LAYOUT_DENSE ? degrees.first : greatest(degrees.first, m);
}

static int64_t real_part(const spi_modes *modes, int64_t set, order_place order, int64_t l) {
    return 2 * (set * modes->count + order.origin + l * order.step);
}

static geodet_status run_bands(team_task *task, const void *job, const spi_modes *modes,
                               int64_t batch, const spi_call *call) {
    const team_loop bands = {.task = task,
                             .shared = job,
                             .count = batch * bands_in(modes),
                             .points = batch * modes->count / 8,
                             .done_after = 1};
    return team_run(&bands, call);
}

static void spectrum_band(const void *shared, int64_t index, void *scratch) {
    (void)scratch;
    const spi_spectrum job = *(const spi_spectrum *)shared;
    const band degrees = band_at(&job.modes, index);
    /* TT, EE, BB, TE, EB and TB. */
    static const int of_a[] = {0, 1, 2, 0, 1, 0};
    static const int of_b[] = {0, 1, 2, 1, 2, 2};
    const int64_t set_a = job.polarised ? degrees.set / 6 * 3 + of_a[degrees.set % 6] : degrees.set;
    const int64_t set_b = job.polarised ? degrees.set / 6 * 3 + of_b[degrees.set % 6] : degrees.set;
    double sums[BAND] = {0};
    for (int64_t m = 0; m <= degrees.last_m; m++) {
        const order_place order = place_of_order(&job.modes, m);
        for (int64_t l = greatest(degrees.first, m); l < degrees.end; l++) {
            const int64_t a = real_part(&job.modes, set_a, order, l);
            const int64_t b = real_part(&job.modes, set_b, order, l);
            double term = real_at(job.a, job.precision, a) * real_at(job.b, job.precision, b);
            if (m > 0)
                term = 2 * (term + real_at(job.a, job.precision, a + 1) *
                                       real_at(job.b, job.precision, b + 1));
            sums[l - degrees.first] += term;
        }
    }
    for (int64_t l = degrees.first; l < degrees.end; l++)
        set_real(job.output, job.output_precision, degrees.set * (job.modes.lmax + 1) + l,
                 sums[l - degrees.first] / (double)(2 * l + 1));
}

geodet_status sphere_spectrum(const spi_spectrum *job, const spi_call *call) {
    return run_bands(spectrum_band, job, &job->modes, job->batch, call);
}

static double degree_factor(const spi_filter *job, int64_t set, int64_t l) {
    double factor = job->scale;
    if (job->factors)
        factor *=
            real_at(job->factors, job->precision, set % job->factor_rows * (job->to.lmax + 1) + l);
    const double n = (double)(l * (l + 1));
    const double powers[] = {l ? 1 / n : 0, l ? 1 / sqrt(n) : 0, 1, sqrt(n), n};
    return factor * powers[job->root_power + 2];
}

static void filter_band(const void *shared, int64_t index, void *scratch) {
    (void)scratch;
    const spi_filter job = *(const spi_filter *)shared;
    const band degrees = band_at(&job.to, index);
    double factors[BAND];
    for (int64_t l = degrees.first; l < degrees.end; l++)
        factors[l - degrees.first] = degree_factor(&job, degrees.set, l);
    const int64_t source = degrees.set / job.spacing;
    const int64_t last_fed = degrees.set % job.spacing ? -1 : job.from.mmax;
    for (int64_t order = 0, m = job.to.first_order; m <= degrees.last_m;
         order++, m += job.to.order_step) {
        const order_place from = place_of_order(&job.from, order);
        const order_place to = place_of_order(&job.to, order);
        double order_factor = m ? job.order_factor : 1;
        if (job.by_order)
            order_factor *= job.by_order[m] * pow((double)(m * job.slope), job.order_power);
        /* A power of i swaps the parts if it is odd, and negates some. */
        const int swaps = m ? job.order_power % 2 : 0;
        const double of_part[2] = {(job.order_power + 1) & 2 ? -order_factor : order_factor,
                                   job.order_power & 2 ? -order_factor : order_factor};
        for (int64_t l = first_stored(&job.to, degrees, m); l < degrees.end; l++) {
            const int64_t at = real_part(&job.to, degrees.set, to, l);
            double parts[2] = {0, 0};
            for (int part = 0; l >= m && part < (m ? 2 : 1); part++) {
                if (m <= last_fed && l <= job.from.lmax)
                    parts[part] = factors[l - degrees.first] * of_part[part] *
                                  real_at(job.input, job.precision,
                                          real_part(&job.from, source, from, l) + (part ^ swaps));
                if (job.addend)
                    parts[part] += real_at(job.addend, job.precision, at + part);
            }
            for (int part = 0; part < 2; part++)
                set_real(job.output, job.precision, at + part,
                         isnan(parts[part]) ? (double)NAN : parts[part]);
        }
    }
}

geodet_status sphere_filter(const spi_filter *job, const spi_call *call) {
    return run_bands(filter_band, job, &job->to, job->batch, call);
}

typedef struct draw {
    double re, im;
} draw;

/* spectra.h's z, from Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). */
static draw unit_draw(uint64_t seed, int64_t set, int64_t l, int64_t m) {
    uint32_t w0 = (uint32_t)l;
    uint32_t w1 = (uint32_t)m;
    uint32_t w2 = (uint32_t)set;
    uint32_t w3 = (uint32_t)(set >> 32);
    for (uint32_t round = 0; round < 10; round++) {
        const uint64_t of_w0 = w0 * UINT64_C(0xD2511F53);
        const uint64_t of_w2 = w2 * UINT64_C(0xCD9E8D57);
        w0 = (uint32_t)(of_w2 >> 32) ^ w1 ^ ((uint32_t)seed + round * 0x9E3779B9U);
        w2 = (uint32_t)(of_w0 >> 32) ^ w3 ^ ((uint32_t)(seed >> 32) + round * 0xBB67AE85U);
        w1 = (uint32_t)of_w2;
        w3 = (uint32_t)of_w0;
    }
    const double radius = sqrt(-log((double)(((uint64_t)w0 << 21 | w1 >> 11) + 1) * 0x1p-53));
    const double angle = (double)((uint64_t)w2 << 21 | w3 >> 11) * (0x1p-52 * M_PI);
    if (m == 0)
        return (draw){M_SQRT2 * radius * cos(angle), 0};
    return (draw){radius * cos(angle), radius * sin(angle)};
}

static void random_band(const void *shared, int64_t index, void *scratch) {
    (void)scratch;
    const spi_random *job = shared;
    const band degrees = band_at(&job->modes, index);
    const int64_t row = degrees.set % job->components;
    for (int64_t m = 0; m <= degrees.last_m; m++) {
        const order_place order = place_of_order(&job->modes, m);
        for (int64_t l = first_stored(&job->modes, degrees, m); l < degrees.end; l++) {
            draw sum = {0, 0};
            for (int64_t column = 0; l >= m && column <= row; column++) {
                const double factor =
                    job->matrices[(l * job->components + row) * job->components + column];
                const draw z = unit_draw(job->seed, degrees.set - row + column, l, m);
                sum = (draw){sum.re + factor * z.re, sum.im + factor * z.im};
            }
            const int64_t at = real_part(&job->modes, degrees.set, order, l);
            set_real(job->output, job->precision, at, sum.re);
            set_real(job->output, job->precision, at + 1, sum.im);
        }
    }
}

geodet_status sphere_random(const spi_random *job, const spi_call *call) {
    return run_bands(random_band, job, &job->modes, job->batch, call);
}
