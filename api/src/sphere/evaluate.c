/* Evaluation at any directions, its adjoint and their gradients, as operations. */
#include "dispatch/run.h"
#include "evaluation.h"
#include "modes.h"
#include "runtime/sized.h"
#include "unseen.h"

#include <math.h>

enum { SOURCE = FIRST_INPUT, ANGLES };

static const geodet_evaluation_options default_options = {0};

void geodet_evaluation_options_init(geodet_evaluation_options *options, size_t size) {
    sized_init(options, size, &default_options, sizeof default_options);
}

static geodet_status measure_workspace(const evaluation *job, runner *on, spi_error *error) {
    const transformer with = {job->plan->coarse, &on->engine, on->plan, NULL};
    return evaluation_workspace_bytes(job, &with, &on->workspace_bytes, error);
}

static geodet_status prepare_reference(const operation *op, runner *reference, spi_error *error) {
    const evaluation *job = op->arguments;
    SPI_TRY(plan_on_reference(job->plan->coarse, &reference->engine, &reference->plan, error));
    return measure_workspace(job, reference, error);
}

static geodet_status run(const operation *op, const runner *on, void *const *data,
                         const spi_call *call) {
    const evaluation *job = op->arguments;
    const transformer with = {job->plan->coarse, &on->engine, on->plan, NULL};
    return evaluation_run(job, &with, data[SOURCE], data[ANGLES], data[OUTPUT], call);
}

static long double values_square(const evaluation *job, const void *values, int64_t item) {
    const int64_t count = job->directions * plan_components(job->plan->coarse);
    long double square = 0;
    for (int64_t i = item * count; i < (item + 1) * count; i++) {
        const double value = real_at(values, job->plan->coarse->problem.precision, i);
        square += isfinite(value) ? (long double)value * value : 0;
    }
    return square;
}

/* As for a grid with so many pixels. Each derivative can multiply a harmonic by its degree. */
static long double norm_floor(const operation *op, void *const *data, int64_t item) {
    const evaluation *job = op->arguments;
    const long double square = job->gives_values
                                   ? plan_field_square(job->plan->coarse, data[SOURCE], item)
                                   : values_square(job, data[SOURCE], item);
    return sqrtl(square * job->directions / (4 * M_PIl)) *
           powl(op->extent + 1, job->derivatives.by_colatitude + job->derivatives.by_longitude);
}

static const operation_methods methods = {run, prepare_reference, norm_floor, NULL};

static geodet_status read_options(const geodet_evaluation_options *given,
                                  geodet_evaluation_options *options, spi_error *error) {
    *options = default_options;
    SPI_TRY(sized_read(options, sizeof *options, given, "options", error));
    if ((uint32_t)options->by_colatitude > MOST_DERIVATIVES ||
        (uint32_t)options->by_longitude > MOST_DERIVATIVES)
        return FAIL_ARGUMENT(error, "there are %d and %d derivatives, expected 0 to %d of each",
                             options->by_colatitude, options->by_longitude, MOST_DERIVATIVES);
    return GEODET_OK;
}

/* Sets the job's sizes. */
static geodet_status check_arrays(evaluation *job, const geodet_array *coefficients,
                                  const geodet_array *angles, const geodet_array *values,
                                  spi_error *error) {
    const spi_sht_problem *problem = &job->plan->coarse->problem;
    SPI_TRY(dtype_expect_precision(angles->dtype, "angles", error));
    job->angle_dtype = angles->dtype;
    job->directions = angles->ndim > 1 ? angles->shape[0] : 1;
    SPI_TRY(array_expect_shape(angles, "angles", &(shape){2, {job->directions, 2}}, error));
    const shape batch = array_leading(values, 1);
    const shape rows = shape_with(batch, job->directions);
    const shape sets = modes_shape(&problem->modes, batch);
    SPI_TRY(array_expect(values, "values", problem->precision, &rows, error));
    SPI_TRY(array_expect(coefficients, "coefficients", dtype_complex(problem->precision), &sets,
                         error));
    if (problem->spin && (batch.ndim == 0 || batch.length[batch.ndim - 1] != 2))
        return FAIL_ARGUMENT(error, "with spin %d, values needs shape [..., 2, %" PRId64 "]",
                             problem->spin, job->directions);
    job->batch = shape_count(&batch);
    return GEODET_OK;
}

static geodet_status execute(geodet_operation kind, bool gradient, const geodet_evaluator *plan,
                             const geodet_array *input, const geodet_array *angles,
                             const geodet_array *output, const geodet_evaluation_options *options,
                             const geodet_call *call, spi_error *error) {
    REQUIRE(plan);
    if (kind != GEODET_OPERATION_SYNTHESIS && kind != GEODET_OPERATION_ADJOINT)
        return FAIL_ARGUMENT(error, "operation is %d, expected synthesis or the adjoint",
                             (int)kind);
    const bool to_values = (kind == GEODET_OPERATION_SYNTHESIS) != gradient;
    /* A stored m above 0 also stands for -m, so evaluation counts it twice. */
    evaluation job = {.plan = plan,
                      .gives_values = to_values,
                      .order_factor = !gradient   ? 1
                                      : to_values ? 0.5
                                                  : 2};
    SPI_TRY(read_options(options, &job.derivatives, error));
    const geodet_sht *coarse = plan->coarse;
    operation op = {.methods = &methods,
                    .arguments = &job,
                    .context = coarse->context,
                    .runner = {.engine = coarse->engine, .plan = &coarse->backend_plans},
                    .device = coarse->device,
                    .kind = kind,
                    .extent = coarse->problem.modes.lmax,
                    .tolerance = plan->tolerance};
    SPI_TRY(operation_add(&op, to_values ? "values" : "coefficients", output, error));
    SPI_TRY(operation_add(&op, to_values ? "coefficients" : "values", input, error));
    SPI_TRY(operation_add(&op, "angles", angles, error));
    SPI_TRY(
        check_arrays(&job, to_values ? input : output, angles, to_values ? output : input, error));
    op.items = job.batch / plan_components(coarse);
    if (!to_values && !gradient && input->device == GEODET_HOST)
        SPI_TRY(unseen_refuse(input, NULL, "leave those directions out", error));
    SPI_TRY(measure_workspace(&job, &op.runner, error));
    return operation_run(&op, call, error);
}

geodet_status geodet_evaluate(const geodet_evaluator *plan, const geodet_array *coefficients,
                              const geodet_array *angles, const geodet_array *values,
                              const geodet_evaluation_options *options, const geodet_call *call) {
    RETURN_PUBLISHED(execute, GEODET_OPERATION_SYNTHESIS, false, plan, coefficients, angles, values,
                     options, call);
}

geodet_status geodet_evaluate_adjoint(const geodet_evaluator *plan, const geodet_array *values,
                                      const geodet_array *angles, const geodet_array *coefficients,
                                      const geodet_evaluation_options *options,
                                      const geodet_call *call) {
    RETURN_PUBLISHED(execute, GEODET_OPERATION_ADJOINT, false, plan, values, angles, coefficients,
                     options, call);
}

geodet_status geodet_evaluate_gradient(const geodet_evaluator *plan, geodet_operation kind,
                                       const geodet_array *output_gradient,
                                       const geodet_array *angles,
                                       const geodet_array *input_gradient,
                                       const geodet_evaluation_options *options,
                                       const geodet_call *call) {
    RETURN_PUBLISHED(execute, kind, true, plan, output_gradient, angles, input_gradient, options,
                     call);
}

static geodet_status size_workspace(const geodet_evaluator *plan, int64_t batch, int64_t directions,
                                    int64_t *bytes, spi_error *error) {
    REQUIRE(plan);
    REQUIRE(bytes);
    if (batch < 0 || batch == INT64_MAX || directions < 0)
        return FAIL_ARGUMENT(error,
                             "batch is %" PRId64 " and directions %" PRId64 ", expected 0 or more",
                             batch, directions);
    const geodet_sht *coarse = plan->coarse;
    const evaluation job = {
        .plan = plan, .batch = batch + batch % plan_components(coarse), .directions = directions};
    runner own = {.engine = coarse->engine, .plan = &coarse->backend_plans};
    SPI_TRY(measure_workspace(&job, &own, error));
    *bytes = own.engine.device == coarse->device ? workspace_with_slack(own.workspace_bytes) : 0;
    return GEODET_OK;
}

geodet_status geodet_evaluator_workspace_bytes(const geodet_evaluator *plan, int64_t batch,
                                               int64_t directions, int64_t *bytes) {
    RETURN_PUBLISHED(size_workspace, plan, batch, directions, bytes);
}
