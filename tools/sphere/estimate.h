/* From maps on the host to their spectrum, on any back end. Each function dies on failure. */
#ifndef GEODET_TOOLS_ESTIMATE_H
#define GEODET_TOOLS_ESTIMATE_H

#include "program/target.h"

typedef struct estimator {
    const target *where; /* started */
    int64_t nside;
    int64_t lmax;
    int64_t iterations;
    int64_t maps; /* 1, or 2 for a cross spectrum */
    bool ring_weights;

    geodet_sht *plan; /* from estimator_plan on */
    geodet_sht_info info;
} estimator;

/* Refuses, before anything is allocated, a size that the host or the device cannot hold. */
void estimator_check_size(const estimator *job);

void estimator_plan(estimator *job);

/* `maps` has shape [maps, pixels], and so has `keep` unless it is null. A report makes the analysis
 * a checked call. Returns lmax + 1 values, which the caller frees. */
double *estimator_run(const estimator *job, const geodet_array *maps, const geodet_array *keep,
                      geodet_report *report);

/* The spectrum of packed coefficients of shape [maps, count] on the device. The caller frees it. */
double *estimator_spectrum(const estimator *job, const geodet_array *coefficients);

/* New and unwritten, of shape [rows, length]. */
geodet_array array_create(geodet_dtype dtype, int32_t device, int64_t rows, int64_t length);

#endif
