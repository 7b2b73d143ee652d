/* Masking, residuals and updates, for iterated analysis. */
#include "basics.h"
#include "team.h"

enum { RUN = 4096 };

static inline void combine_as(const spi_combination *job, geodet_dtype precision, int64_t first) {
    const spi_combination update = *job;
    const int64_t end = least(first + RUN, update.count);
    int64_t in_mask = update.keep ? first % update.keep_count : 0;
    for (int64_t i = first; i < end; i++) {
        const double x = update.keep && !update.keep[in_mask] ? 0 : real_at(update.x, precision, i);
        set_real(update.output, precision, i,
                 update.y ? x + update.y_factor * real_at(update.y, precision, i) : x);
        in_mask = in_mask + 1 == update.keep_count ? 0 : in_mask + 1;
    }
}

static void combine_run(const void *shared, int64_t run, void *scratch) {
    (void)scratch;
    const spi_combination *job = shared;
    if (job->precision == GEODET_FLOAT32)
        combine_as(job, GEODET_FLOAT32, run * RUN);
    else
        combine_as(job, GEODET_FLOAT64, run * RUN);
}

geodet_status sphere_combine(const spi_combination *job, const spi_call *call) {
    const team_loop runs = {.task = combine_run,
                            .shared = job,
                            .count = padded(job->count, RUN) / RUN,
                            .points = job->count / 16};
    return team_run(&runs, call);
}
