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
    shape by_row;     /* of the values */
    int64_t row_axes; /* how many of those axes come before the columns' */
} segmenting;

enum { LAST_REDUCTION = GEODET_REDUCTION_PRODUCT };

static const geodet_segment_options default_options = {.reduction = GEODET_REDUCTION_SUM};

void geodet_segment_options_init(geodet_segment_options *options, size_t size) {
    sized_init(options, size, &default_options, sizeof default_options);
}

static geodet_status run(const operation *op, const runner *on, void *const *data,
                         const spi_call *call) {
    const segmenting *request = op->arguments;
    SPI_TRY(indices_check_copy(op, &request->groups, data, call));
    spi_segments job = request->job;
    job.output = data[OUTPUT];
    job.groups = data[request->groups.which];
    job.input = request->input ? data[request->input] : NULL;
    job.gradient = request->gradient ? data[request->gradient] : NULL;
    job.argument = request->argument ? data[request->argument] : NULL;
    const spi_segments_table *table = segments_of(&on->engine);
    __typeof__(table->reduce) const by_step[] = {table->reduce, table->reduce_gradient,
                                                 table->softmax, table->softmax_gradient};
    return by_step[request->step](&job, call);
}

static geodet_status size_workspace(const operation *op, runner *on, spi_error *error) {
    (void)error;
    const segmenting *request = op->arguments;
    on->workspace_bytes = segments_of(&on->engine)->workspace_bytes(&request->job, request->step);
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

static geodet_status start(segmenting *request, spi_segment_step step,
                           const geodet_segment_options *given, spi_error *error) {
    static const operation_methods methods = {.run = run, .prepare_reference = size_workspace};
    geodet_segment_options options = default_options;
    SPI_TRY(sized_read(&options, sizeof options, given, "options", error));
    if (step >= SPI_SEGMENT_SOFTMAX)
        options.reduction = GEODET_REDUCTION_SUM;
    if ((unsigned)options.reduction > LAST_REDUCTION)
        return FAIL_ARGUMENT(error, "reduction is %d, expected a geodet_reduction",
                             (int)options.reduction);
    if ((unsigned)options.allow_missing > 1)
        return FAIL_ARGUMENT(error, "allow_missing is %d, expected 0 or 1", options.allow_missing);
    if ((unsigned)options.by_offsets > 1)
        return FAIL_ARGUMENT(error, "by_offsets is %d, expected 0 or 1", options.by_offsets);
    if (options.reserved != 0)
        return FAIL_ARGUMENT(error, "reserved is %d, expected 0", options.reserved);
    *request = (segmenting){.op = {.methods = &methods,
                                   .arguments = request,
                                   .records_faults = true,
                                   .items = 1,
                                   .kind = GEODET_OPERATION_SEGMENTS},
                            .job = {.reduction = options.reduction,
                                    .allow_missing = options.allow_missing,
                                    .by_offsets = options.by_offsets,
                                    .argument_dtype = GEODET_INT32},
                            .step = step};
    return GEODET_OK;
}

/* Offsets divide the first axis of the values. */
static geodet_status read_divided_rows(segmenting *request, const operand *values,
                                       spi_error *error) {
    if (values->array->ndim == 0 || values->array->shape[0] > INT32_MAX)
        return FAIL_ARGUMENT(error,
                             "%s has the wrong shape, expected a first axis of fewer than 2^31 "
                             "rows for the offsets to divide",
                             values->name);
    request->job.rows = values->array->shape[0];
    request->by_row = (shape){1, {request->job.rows}};
    return GEODET_OK;
}

/* Adds the groups, and takes the dtype and the columns from operand `which`, which has the values'
 * shape. */
static geodet_status add_groups(segmenting *request, const geodet_array *groups, int which,
                                spi_error *error) {
    spi_segments *job = &request->job;
    request->groups.which = request->op.count;
    SPI_TRY(indices_add(&request->op, job->by_offsets ? "offsets" : "groups", groups, &job->rows,
                        error));
    const geodet_array *values = request->op.operands[which].array;
    const char *name = request->op.operands[which].name;
    if (request->step != SPI_SEGMENT_REDUCE)
        SPI_TRY(array_expect_real(values, name, error));
    if (!dtype_is_reducible(values->dtype))
        return FAIL_ARGUMENT(error, "%s has dtype %s, expected a real or integer dtype", name,
                             geodet_dtype_name(values->dtype));
    request->by_row = array_leading(groups, 0);
    if (job->by_offsets)
        SPI_TRY(read_divided_rows(request, &request->op.operands[which], error));
    request->row_axes = request->by_row.ndim;
    job->columns = 1;
    for (int64_t axis = request->row_axes; axis < values->ndim; axis++) {
        request->by_row = shape_with(request->by_row, values->shape[axis]);
        job->columns *= values->shape[axis];
    }
    job->dtype = values->dtype;
    job->group_dtype = groups->dtype;
    request->op.device = values->device;
    const geodet_status status = array_expect_shape(values, name, &request->by_row, error);
    if (status != GEODET_OK)
        error_append(error, ": it starts with the shape of groups");
    return status;
}

/* Takes the number of segments from operand `which`, which has the result's shape. */
static geodet_status read_segments(segmenting *request, int which, spi_error *error) {
    const operand *result = &request->op.operands[which];
    request->job.segments = result->array->ndim > 0 ? result->array->shape[0] : 1;
    shape expected = {1, {request->job.segments}};
    for (int64_t axis = request->row_axes; axis < request->by_row.ndim; axis++)
        expected = shape_with(expected, request->by_row.length[axis]);
    SPI_TRY(array_expect_dtype(result->array, result->name, request->job.dtype, error));
    SPI_TRY(array_expect_shape(result->array, result->name, &expected, error));
    if (!request->argument)
        return GEODET_OK;
    if (!spi_is_extreme(request->job.reduction))
        return FAIL_ARGUMENT(error, "argument is given, expected null for a sum, mean or product");
    const geodet_array *argument = request->op.operands[request->argument].array;
    request->job.argument_dtype = argument->dtype;
    SPI_TRY(index_expect_dtype(argument, "argument", error));
    return array_expect_shape(argument, "argument", &expected, error);
}

static geodet_status add(segmenting *request, const char *name, const geodet_array *array,
                         int *position, spi_error *error) {
    *position = request->op.count;
    return operation_add(&request->op, name, array, error);
}

static geodet_status finish(segmenting *request, geodet_context *context, const geodet_call *call,
                            spi_error *error) {
    const spi_segments *job = &request->job;
    const int which = request->groups.which;
    SPI_TRY(check_sizes(job, error));
    request->groups = (index_rule){which, job->segments, job->allow_missing, SPI_FAULT_GROUP};
    if (job->by_offsets) {
        SPI_TRY(array_expect_shape(request->op.operands[which].array, "offsets",
                                   &(shape){1, {job->segments + 1}}, error));
        request->groups = (index_rule){which, job->rows, job->allow_missing, SPI_FAULT_OFFSET};
    }
    request->op.context = context;
    SPI_TRY(segments_choose(context, request->op.device, &request->op.runner.engine, error));
    SPI_TRY(size_workspace(&request->op, &request->op.runner, error));
    return indices_check_and_run(&request->op, &request->groups, call, error);
}

static geodet_status describe_reduce(segmenting *request, const geodet_array *values,
                                     const geodet_array *groups, const geodet_array *result,
                                     const geodet_array *argument,
                                     const geodet_segment_options *options, spi_error *error) {
    SPI_TRY(start(request, SPI_SEGMENT_REDUCE, options, error));
    SPI_TRY(operation_add(&request->op, "result", result, error));
    if (argument)
        SPI_TRY(add(request, "argument", argument, &request->argument, error));
    request->op.more_outputs = argument ? 1 : 0;
    SPI_TRY(add(request, "values", values, &request->input, error));
    SPI_TRY(add_groups(request, groups, request->input, error));
    return read_segments(request, OUTPUT, error);
}

geodet_status geodet_segment_reduce(geodet_context *context, const geodet_array *values,
                                    const geodet_array *groups, const geodet_array *result,
                                    const geodet_array *argument,
                                    const geodet_segment_options *options,
                                    const geodet_call *call) {
    spi_error error;
    segmenting request;
    const geodet_status status =
        describe_reduce(&request, values, groups, result, argument, options, &error);
    return error_publish(__func__, status ? status : finish(&request, context, call, &error),
                         &error);
}

static geodet_status describe_gradient(segmenting *request, const geodet_array *result_gradient,
                                       const geodet_array *groups, const geodet_array *argument,
                                       const geodet_array *values_gradient,
                                       const geodet_segment_options *options, spi_error *error) {
    SPI_TRY(start(request, SPI_SEGMENT_REDUCE_GRADIENT, options, error));
    if (request->job.reduction == GEODET_REDUCTION_PRODUCT)
        return SPI_FAIL(
            error, GEODET_ERROR_UNSUPPORTED,
            "the gradient of a product depends on the values, which this does not take");
    SPI_TRY(operation_add(&request->op, "values_gradient", values_gradient, error));
    SPI_TRY(add(request, "result_gradient", result_gradient, &request->gradient, error));
    if (argument || spi_is_extreme(request->job.reduction))
        SPI_TRY(add(request, "argument", argument, &request->argument, error));
    SPI_TRY(add_groups(request, groups, OUTPUT, error));
    return read_segments(request, request->gradient, error);
}

geodet_status
geodet_segment_reduce_gradient(geodet_context *context, const geodet_array *result_gradient,
                               const geodet_array *groups, const geodet_array *argument,
                               const geodet_array *values_gradient,
                               const geodet_segment_options *options, const geodet_call *call) {
    spi_error error;
    segmenting request;
    const geodet_status status = describe_gradient(&request, result_gradient, groups, argument,
                                                   values_gradient, options, &error);
    return error_publish(__func__, status ? status : finish(&request, context, call, &error),
                         &error);
}

/* Softmax, whose input is the values; or its gradient, whose input is its result. */
static geodet_status describe_softmax(segmenting *request, spi_segment_step step,
                                      const geodet_array *input, const geodet_array *gradient,
                                      const geodet_array *groups, int64_t segments,
                                      const geodet_array *output,
                                      const geodet_segment_options *options, spi_error *error) {
    const bool forward = step == SPI_SEGMENT_SOFTMAX;
    const char *output_name = forward ? "result" : "values_gradient";
    SPI_TRY(start(request, step, options, error));
    request->job.segments = segments;
    SPI_TRY(operation_add(&request->op, output_name, output, error));
    SPI_TRY(add(request, forward ? "values" : "result", input, &request->input, error));
    SPI_TRY(add_groups(request, groups, request->input, error));
    SPI_TRY(array_expect_dtype(output, output_name, request->job.dtype, error));
    SPI_TRY(array_expect_shape(output, output_name, &request->by_row, error));
    if (forward)
        return GEODET_OK;
    request->gradient = request->op.count;
    return operation_add_like(&request->op, "result_gradient", gradient, request->job.dtype,
                              &request->by_row, error);
}

geodet_status geodet_segment_softmax(geodet_context *context, const geodet_array *values,
                                     const geodet_array *groups, int64_t segments,
                                     const geodet_array *result,
                                     const geodet_segment_options *options,
                                     const geodet_call *call) {
    spi_error error;
    segmenting request;
    const geodet_status status = describe_softmax(&request, SPI_SEGMENT_SOFTMAX, values, NULL,
                                                  groups, segments, result, options, &error);
    return error_publish(__func__, status ? status : finish(&request, context, call, &error),
                         &error);
}

geodet_status geodet_segment_softmax_gradient(geodet_context *context, const geodet_array *result,
                                              const geodet_array *result_gradient,
                                              const geodet_array *groups, int64_t segments,
                                              const geodet_array *values_gradient,
                                              const geodet_segment_options *options,
                                              const geodet_call *call) {
    spi_error error;
    segmenting request;
    const geodet_status status =
        describe_softmax(&request, SPI_SEGMENT_SOFTMAX_GRADIENT, result, result_gradient, groups,
                         segments, values_gradient, options, &error);
    return error_publish(__func__, status ? status : finish(&request, context, call, &error),
                         &error);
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
    SPI_TRY(segments_choose(context, device, &on, error));
    const bool integer = job.dtype == GEODET_INT32 || job.dtype == GEODET_INT64;
    const int steps = on.device != device ? 0 : integer ? 1 : SPI_SEGMENT_STEPS;
    int64_t most = 0;
    for (int step = 0; step < steps; step++) {
        for (int reduction = 0; reduction <= LAST_REDUCTION; reduction++) {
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
    const spi_segments sizes = {
        .rows = rows, .columns = columns, .segments = segments, .dtype = dtype};
    RETURN_PUBLISHED(largest_workspace, context, device, sizes, bytes);
}
