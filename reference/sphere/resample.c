/* Resampling along great circles, one at a time. */
#include "fft.h"
#include "real.h"
#include "threads.h"

#include <complex.h>
#include <stdlib.h>

typedef struct circle_plan {
    spi_circles sizes;
    fft *ffts[2];
} circle_plan;

void sphere_circles_destroy(void *opaque) {
    circle_plan *plan = opaque;
    fft_destroy(plan->ffts[0]);
    fft_destroy(plan->ffts[1]);
    free(plan);
}

geodet_status sphere_circles_create(const spi_circles *sizes, void **plan, int64_t *workspace_bytes,
                                    const spi_call *call) {
    circle_plan *made = calloc(1, sizeof *made);
    if (!made)
        return SPI_FAIL(call->error, GEODET_ERROR_MEMORY, "the host has no memory for a plan");
    made->sizes = *sizes;
    geodet_status status = GEODET_OK;
    for (int grid = 0; grid < 2 && status == GEODET_OK; grid++)
        status = fft_create(sizes->samples[grid], &made->ffts[grid], call->error);
    if (status == GEODET_OK)
        *plan = made;
    else
        sphere_circles_destroy(made);
    *workspace_bytes = 0;
    return status;
}

typedef struct resampling {
    const circle_plan *plan;
    const spi_resampling *job;
    int64_t circles;  /* of a map */
    int64_t opposite; /* columns from a meridian to the other half of its circle */
    int64_t longest;
} resampling;

static int64_t modulo(int64_t number, int64_t length) {
    return (number % length + length) % length;
}

static int64_t sample_of(const spi_circle_rows *grid, int64_t row, bool is_opposite) {
    return modulo(is_opposite ? grid->mirror - grid->first - row : grid->first + row,
                  grid->samples);
}

static double factor_of(const spi_circle_rows *grid, int64_t row, bool is_opposite) {
    return (grid->weights ? grid->weights[row] : 1) * (is_opposite ? grid->sign : 1);
}

static void resample_circle(const void *shared, int64_t index, void *scratch) {
    const resampling *run = shared;
    const spi_resampling *job = run->job;
    const spi_circles *sizes = &run->plan->sizes;
    const int64_t map = index / run->circles;
    const int64_t column = index % run->circles;
    const int source = job->from.samples == sizes->samples[1];
    complex_number *samples = scratch;
    complex_number *spectrum = samples + run->longest;

    for (int64_t k = 0; k < job->from.samples; k++)
        samples[k] = (complex_number){0, 0};
    for (int64_t row = 0; row < job->from.rows; row++)
        for (int half = 0; half < 2; half++)
            samples[sample_of(&job->from, row, half)].re +=
                factor_of(&job->from, row, half) *
                load_real(job->input, sizes->precision,
                          (map * job->from.rows + row) * sizes->longitudes + column +
                              half * run->opposite);
    fft_forward(run->plan->ffts[source], samples, spectrum);

    /* Frequency k goes to -k, so that a forward transform sums the series. */
    for (int64_t k = 0; k < job->to.samples; k++)
        samples[k] = (complex_number){0, 0};
    for (int64_t k = -job->band; k <= job->band; k++) {
        const complex_number given = spectrum[modulo(k, job->from.samples)];
        double complex term = (given.re + I * given.im) * job->factors[llabs(k)];
        for (int power = 0; power < job->power; power++)
            term *= I * ((double)k * job->slope);
        samples[modulo(-k, job->to.samples)] = (complex_number){creal(term), cimag(term)};
    }
    fft_forward(run->plan->ffts[!source], samples, spectrum);

    for (int64_t row = 0; row < job->to.rows; row++)
        for (int half = 0; half < (run->opposite ? 2 : 1); half++)
            store_real(
                job->output, sizes->precision,
                (map * job->to.rows + row) * sizes->longitudes + column + half * run->opposite,
                factor_of(&job->to, row, half) * spectrum[sample_of(&job->to, row, half)].re);
}

geodet_status sphere_resample(const void *opaque, const spi_resampling *job, const spi_call *call) {
    const circle_plan *plan = opaque;
    const int64_t longitudes = plan->sizes.longitudes;
    const int64_t opposite = longitudes % 2 ? 0 : longitudes / 2;
    const resampling run = {plan, job, longitudes - opposite, opposite,
                            job->from.samples > job->to.samples ? job->from.samples
                                                                : job->to.samples};
    const task_loop circles = {.task = resample_circle,
                               .shared = &run,
                               .count = job->batch * run.circles,
                               .scratch_bytes = 2 * run.longest * (int64_t)sizeof(complex_number),
                               .spare_bytes = 128 * run.longest,
                               .operations = 100 * (double)(job->batch * run.circles * run.longest),
                               .progress_to = 1};
    return run_tasks(&circles, call);
}
