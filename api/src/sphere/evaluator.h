/* A plan for fields at any directions.
 *
 * Continued across the poles, a field is a Fourier series in both angles, so a non-uniform FFT sums
 * it. Synthesis gives it on a midpoint grid with twice the longitudes that it needs, resampling
 * doubles the rings, and a kernel interpolates. The first two divide by the kernel's transform. */
#pragma once

#include "kaiser_bessel.h"
#include "plan.h"

#include <geodet/evaluate.h>

enum { MOST_DERIVATIVES = 8 };

struct geodet_evaluator {
    geodet_sht *coarse; /* its cache holds the evaluator's circles */
    kaiser_bessel kernel;
    double tolerance; /* 0 for the contract */
    spi_circle_rows coarse_rows;
    spi_circle_rows fine_rows;
};

/* Where the engine runs. */
typedef struct evaluator_tables {
    const circles *along;
    const double *polynomials;
    const double *by_frequency; /* along a meridian */
    const double *by_order;
} evaluator_tables;

geodet_status evaluator_tables_on(const geodet_evaluator *plan, const engine *on,
                                  evaluator_tables *tables, spi_error *error);

static inline int64_t evaluator_fine_pixels(const geodet_evaluator *plan) {
    return plan->fine_rows.rows * plan->coarse->grid.longitudes;
}
