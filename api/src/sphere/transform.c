/* Synthesis, its adjoint, analysis and their gradients, as operations. */
#include "analysis.h"
#include "comm/comm.h"
#include "dispatch/run.h"
#include "exact_analysis.h"
#include "modes.h"
#include "plan.h"
#include "runtime/sized.h"
#include "spread.h"
#include "unseen.h"

#include <math.h>
#include <stdlib.h>

enum { SOURCE = FIRST_INPUT, MASK };

/* What a spread transform learns as it goes. */
typedef struct collective {
    void *stream;
    bool offered; /* its terms to the other ranks */
    bool agreed;
    bool waits;
    long double *squares; /* of each whole input, once a check has summed them over the ranks */
} collective;

/* Synthesis and the adjoint leave `job` without iterations or a mask. */
typedef struct transform {
    const geodet_sht *plan;
    analysis_job job;
    collective *ranks;
} transform;

static const geodet_analysis_options default_options = {.iterations = -1};

void geodet_analysis_options_init(geodet_analysis_options *options, size_t size) {
    sized_init(options, size, &default_options, sizeof default_options);
}

static geodet_status read_options(const geodet_sht *plan, const geodet_analysis_options *given,
                                  analysis_job *job, const geodet_array **mask, spi_error *error) {
    geodet_analysis_options options = default_options;
    SPI_TRY(sized_read(&options, sizeof options, given, "options", error));
    *mask = options.mask;
    if (options.iterations < -1)
        return FAIL_ARGUMENT(error,
                             "iterations is %" PRId64 ", expected 0 or more, or -1 for the default",
                             options.iterations);
    const int64_t nside = plan->grid.nside;
    if (options.iterations >= 0) {
        job->iterations = options.iterations;
    } else if (plan->problem.coarse) {
        job->iterations = 1;
        job->coarse = plan->problem.coarse;
        /* The worst field, a point source at a pole, then comes back within 1e-5. */
        job->coarse_iterations = nside > 2 ? 4 : 5;
    } else {
        job->iterations = plan->problem.iterates ? 3 : 0;
        job->resamples = exact_analysis_applies(plan);
    }
    job->diverges =
        options.iterations < 0 && job->iterations && job->problem->modes.lmax > 4 * nside;
    return GEODET_OK;
}

static geodet_status measure_workspace(const geodet_sht *plan, const analysis_job *job, runner *on,
                                       void *stream, spi_error *error) {
    const transformer with = {plan, &on->engine, on->plan, NULL};
    on->workspace_bytes = 0;
    if (job->batch > 0 && job->resamples)
        return exact_analysis_prepare(job, &with, stream, &on->workspace_bytes, error);
    if (job->batch > 0)
        on->workspace_bytes = analysis_workspace_bytes(job, sphere_of(&on->engine)) +
                              transformer_workspace_bytes(&with, job->batch, job->iterations > 0);
    return GEODET_OK;
}

static bool gives_maps(geodet_operation kind, bool gradient) {
    return (kind == GEODET_OPERATION_SYNTHESIS) != gradient;
}

static geodet_status prepare_reference(const operation *op, runner *reference, spi_error *error) {
    const transform *request = op->arguments;
    SPI_TRY(plan_on_reference(request->plan, &reference->engine, &reference->plan, error));
    return measure_workspace(request->plan, &request->job, reference, NULL, error);
}

/* What a mask hides stays out, or one UNSEEN pixel would excuse any error. */
static long double map_square(const analysis_job *job, void *const *data, int64_t item) {
    const int64_t pixels = job->problem->pixels;
    const uint8_t *keep =
        job->mask_count ? (const uint8_t *)data[MASK] + item * pixels % job->mask_count : NULL;
    long double sum = 0;
    for (int64_t p = 0; p < pixels; p++) {
        const double value = real_at(data[SOURCE], job->problem->precision, item * pixels + p);
        if ((!keep || keep[p]) && isfinite(value))
            sum += (long double)value * value;
    }
    return sum;
}

/* An item is a field, since Q and U mix into both E and B. */
static long double input_square(const operation *op, void *const *data, int64_t item) {
    const transform *request = op->arguments;
    if (gives_maps(op->kind, request->job.gradient))
        return plan_field_square(request->plan, data[SOURCE], item);
    const int64_t components = plan_components(request->plan);
    long double square = 0;
    for (int64_t part = item * components; part < (item + 1) * components; part++)
        square += map_square(&request->job, data, part);
    return square;
}

/* The harmonics are orthonormal, so synthesis and its adjoint have a norm of about
 * sqrt(pixels / 4 pi), and analysis has the inverse. */
static long double norm_floor(const operation *op, void *const *data, int64_t item) {
    const transform *request = op->arguments;
    const long double square =
        request->ranks->squares ? request->ranks->squares[item] : input_square(op, data, item);
    const long double gain = request->job.problem->whole_pixels / (4 * M_PIl);
    return sqrtl(op->kind == GEODET_OPERATION_ANALYSIS ? square / gain : square * gain);
}

/* A share's rounding errors come from every rank's input. */
static geodet_status sum_input_squares(const operation *op, void *const *data, spi_error *error) {
    const transform *request = op->arguments;
    long double *squares = request->ranks->squares = calloc((size_t)op->items, sizeof *squares);
    if (!squares)
        return SPI_FAIL(error, GEODET_ERROR_MEMORY, "the host has no memory for the norms");
    for (int64_t item = 0; item < op->items; item++)
        squares[item] = input_square(op, data, item);
    return spread_sum(request->plan->comm, squares, op->items, error);
}

static geodet_status run(const operation *op, const runner *on, void *const *data,
                         const spi_call *call) {
    const transform *request = op->arguments;
    const analysis_job *job = &request->job;

    const spread_link link =
        spread_link_for(request->plan->comm, &on->engine, request->ranks->waits);
    const transformer with = {request->plan, &on->engine, on->plan, &link.exchanger};
    const bool is_checking = on != &op->runner;
    if (request->plan->comm && is_checking)
        SPI_TRY(sum_input_squares(op, data, call->error));
    if (op->kind == GEODET_OPERATION_ANALYSIS)
        return (job->resamples ? exact_analysis_run : analysis_run)(
            job, &with, data[SOURCE], job->mask_count ? data[MASK] : NULL, data[OUTPUT], call);
    /* A stored m above 0 also stands for -m, so synthesis counts it twice. */
    const bool synthesis = gives_maps(op->kind, job->gradient);
    const double order_factor = !job->gradient ? 1 : synthesis ? 0.5 : 2;
    const spi_transform single = {.batch = job->batch,
                                  .precision = job->problem->precision,
                                  .input = data[SOURCE],
                                  .output = data[OUTPUT],
                                  .order_factor = order_factor,
                                  .nyquist_factor = 0.5};
    return transformer_run(&with, FULL_LEVEL, synthesis, single, call);
}

static geodet_status agree(const operation *op, geodet_status own, bool checked, bool waits,
                           spi_error *error) {
    const transform *request = op->arguments;
    const geodet_status status = spread_agree_on_call(request->plan, op->kind, &request->job,
                                                      checked, request->ranks->stream, own, error);
    request->ranks->offered = true;
    request->ranks->agreed = status == GEODET_OK;
    request->ranks->waits = waits;
    if (status == GEODET_OK && op->items > 0)
        comm_count_call(op->comm);
    return status;
}

static const operation_methods alone = {run, prepare_reference, norm_floor, NULL};
static const operation_methods spread = {run, prepare_reference, norm_floor, agree};

static geodet_status add_mask(operation *op, const geodet_array *mask, const shape *maps,
                              analysis_job *job, spi_error *error) {
    SPI_TRY(operation_add(op, "mask", mask, error));
    SPI_TRY(array_expect_dtype(mask, "mask", GEODET_BOOL, error));
    const shape one_map = {1, {job->problem->pixels}};
    SPI_TRY(array_expect_shape(mask, "mask", mask->ndim > 1 ? maps : &one_map, error));
    job->mask_count = op->operands[MASK].bytes;
    return GEODET_OK;
}

/* The harmonic with l = spin and m = 0 has one sign, so no UNSEEN pixels can cancel in it. */
static bool may_hold_unseen(const transform *request, const geodet_array *sets) {
    const spi_sht_problem *problem = request->job.problem;
    const spi_modes *modes = &problem->modes;
    const int64_t at =
        (int64_t)problem->spin * (modes->layout == GEODET_LAYOUT_DENSE ? modes->orders : 1);
    for (int64_t set = 0; set < request->job.batch && problem->spin <= modes->lmax; set++)
        if (unseen_may_be_in(
                real_at(sets->data, problem->precision, 2 * (set * modes->count + at))))
            return true;
    return false;
}

static geodet_status run_unless_unseen(const operation *op, const geodet_array *mask,
                                       const geodet_call *call, spi_error *error) {
    static const char remedy[] = "leave them out with the mask of an analysis";
    const transform *request = op->arguments;
    const geodet_array *maps = op->operands[SOURCE].array;
    const geodet_array *sets = op->operands[OUTPUT].array;
    /* Ranks must refuse before they agree, and a high spin's harmonics vanish near the poles. */
    const bool looks_first = op->comm || request->job.problem->spin > 2;
    if (looks_first)
        SPI_TRY(unseen_refuse(maps, mask, remedy, error));
    SPI_TRY(operation_run(op, call, error));
    if (looks_first || !may_hold_unseen(request, sets))
        return GEODET_OK;
    const geodet_status status = unseen_refuse(maps, mask, remedy, error);
    if (status != GEODET_OK)
        unseen_spoil(sets);
    return status;
}

static geodet_status check_and_run(geodet_operation kind, bool gradient, collective *ranks,
                                   const geodet_sht *plan, const geodet_array *input,
                                   const geodet_array *output, const geodet_analysis_options *given,
                                   const geodet_call *call, spi_error *error) {
    const spi_sht_problem *problem = &plan->problem;
    transform request = {plan, {.problem = problem, .gradient = gradient}, ranks};
    const geodet_array *mask = NULL;
    if (kind == GEODET_OPERATION_ANALYSIS)
        SPI_TRY(read_options(plan, given, &request.job, &mask, error));
    else if (kind != GEODET_OPERATION_SYNTHESIS && kind != GEODET_OPERATION_ADJOINT)
        return FAIL_ARGUMENT(error, "operation is %d, expected synthesis, the adjoint or analysis",
                             (int)kind);
    else if (given)
        return FAIL_ARGUMENT(error, "options were given, expected null: only analysis has them");
    if (request.job.diverges)
        return FAIL_ARGUMENT(error,
                             "lmax is %" PRId64 ", but above 4 nside, which is %" PRId64
                             ", the default analysis diverges; lower lmax, or give the iterations",
                             problem->modes.lmax, 4 * plan->grid.nside);
    operation op = {.methods = plan->comm ? &spread : &alone,
                    .arguments = &request,
                    .context = plan->context,
                    .comm = plan->comm,
                    .runner = {.engine = plan->engine, .plan = &plan->backend_plans},
                    .device = plan->device,
                    .kind = kind,
                    .extent = problem->modes.lmax};
    const bool to_maps = gives_maps(kind, gradient);
    const geodet_array *map = to_maps ? output : input;
    const geodet_array *coefficients = to_maps ? input : output;
    SPI_TRY(operation_add(&op, to_maps ? "map" : "coefficients", output, error));
    SPI_TRY(operation_add(&op, to_maps ? "coefficients" : "map", input, error));

    const shape batch = array_leading(map, 1);
    const shape maps = shape_with(batch, problem->pixels);
    const shape sets = modes_shape(&problem->modes, batch);
    SPI_TRY(array_expect_dtype(map, "map", problem->precision, error));
    SPI_TRY(array_expect_shape(map, "map", &maps, error));
    SPI_TRY(
        array_expect_dtype(coefficients, "coefficients", dtype_complex(problem->precision), error));
    SPI_TRY(array_expect_shape(coefficients, "coefficients", &sets, error));
    if (mask)
        SPI_TRY(add_mask(&op, mask, &maps, &request.job, error));

    if (problem->spin && (batch.ndim == 0 || batch.length[batch.ndim - 1] != 2))
        return FAIL_ARGUMENT(error, "with spin %d, map needs shape [..., 2, %" PRId64 "]",
                             problem->spin, problem->pixels);
    request.job.batch = shape_count(&batch);
    op.items = request.job.batch / plan_components(plan);
    SPI_TRY(plan_expect_room(plan, request.job.batch, error));
    SPI_TRY(measure_workspace(plan, &request.job, &op.runner, ranks->stream, error));
    const bool reads_host_maps = !to_maps && !gradient && map->device == GEODET_HOST &&
                                 output->device == GEODET_HOST &&
                                 (!mask || mask->device == GEODET_HOST);
    return reads_host_maps ? run_unless_unseen(&op, mask, call, error)
                           : operation_run(&op, call, error);
}

static geodet_status execute(geodet_operation kind, bool gradient, const geodet_sht *plan,
                             const geodet_array *input, const geodet_array *output,
                             const geodet_analysis_options *options, const geodet_call *call,
                             spi_error *error) {
    REQUIRE(plan);
    const bool has_stream = call && call->size >= offsetof(geodet_call, workspace);
    collective ranks = {.stream = has_stream ? call->stream : NULL};
    const geodet_status status =
        check_and_run(kind, gradient, &ranks, plan, input, output, options, call, error);
    free(ranks.squares);
    if (!plan->comm || status == GEODET_OK)
        return status;
    if (!ranks.offered)
        return spread_agree_on_call(plan, kind, &(analysis_job){0}, false, ranks.stream, status,
                                    error);
    /* After a mismatch or a refused capture, no other rank is left waiting. */
    if (ranks.agreed && status != GEODET_ERROR_MISMATCH && status != GEODET_ERROR_CAPTURE)
        geodet_comm_abort(plan->comm);
    return status;
}

geodet_status geodet_sht_synthesis(const geodet_sht *plan, const geodet_array *coefficients,
                                   const geodet_array *map, const geodet_call *call) {
    spi_error error;
    const geodet_status status =
        execute(GEODET_OPERATION_SYNTHESIS, false, plan, coefficients, map, NULL, call, &error);
    return error_publish(__func__, status, &error);
}

geodet_status geodet_sht_adjoint(const geodet_sht *plan, const geodet_array *map,
                                 const geodet_array *coefficients, const geodet_call *call) {
    spi_error error;
    const geodet_status status =
        execute(GEODET_OPERATION_ADJOINT, false, plan, map, coefficients, NULL, call, &error);
    return error_publish(__func__, status, &error);
}

geodet_status geodet_sht_analysis(const geodet_sht *plan, const geodet_array *map,
                                  const geodet_array *coefficients,
                                  const geodet_analysis_options *options, const geodet_call *call) {
    spi_error error;
    const geodet_status status =
        execute(GEODET_OPERATION_ANALYSIS, false, plan, map, coefficients, options, call, &error);
    return error_publish(__func__, status, &error);
}

geodet_status geodet_sht_gradient(const geodet_sht *plan, geodet_operation kind,
                                  const geodet_array *output_gradient,
                                  const geodet_array *input_gradient,
                                  const geodet_analysis_options *options, const geodet_call *call) {
    spi_error error;
    const geodet_status status =
        execute(kind, true, plan, output_gradient, input_gradient, options, call, &error);
    return error_publish(__func__, status, &error);
}

static geodet_status size_workspace(const geodet_sht *plan, int64_t batch,
                                    const geodet_analysis_options *given, int64_t *bytes,
                                    spi_error *error) {
    REQUIRE(plan);
    REQUIRE(bytes);
    if (batch < 0)
        return FAIL_ARGUMENT(error, "batch is %" PRId64 ", expected 0 or more", batch);
    analysis_job job = {.problem = &plan->problem};
    const geodet_array *mask = NULL;
    SPI_TRY(read_options(plan, given, &job, &mask, error));
    SPI_TRY(plan_expect_room(plan, batch, error));
    job.batch = batch + batch % plan_components(plan);
    job.mask_count = mask ? plan->problem.pixels : 0;
    runner own = {.engine = plan->engine, .plan = &plan->backend_plans};
    SPI_TRY(measure_workspace(plan, &job, &own, NULL, error));
    *bytes = plan->engine.device == plan->device ? workspace_with_slack(own.workspace_bytes) : 0;
    return GEODET_OK;
}

geodet_status geodet_sht_workspace_bytes(const geodet_sht *plan, int64_t batch,
                                         const geodet_analysis_options *analysis, int64_t *bytes) {
    RETURN_PUBLISHED(size_workspace, plan, batch, analysis, bytes);
}
