#include "real.h"
#include "sphere.h"

geodet_status sphere_combine(const spi_combination *job, const spi_call *call) {
    (void)call;
    for (int64_t i = 0; i < job->count; i++) {
        const bool kept = !job->keep || job->keep[i % job->keep_count];
        double value = kept ? load_real(job->x, job->x_precision, i) : 0;
        if (job->y)
            value += job->y_factor * load_real(job->y, job->precision, i);
        store_real(job->output, job->precision, i, value);
    }
    return GEODET_OK;
}
