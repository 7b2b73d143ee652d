/* The two steps around a search that turn its distance into the cosine's. */
#include "elements.h"
#include "points.h"
#include "real.h"

/* A row that is not finite, or all zeros, gets a NaN in its length, and so in every axis. */
geodet_status points_unit_rows(const spi_real_rows *job, const spi_call *call) {
    (void)call;
    const geodet_dtype precision = job->precision;
    for (int64_t first = 0; first < job->rows * job->dims; first += job->dims) {
        const int64_t end = first + job->dims;
        double greatest = 0;
        for (int64_t at = first; at < end; at++)
            greatest = fmax(greatest, fabs(load_real(job->input, precision, at)));
        double sum = 0;
        for (int64_t at = first; at < end; at++) {
            const double part = working(precision, load_real(job->input, precision, at) / greatest);
            sum = working(precision, sum + working(precision, part * part));
        }
        const double length = working(precision, sqrt(sum));
        for (int64_t at = first; at < end; at++) {
            const double part = working(precision, load_real(job->input, precision, at) / greatest);
            store_real(job->output, precision, at, part / length);
        }
    }
    return GEODET_OK;
}

geodet_status points_halve_squares(const spi_real_rows *job, const spi_call *call) {
    (void)call;
    for (int64_t row = 0; row < job->rows; row++) {
        const double chord = load_real(job->input, job->precision, row);
        store_real(job->output, job->precision, row, working(job->precision, chord * chord) / 2);
    }
    return GEODET_OK;
}
