#include "real.h"
#include "sphere.h"
#include "threads.h"

static long double product(const spi_spectrum *job, const int64_t *sets, int64_t l, int64_t m,
                           int part) {
    return (long double)load_real(job->a, job->precision,
                                  coefficient_index(&job->modes, sets[0], l, m) + part) *
           load_real(job->b, job->precision, coefficient_index(&job->modes, sets[1], l, m) + part);
}

static void sum_degree(const void *shared, int64_t index, void *scratch) {
    (void)scratch;
    const spi_spectrum *job = shared;
    const spi_modes *modes = &job->modes;
    enum { T, E, B };
    static const int pairs[6][2] = {{T, T}, {E, E}, {B, B}, {T, E}, {E, B}, {T, B}};
    const int64_t item = index / (modes->lmax + 1);
    int64_t sets[2];
    for (int side = 0; side < 2; side++)
        sets[side] = job->polarised ? item / 6 * 3 + pairs[item % 6][side] : item;
    const int64_t l = index % (modes->lmax + 1);
    long double sum = product(job, sets, l, 0, 0);
    for (int64_t m = 1; m <= l && m <= modes->mmax; m++)
        sum += 2 * (product(job, sets, l, m, 0) + product(job, sets, l, m, 1)); /* m and -m */
    store_real(job->output, job->output_precision, index, (double)(sum / (2 * l + 1)));
}

geodet_status sphere_spectrum(const spi_spectrum *job, const spi_call *call) {
    const task_loop degrees = {.task = sum_degree,
                               .shared = job,
                               .count = job->batch * (job->modes.lmax + 1),
                               .operations = 10 * (double)(job->batch * job->modes.count),
                               .progress_to = 1};
    return run_tasks(&degrees, call);
}
