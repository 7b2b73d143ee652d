/* Analysis is out = F(in), then out += F(in - B(out)) for each iteration, where F is the weighted
 * adjoint and B is synthesis. Its gradient has the same form, with the gradient of F in place of F
 * and that of B in place of B; the mask moves from the start to the end. */
#include "analysis.h"

#include "call.h"
#include "operation.h"

/* Offsets in the workspace, where the residual comes first. The back end's part is last, so that in
 * check mode a guard band follows it. */
typedef struct layout {
    geodet_dtype precision; /* of the steps */
    int64_t input_reals;
    int64_t output_reals;
    int64_t correction;
    int64_t wide_sum;
    int64_t end;
} layout;

static layout lay_out(const analysis_job *job, const spi_sphere_table *sphere) {
    const spi_sht_problem *problem = job->problem;
    const bool iterates = job->iterations > 0;
    const int64_t maps = job->batch * problem->pixels;
    const int64_t sets = job->batch * 2 * problem->modes.count;
    layout it = {.precision = iterates && sphere->widens ? GEODET_FLOAT64 : problem->precision,
                 .input_reals = job->gradient ? sets : maps,
                 .output_reals = job->gradient ? maps : sets};
    const int64_t unit = geodet_dtype_bytes(it.precision);
    const int64_t output = workspace_part(unit * it.output_reals);
    const bool masks_input = job->mask_count && !job->gradient;
    it.correction = iterates || masks_input ? workspace_part(unit * it.input_reals) : 0;
    it.wide_sum = it.correction + (iterates ? output : 0);
    it.end = it.wide_sum + (it.precision != problem->precision ? output : 0);
    return it;
}

int64_t analysis_workspace_bytes(const analysis_job *job, const spi_sphere_table *sphere) {
    analysis_job other = *job;
    other.gradient = !job->gradient;
    const int64_t own = lay_out(job, sphere).end;
    const int64_t others = lay_out(&other, sphere).end;
    return own > others ? own : others;
}

/* A copy of `count` reals that keeps only what the mask does, if there is one. */
static spi_combination masked_copy(int64_t count, const uint8_t *mask, const analysis_job *job) {
    return (spi_combination){
        .count = count, .keep = mask, .keep_count = mask ? job->mask_count : 1};
}

geodet_status analysis_run(const analysis_job *job, const transformer *with, const void *input,
                           const uint8_t *mask, void *output, const spi_call *call) {
    const spi_sphere_table *sphere = sphere_of(with->engine);
    const geodet_dtype given = job->problem->precision;
    const layout at = lay_out(job, sphere);
    const int64_t backend = analysis_workspace_bytes(job, sphere);
    const bool widened = at.precision != given;
    char *residual = call->workspace;
    void *sum = widened ? residual + at.wide_sum : output;
    progress_step step;
    spi_call inner = call_step(call, 0, 2 * (double)job->iterations + 1, &step);
    if (backend > 0)
        inner.workspace = residual + backend;

    spi_transform estimate = {job->batch, at.precision, input, sum, true, job->gradient ? 0.5 : 1,
                              NULL};
    const spi_transform model = {job->batch, at.precision,          sum, residual,
                                 false,      job->gradient ? 2 : 1, NULL};

    spi_combination read = masked_copy(at.input_reals, job->gradient ? NULL : mask, job);
    read.x = input;
    read.x_precision = given;
    read.output = residual;
    read.precision = at.precision;
    if (read.keep || widened) {
        SPI_TRY(sphere->combine(&read, &inner));
        estimate.input = residual;
    }
    SPI_TRY(transformer_run(with, job->gradient, estimate, &inner));

    for (int64_t iteration = 0; iteration < job->iterations; iteration++) {
        step.index++;
        SPI_TRY(transformer_run(with, !job->gradient, model, &inner));
        read.y = residual;
        read.y_factor = -1;
        SPI_TRY(sphere->combine(&read, &inner));
        step.index++;
        estimate.input = residual;
        estimate.output = residual + at.correction;
        SPI_TRY(transformer_run(with, job->gradient, estimate, &inner));
        spi_combination add = masked_copy(at.output_reals, NULL, job);
        add.x = add.output = sum;
        add.x_precision = add.precision = at.precision;
        add.y = estimate.output;
        add.y_factor = 1;
        SPI_TRY(sphere->combine(&add, &inner));
    }

    spi_combination write = masked_copy(at.output_reals, job->gradient ? mask : NULL, job);
    write.x = sum;
    write.x_precision = at.precision;
    write.output = output;
    write.precision = given;
    return write.keep || widened ? sphere->combine(&write, &inner) : GEODET_OK;
}
