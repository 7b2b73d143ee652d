#include "real.h"
#include "sphere.h"
#include "threads.h"

#include <math.h>

static double root_power(int64_t l, int power) {
    const double n = (double)(l * (l + 1));
    const double size = power == 0 ? 1 : power % 2 ? sqrt(n) : n;
    return power >= 0 ? size : l == 0 ? 0 : 1 / size;
}

/* One part of i^turns times the complex number at `at`. */
static double turned_part(const spi_filter *job, int64_t at, int part, int turns) {
    const int source = ((part - turns) % 4 + 4) % 4; /* among re, im, -re and -im */
    return (source < 2 ? 1 : -1) * load_real(job->input, job->precision, at + source % 2);
}

static double filtered_part(const spi_filter *job, double factor, int64_t m, int64_t at, int part) {
    factor *= m > 0 ? job->order_factor : 1;
    if (!job->by_order)
        return factor * load_real(job->input, job->precision, at + part);
    if (m == 0 && job->order_power > 0)
        return 0;
    return factor * job->by_order[m] * pow((double)(m * job->slope), job->order_power) *
           turned_part(job, at, part, job->order_power);
}

static void filter_degree(const void *shared, int64_t index, void *scratch) {
    (void)scratch;
    const spi_filter *job = shared;
    const int64_t degrees = job->to.lmax + 1;
    const int64_t set = index / degrees;
    const int64_t l = index % degrees;
    const double given =
        job->factors ? load_real(job->factors, job->precision, set % job->factor_rows * degrees + l)
                     : 1;
    const double factor = job->scale * given * root_power(l, job->root_power);
    for (int64_t order = 0; order < job->to.orders; order++) {
        const int64_t m = order_m(&job->to, order);
        if (m > l && job->to.layout == GEODET_LAYOUT_PACKED)
            break;
        for (int part = 0; part < 2; part++) {
            const int64_t at = coefficient_index(&job->to, set, l, order) + part;
            const bool exists = m <= l && (m > 0 || part == 0);
            double value = 0;
            if (exists && set % job->spacing == 0 && l <= job->from.lmax && m <= job->from.mmax)
                value = filtered_part(job, factor, m,
                                      coefficient_index(&job->from, set / job->spacing, l, order),
                                      part);
            if (exists && job->addend)
                value += load_real(job->addend, job->precision, at);
            store_real(job->output, job->precision, at, isnan(value) ? (double)NAN : value);
        }
    }
}

geodet_status sphere_filter(const spi_filter *job, const spi_call *call) {
    const task_loop degrees = {.task = filter_degree,
                               .shared = job,
                               .count = job->batch * (job->to.lmax + 1),
                               .operations = 20 * (double)(job->batch * job->to.count),
                               .progress_to = 1};
    return run_tasks(&degrees, call);
}
