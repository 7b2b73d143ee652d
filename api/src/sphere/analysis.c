#include "analysis.h"

#include "call.h"

/* Offsets in the workspace, where a map comes first. The back end's part is last, so that in check
 * mode a guard band follows it. */
typedef struct layout {
    geodet_dtype precision; /* of the steps */
    int64_t correction;
    int64_t wide_sum;
    int64_t backend;
} layout;

static int64_t aligned(int64_t bytes) {
    return (bytes + SPI_WORKSPACE_ALIGNMENT - 1) & -(int64_t)SPI_WORKSPACE_ALIGNMENT;
}

static layout lay_out(const analysis_job *job, const spi_sphere_table *sphere) {
    const spi_sht_problem *problem = job->problem;
    const bool iterates = job->iterations > 0;
    layout it = {.precision = iterates && sphere->widens ? GEODET_FLOAT64 : problem->precision};
    const int64_t unit = job->batch * geodet_dtype_bytes(it.precision);
    const int64_t sets = aligned(unit * 2 * problem->modes.count);
    it.correction = iterates || job->mask_count ? aligned(unit * problem->pixels) : 0;
    it.wide_sum = it.correction + (iterates ? sets : 0);
    it.backend = it.wide_sum + (it.precision != problem->precision ? sets : 0);
    return it;
}

int64_t analysis_workspace_bytes(const analysis_job *job, const spi_sphere_table *sphere) {
    return lay_out(job, sphere).backend;
}

geodet_status analysis_run(const analysis_job *job, const spi_sphere_table *sphere,
                           const void *plan, const void *map, const uint8_t *mask,
                           void *coefficients, const spi_call *call) {
    const spi_sht_problem *problem = job->problem;
    const layout at = lay_out(job, sphere);
    const bool widened = at.precision != problem->precision;
    char *residual = call->workspace;
    void *sum = widened ? residual + at.wide_sum : coefficients;
    progress_step step;
    spi_call inner = call_step(call, 0, 2 * (double)job->iterations + 1, &step);
    if (at.backend > 0)
        inner.workspace = residual + at.backend;

    spi_combination kept = {.count = job->batch * problem->pixels,
                            .x = map,
                            .keep = mask,
                            .keep_count = mask ? job->mask_count : problem->pixels,
                            .output = residual,
                            .x_precision = problem->precision,
                            .precision = at.precision};
    spi_transform weigh = {job->batch, at.precision, map, sum, true};
    if (mask || widened) {
        SPI_TRY(sphere->combine(&kept, &inner));
        weigh.input = residual;
    }
    SPI_TRY(sphere->adjoint(plan, &weigh, &inner));
    if (job->iterations == 0)
        return GEODET_OK;

    const spi_transform model = {job->batch, at.precision, sum, residual, false};
    kept.y = residual;
    kept.y_factor = -1;
    weigh.input = residual;
    weigh.output = residual + at.correction;
    spi_combination add = {.count = job->batch * 2 * problem->modes.count,
                           .x = sum,
                           .keep_count = 1,
                           .y = weigh.output,
                           .y_factor = 1,
                           .output = sum,
                           .x_precision = at.precision,
                           .precision = at.precision};
    for (int64_t iteration = 0; iteration < job->iterations; iteration++) {
        step.index++;
        SPI_TRY(sphere->synthesis(plan, &model, &inner));
        SPI_TRY(sphere->combine(&kept, &inner));
        step.index++;
        SPI_TRY(sphere->adjoint(plan, &weigh, &inner));
        SPI_TRY(sphere->combine(&add, &inner));
    }
    if (!widened)
        return GEODET_OK;
    add.y = NULL;
    add.output = coefficients;
    add.precision = problem->precision;
    return sphere->combine(&add, &inner);
}
