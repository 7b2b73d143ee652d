/* Analysis is out = F(in), then out += F(in - B(out)) for each iteration, where F is the weighted
 * adjoint and B is synthesis. Its gradient has the same form, with the gradient of F in place of F
 * and that of B in place of B; the mask moves from the start to the end.
 *
 * With two levels, the first terms of that sum have only the coarse level's coefficients. In the
 * gradient, the last terms do.
 *
 * A back end that iterates gives several terms of the sum for each F. */
#include "analysis.h"

#include "dispatch/operation.h"
#include "runtime/call.h"

/* Within such an F, what the coefficients cannot hold piles up with each term, and so does its
 * rounding error. A true residual in between removes that. */
enum { MOST_TERMS_AT_ONCE = 5 };

static int64_t terms_at_once(const analysis_job *job, const spi_sphere_table *sphere) {
    return backend_iterates(sphere, job->problem) ? MOST_TERMS_AT_ONCE : 1;
}

/* Offsets in the workspace, where the residual comes first. The back end's part is last, so that in
 * check mode a guard band follows it. */
typedef struct layout {
    geodet_dtype precision; /* of the steps */
    int64_t correction;
    int64_t wide_sum;
    int64_t wide_input;
    int64_t end;
} layout;

static int64_t reals_of(const analysis_job *job, const spi_sht_problem *level, bool of_input) {
    return job->batch * (of_input == job->gradient ? 2 * level->modes.count : level->pixels);
}

static layout lay_out(const analysis_job *job, const spi_sphere_table *sphere) {
    const bool iterates = job->iterations >= terms_at_once(job, sphere);
    layout at = {iterates && sphere->widens ? GEODET_FLOAT64 : job->problem->precision, 0, 0, 0, 0};
    const bool widened = at.precision != job->problem->precision;
    const int64_t unit = geodet_dtype_bytes(at.precision);
    const int64_t input = workspace_part(unit * reals_of(job, job->problem, true));
    const int64_t output = workspace_part(unit * reals_of(job, job->problem, false));
    at.correction = iterates || (job->mask_count && !job->gradient) ? input : 0;
    at.wide_sum = at.correction + (iterates ? output : 0);
    at.wide_input = at.wide_sum + (widened ? output : 0);
    at.end = at.wide_input + (widened && job->coarse && job->gradient ? input : 0);
    return at;
}

int64_t analysis_workspace_bytes(const analysis_job *job, const spi_sphere_table *sphere) {
    analysis_job other = *job;
    other.gradient = !job->gradient;
    const int64_t own = lay_out(job, sphere).end;
    const int64_t others = lay_out(&other, sphere).end;
    return own > others ? own : others;
}

typedef struct iteration {
    const analysis_job *job;
    const transformer *with;
    const spi_sphere_table *sphere;
    geodet_dtype precision;
    spi_combination read; /* of the input, masked and widened, into the residual */
    void *residual;
    progress_step step;
    spi_call call;
    int64_t terms_at_once;
} iteration;

static geodet_status run_pass(iteration *run, sphere_level level, bool synthesis,
                              spi_transform pass) {
    pass.batch = run->job->batch;
    pass.precision = run->precision;
    const geodet_status status = transformer_run(run->with, level, synthesis, pass, &run->call);
    run->step.index++;
    return status;
}

/* F, with as many as it can of the terms that are left. */
static geodet_status estimate(iteration *run, sphere_level level, int64_t further_terms,
                              const void *from, void *to) {
    const bool gradient = run->job->gradient;
    const int64_t inner =
        further_terms < run->terms_at_once ? further_terms : run->terms_at_once - 1;
    return run_pass(
        run, level, gradient,
        (spi_transform){.input = from,
                        .output = to,
                        .weighted = true,
                        .order_factor = gradient ? 0.5 : 1,
                        .nyquist_factor = 1,
                        .iterations = (int32_t)inner,
                        .coarse_iterations = inner ? (int32_t)run->job->coarse_iterations : 0});
}

/* B, into the residual. */
static geodet_status model(iteration *run, sphere_level level, const void *sum) {
    const bool gradient = run->job->gradient;
    return run_pass(run, level, !gradient,
                    (spi_transform){.input = sum,
                                    .output = run->residual,
                                    .order_factor = gradient ? 2 : 1,
                                    .nyquist_factor = 0.5});
}

/* These two give no progress, which only the transforms count. */

static geodet_status combine(const iteration *run, spi_combination terms) {
    spi_call quiet = run->call;
    quiet.progress = NULL;
    return run->sphere->combine(&terms, &quiet);
}

/* sum += factor * sets, which are cut or padded to the other level. */
static geodet_status add_across_levels(const iteration *run, sphere_level to, double factor,
                                       const void *sets, void *sum) {
    const analysis_job *job = run->job;
    const spi_filter terms = {.from = (to == COARSE_LEVEL ? job->problem : job->coarse)->modes,
                              .to = (to == COARSE_LEVEL ? job->coarse : job->problem)->modes,
                              .batch = job->batch,
                              .spacing = 1,
                              .precision = run->precision,
                              .input = sets,
                              .scale = factor,
                              .order_factor = 1,
                              .addend = sum,
                              .output = sum};
    spi_call quiet = run->call;
    quiet.progress = NULL;
    return run->sphere->filter(&terms, &quiet);
}

static geodet_status find_residual(iteration *run, sphere_level level, const void *sum) {
    SPI_TRY(model(run, level, sum));
    spi_combination difference = run->read;
    difference.y = run->residual;
    difference.y_factor = -1;
    return combine(run, difference);
}

/* sum += factor * F(residual). */
static geodet_status correct(iteration *run, sphere_level level, int64_t further_terms,
                             double factor, void *correction, void *sum) {
    const analysis_job *job = run->job;
    SPI_TRY(estimate(run, level, further_terms, run->residual, correction));
    return combine(
        run, (spi_combination){.count = reals_of(job, level ? job->coarse : job->problem, false),
                               .x = sum,
                               .keep_count = 1,
                               .y = correction,
                               .y_factor = factor,
                               .output = sum,
                               .x_precision = run->precision,
                               .precision = run->precision});
}

static geodet_status iterate(iteration *run, sphere_level level, int64_t count, void *correction,
                             void *sum) {
    for (int64_t left = count; left > 0; left -= run->terms_at_once) {
        SPI_TRY(find_residual(run, level, sum));
        SPI_TRY(correct(run, level, left - 1, 1, correction, sum));
    }
    return GEODET_OK;
}

/* The coarse level's sum is where the full level's corrections will be, and the other way round. */
static geodet_status start_from_coarse(iteration *run, const void *map, void *coarse, void *full) {
    SPI_TRY(estimate(run, COARSE_LEVEL, 0, map, coarse));
    SPI_TRY(iterate(run, COARSE_LEVEL, run->job->coarse_iterations, full, coarse));
    SPI_TRY(find_residual(run, COARSE_LEVEL, coarse));
    SPI_TRY(estimate(run, FULL_LEVEL, 0, run->residual, full));
    return add_across_levels(run, FULL_LEVEL, 1, coarse, full);
}

/* Here the residual has the opposite sign, so that cutting the input needs no room of its own. */
static geodet_status end_on_coarse(iteration *run, const void *sets, void *correction, void *sum) {
    for (int64_t done = 0; done <= run->job->coarse_iterations; done++) {
        SPI_TRY(model(run, COARSE_LEVEL, sum));
        SPI_TRY(add_across_levels(run, COARSE_LEVEL, -1, sets, run->residual));
        SPI_TRY(correct(run, COARSE_LEVEL, 0, -1, correction, sum));
    }
    return GEODET_OK;
}

/* A copy that keeps only what the mask does, if there is one. */
static spi_combination masked_copy(const analysis_job *job, bool of_input, const uint8_t *mask) {
    const bool masks = mask && of_input != job->gradient;
    return (spi_combination){.count = reals_of(job, job->problem, of_input),
                             .keep = masks ? mask : NULL,
                             .keep_count = masks ? job->mask_count : 1};
}

geodet_status analysis_run(const analysis_job *job, const transformer *with, const void *input,
                           const uint8_t *mask, void *output, const spi_call *call) {
    const spi_sphere_table *sphere = sphere_of(with->engine);
    const geodet_dtype given = job->problem->precision;
    const layout at = lay_out(job, sphere);
    const bool widened = at.precision != given;
    char *const workspace = call->workspace;
    void *sum = widened ? workspace + at.wide_sum : output;
    iteration run = {.job = job,
                     .with = with,
                     .sphere = sphere,
                     .precision = at.precision,
                     .read = masked_copy(job, true, mask),
                     .residual = workspace,
                     .terms_at_once = terms_at_once(job, sphere)};
    const int64_t residuals = job->iterations / run.terms_at_once;
    void *correction = residuals > 0 ? workspace + at.correction : NULL;
    const bool composes_levels = job->coarse && run.terms_at_once == 1;
    const double coarse_passes = composes_levels ? 2 * (double)job->coarse_iterations + 2 : 0;
    run.call = call_step(call, 0, coarse_passes + 2 * (double)residuals + 1, &run.step);
    const int64_t own_bytes = analysis_workspace_bytes(job, sphere);
    if (own_bytes > 0)
        run.call.workspace = workspace + own_bytes;
    run.read.x = input;
    run.read.x_precision = given;
    run.read.output = run.residual;
    run.read.precision = at.precision;

    if (run.read.keep || widened) {
        spi_combination first_read = run.read;
        if (at.end > at.wide_input)
            first_read.output = workspace + at.wide_input;
        SPI_TRY(combine(&run, first_read));
        input = first_read.output;
    }
    SPI_TRY(composes_levels && !job->gradient
                ? start_from_coarse(&run, input, correction, sum)
                : estimate(&run, FULL_LEVEL, job->iterations, input, sum));
    SPI_TRY(iterate(&run, FULL_LEVEL, job->iterations - (run.terms_at_once - 1), correction, sum));
    if (composes_levels && job->gradient)
        SPI_TRY(end_on_coarse(&run, input, correction, sum));

    spi_combination write = masked_copy(job, false, mask);
    write.x = sum;
    write.x_precision = at.precision;
    write.output = output;
    write.precision = given;
    return write.keep || widened ? combine(&run, write) : GEODET_OK;
}
