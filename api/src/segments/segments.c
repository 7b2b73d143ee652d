/* Segment reductions, softmax and their gradients, as operations. */
#include "dispatch/indices.h"
#include "runtime/number_lists.h"
#include "runtime/sized.h"
#include "spi_segments.h"

/* The positions of the operands. The output is at 0, so that stands for none of the others. */
typedef struct segmenting {
    operation op;
    spi_segments job;
    spi_segment_step step;
    index_rule groups;
    int input;
    int gradient;
    int argument;
    shape by_row; /* of the values */
} segmenting;

static const geodet_segment_options default_options = {.reduction = GEODET_REDUCTION_SUM};

void geodet_segment_options_init(geodet_segment_options *options, size_t size) {
    sized_init(options, size, &default_options, sizeof default_options);
}

static const spi_segments_table *segments_of(const engine *on) {
    return on->plugin->backend->segments;
}

static geodet_status choose(const geodet_context *context, int32_t device, engine *on,
                            spi_error *error) {
    REQUIRE(context);
    SPI_TRY(context_choose(context, device, on, error));
    return engine_expect_family(on, segments_of(on), "segments", error);
}

static geodet_status run(const operation *op, const runner *on, void *const *data,
                         const spi_call *call) {
    const segmenting *it = op->arguments;
    SPI_TRY(indices_check_copy(op, &it->groups, data, call));
    spi_segments job = it->job;
    job.output = data[OUTPUT];
    job.groups = data[it->groups.which];
    job.input = it->input ? data[it->input] : NULL;
    job.gradient = it->gradient ? data[it->gradient] : NULL;
    job.argument = it->argument ? data[it->argument] : NULL;
    const spi_segments_table *table = segments_of(&on->engine);
    __typeof__(table->reduce) const by_step[] = {table->reduce, table->reduce_gradient,
                                                 table->softmax, table->softmax_gradient};
    return by_step[it->step](&job, call);
}

static geodet_status size_workspace(const operation *op, runner *on, spi_error *error) {
    (void)error;
    const segmenting *it = op->arguments;
    on->workspace_bytes = segments_of(&on->engine)->workspace_bytes(&it->job, it->step);
    return GEODET_OK;
}

/* No machine has a workspace near this, and below it a back end's sums cannot overflow. */
static geodet_status check_sizes(const spi_segments *job, spi_error *error) {
    if (job->segments < 0 || job->segments > INT32_MAX)
        return FAIL_ARGUMENT(error, "the number of segments is %" PRId64 ", expected 0 to 2^31 - 1",
                             job->segments);
    if ((double)(job->rows + job->segments + 1) * (double)job->columns > 0x1p56)
        return SPI_FAIL(error, GEODET_ERROR_MEMORY,
                        "%" PRId64 " rows and %" PRId64 " segments of %" PRId64
                        " columns are too large for any memory",
                        job->rows, job->segments, job->columns);
    return GEODET_OK;
}

static geodet_status start(segmenting *it, spi_segment_step step,
                           const geodet_segment_options *given, spi_error *error) {
    static const operation_methods methods = {.run = run, .prepare_reference = size_workspace};
    geodet_segment_options options = default_options;
    SPI_TRY(sized_read(&options, sizeof options, given, "options", error));
    if (step >= SPI_SEGMENT_SOFTMAX)
        options.reduction = GEODET_REDUCTION_SUM;
    if ((unsigned)options.reduction > GEODET_REDUCTION_PRODUCT)
        return FAIL_ARGUMENT(error, "reduction is %d, expected a geodet_reduction",
                             (int)options.reduction);
    if ((unsigned)options.allow_missing > 1)
        return FAIL_ARGUMENT(error, "allow_missing is %d, expected 0 or 1", options.allow_missing);
    *it = (segmenting){.op = {.methods = &methods,
                              .arguments = it,
                              .records_faults = true,
                              .items = 1,
                              .kind = GEODET_OPERATION_SEGMENTS},
                       .job = {.reduction = options.reduction,
                               .allow_missing = options.allow_missing,
                               .argument_dtype = GEODET_INT32},
                       .step = step};
    return GEODET_OK;
}

/* Adds the groups, and takes the dtype and the columns from operand `which`, which has the values'
 * shape. */
static geodet_status add_groups(segmenting *it, const geodet_array *groups, int which,
                                spi_error *error) {
    spi_segments *job = &it->job;
    it->groups.which = it->op.count;
    SPI_TRY(indices_add(&it->op, "groups", groups, &job->rows, error));
    const geodet_array *values = it->op.operands[which].array;
    const char *name = it->op.operands[which].name;
    if (it->step != SPI_SEGMENT_REDUCE)
        SPI_TRY(array_expect_real(values, name, error));
    if (!dtype_is_reducible(values->dtype))
        return FAIL_ARGUMENT(error, "%s has dtype %s, expected a real or integer dtype", name,
                             geodet_dtype_name(values->dtype));
    it->by_row = array_leading(groups, 0);
    job->columns = 1;
    for (int64_t axis = groups->ndim; axis < values->ndim; axis++) {
        it->by_row = shape_with(it->by_row, values->shape[axis]);
        job->columns *= values->shape[axis];
    }
    job->dtype = values->dtype;
    job->group_dtype = groups->dtype;
    it->op.device = values->device;
    const geodet_status status = array_expect_shape(values, name, &it->by_row, error);
    if (status != GEODET_OK)
        error_append(error, ": it starts with the shape of groups");
    return status;
}

/* Takes the number of segments from operand `which`, which has the result's shape. */
static geodet_status read_segments(segmenting *it, int which, spi_error *error) {
    const operand *result = &it->op.operands[which];
    it->job.segments = result->array->ndim > 0 ? result->array->shape[0] : 1;
    shape expected = {1, {it->job.segments}};
    const int64_t first_column = it->op.operands[it->groups.which].array->ndim;
    for (int64_t axis = first_column; axis < it->by_row.ndim; axis++)
        expected = shape_with(expected, it->by_row.length[axis]);
    SPI_TRY(array_expect_dtype(result->array, result->name, it->job.dtype, error));
    SPI_TRY(array_expect_shape(result->array, result->name, &expected, error));
    if (!it->argument)
        return GEODET_OK;
    if (!spi_is_extreme(it->job.reduction))
        return FAIL_ARGUMENT(error, "argument is given, expected null for a sum, mean or product");
    const geodet_array *argument = it->op.operands[it->argument].array;
    it->job.argument_dtype = argument->dtype;
    SPI_TRY(index_expect_dtype(argument, "argument", error));
    return array_expect_shape(argument, "argument", &expected, error);
}

static geodet_status add(segmenting *it, const char *name, const geodet_array *array, int *position,
                         spi_error *error) {
    *position = it->op.count;
    return operation_add(&it->op, name, array, error);
}

static geodet_status finish(segmenting *it, geodet_context *context, const geodet_call *call,
                            spi_error *error) {
    SPI_TRY(check_sizes(&it->job, error));
    it->groups =
        (index_rule){it->groups.which, it->job.segments, it->job.allow_missing, SPI_FAULT_GROUP};
    it->op.context = context;
    SPI_TRY(choose(context, it->op.device, &it->op.runner.engine, error));
    SPI_TRY(size_workspace(&it->op, &it->op.runner, error));
    return indices_check_and_run(&it->op, &it->groups, call, error);
}

static geodet_status describe_reduce(segmenting *it, const geodet_array *values,
                                     const geodet_array *groups, const geodet_array *result,
                                     const geodet_array *argument,
                                     const geodet_segment_options *options, spi_error *error) {
    SPI_TRY(start(it, SPI_SEGMENT_REDUCE, options, error));
    SPI_TRY(operation_add(&it->op, "result", result, error));
    if (argument)
        SPI_TRY(add(it, "argument", argument, &it->argument, error));
    it->op.more_outputs = argument ? 1 : 0;
    SPI_TRY(add(it, "values", values, &it->input, error));
    SPI_TRY(add_groups(it, groups, it->input, error));
    return read_segments(it, OUTPUT, error);
}

geodet_status geodet_segment_reduce(geodet_context *context, const geodet_array *values,
                                    const geodet_array *groups, const geodet_array *result,
                                    const geodet_array *argument,
                                    const geodet_segment_options *options,
                                    const geodet_call *call) {
    spi_error error;
    segmenting it;
    const geodet_status status =
        describe_reduce(&it, values, groups, result, argument, options, &error);
    return error_publish(__func__, status ? status : finish(&it, context, call, &error), &error);
}

static geodet_status describe_gradient(segmenting *it, const geodet_array *result_gradient,
                                       const geodet_array *groups, const geodet_array *argument,
                                       const geodet_array *values_gradient,
                                       const geodet_segment_options *options, spi_error *error) {
    SPI_TRY(start(it, SPI_SEGMENT_REDUCE_GRADIENT, options, error));
    if (it->job.reduction == GEODET_REDUCTION_PRODUCT)
        return SPI_FAIL(
            error, GEODET_ERROR_UNSUPPORTED,
            "the gradient of a product depends on the values, which this does not take");
    SPI_TRY(operation_add(&it->op, "values_gradient", values_gradient, error));
    SPI_TRY(add(it, "result_gradient", result_gradient, &it->gradient, error));
    if (argument || spi_is_extreme(it->job.reduction))
        SPI_TRY(add(it, "argument", argument, &it->argument, error));
    SPI_TRY(add_groups(it, groups, OUTPUT, error));
    return read_segments(it, it->gradient, error);
}

geodet_status
geodet_segment_reduce_gradient(geodet_context *context, const geodet_array *result_gradient,
                               const geodet_array *groups, const geodet_array *argument,
                               const geodet_array *values_gradient,
                               const geodet_segment_options *options, const geodet_call *call) {
    spi_error error;
    segmenting it;
    const geodet_status status =
        describe_gradient(&it, result_gradient, groups, argument, values_gradient, options, &error);
    return error_publish(__func__, status ? status : finish(&it, context, call, &error), &error);
}

/* Softmax, whose input is the values; or its gradient, whose input is its result. */
static geodet_status describe_softmax(segmenting *it, spi_segment_step step,
                                      const geodet_array *input, const geodet_array *gradient,
                                      const geodet_array *groups, int64_t segments,
                                      const geodet_array *output,
                                      const geodet_segment_options *options, spi_error *error) {
    const bool forward = step == SPI_SEGMENT_SOFTMAX;
    const char *output_name = forward ? "result" : "values_gradient";
    SPI_TRY(start(it, step, options, error));
    it->job.segments = segments;
    SPI_TRY(operation_add(&it->op, output_name, output, error));
    SPI_TRY(add(it, forward ? "values" : "result", input, &it->input, error));
    SPI_TRY(add_groups(it, groups, it->input, error));
    SPI_TRY(array_expect_dtype(output, output_name, it->job.dtype, error));
    SPI_TRY(array_expect_shape(output, output_name, &it->by_row, error));
    if (forward)
        return GEODET_OK;
    it->gradient = it->op.count;
    return operation_add_like(&it->op, "result_gradient", gradient, it->job.dtype, &it->by_row,
                              error);
}

geodet_status geodet_segment_softmax(geodet_context *context, const geodet_array *values,
                                     const geodet_array *groups, int64_t segments,
                                     const geodet_array *result,
                                     const geodet_segment_options *options,
                                     const geodet_call *call) {
    spi_error error;
    segmenting it;
    const geodet_status status = describe_softmax(&it, SPI_SEGMENT_SOFTMAX, values, NULL, groups,
                                                  segments, result, options, &error);
    return error_publish(__func__, status ? status : finish(&it, context, call, &error), &error);
}

geodet_status geodet_segment_softmax_gradient(geodet_context *context, const geodet_array *result,
                                              const geodet_array *result_gradient,
                                              const geodet_array *groups, int64_t segments,
                                              const geodet_array *values_gradient,
                                              const geodet_segment_options *options,
                                              const geodet_call *call) {
    spi_error error;
    segmenting it;
    const geodet_status status =
        describe_softmax(&it, SPI_SEGMENT_SOFTMAX_GRADIENT, result, result_gradient, groups,
                         segments, values_gradient, options, &error);
    return error_publish(__func__, status ? status : finish(&it, context, call, &error), &error);
}

static geodet_status largest_workspace(const geodet_context *context, int32_t device,
                                       spi_segments job, int64_t *bytes, spi_error *error) {
    REQUIRE(bytes);
    if (!dtype_is_reducible(job.dtype))
        return FAIL_ARGUMENT(error, "dtype is %s, expected a real or integer dtype",
                             geodet_dtype_name(job.dtype));
    if (job.rows < 0 || job.rows > INT32_MAX || job.columns < 0)
        return FAIL_ARGUMENT(error,
                             "rows and columns are %" PRId64 " and %" PRId64
                             ", expected 0 to 2^31 - 1, and 0 or more",
                             job.rows, job.columns);
    SPI_TRY(check_sizes(&job, error));
    engine on;
    SPI_TRY(choose(context, device, &on, error));
    const bool integer = job.dtype == GEODET_INT32 || job.dtype == GEODET_INT64;
    const int steps = on.device != device ? 0 : integer ? 1 : SPI_SEGMENT_STEPS;
    int64_t most = 0;
    for (int step = 0; step < steps; step++) {
        for (int reduction = 0; reduction <= GEODET_REDUCTION_PRODUCT; reduction++) {
            job.reduction = (geodet_reduction)reduction;
            const int64_t needed = segments_of(&on)->workspace_bytes(&job, (spi_segment_step)step);
            most = needed > most ? needed : most;
        }
    }
    *bytes = workspace_with_slack(most);
    return GEODET_OK;
}

geodet_status geodet_segment_workspace_bytes(geodet_context *context, int32_t device,
                                             geodet_dtype dtype, int64_t rows, int64_t columns,
                                             int64_t segments, int64_t *bytes) {
    spi_error error;
    const spi_segments sizes = {
        .rows = rows, .columns = columns, .segments = segments, .dtype = dtype};
    return error_publish(__func__, largest_workspace(context, device, sizes, bytes, &error),
                         &error);
}
