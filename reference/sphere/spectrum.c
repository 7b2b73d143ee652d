#include "real.h"
#include "sphere.h"
#include "threads.h"

static long double product(const spi_spectrum *job, int64_t at) {
    return (long double)load_real(job->a, job->precision, at) *
           load_real(job->b, job->precision, at);
}

static void sum_degree(const void *shared, int64_t index, void *scratch) {
    (void)scratch;
    const spi_spectrum *job = shared;
    const spi_modes *modes = &job->modes;
    const int64_t set = index / (modes->lmax + 1);
    const int64_t l = index % (modes->lmax + 1);
    long double sum = product(job, coefficient_index(modes, set, l, 0));
    for (int64_t m = 1; m <= l && m <= modes->mmax; m++) {
        const int64_t at = coefficient_index(modes, set, l, m);
        sum += 2 * (product(job, at) + product(job, at + 1)); /* m and -m */
    }
    store_real(job->output, job->precision, index, (double)(sum / (2 * l + 1)));
}

geodet_status sphere_spectrum(const spi_spectrum *job, const spi_call *call) {
    const task_loop degrees = {.task = sum_degree,
                               .shared = job,
                               .count = job->batch * (job->modes.lmax + 1),
                               .operations = 10 * (double)(job->batch * job->modes.count),
                               .progress_to = 1};
    return run_tasks(&degrees, call);
}
