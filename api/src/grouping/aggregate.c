/* Aggregation and its two gradients, as operations. */
#include "neighbours.h"
#include "runtime/call.h"

enum { WEIGHTS = FIRST_OTHER };

typedef enum product { RESULT, VALUE_GRADIENT, WEIGHT_GRADIENT } product;

/* The optional operands follow the weights: the result's gradient, and then the positions. */
typedef struct aggregating {
    operation op;
    spi_aggregation job;
    product wanted;
    bool has_positions;
} aggregating;

static geodet_status run(const operation *op, const runner *on, void *const *data,
                         const spi_call *call) {
    const aggregating *request = op->arguments;
    spi_aggregation job = request->job;
    SPI_TRY(neighbours_bind(op, data, call, &job.of));
    job.output = data[OUTPUT];
    job.weights = data[WEIGHTS];
    job.positions = request->has_positions ? data[op->count - 1] : NULL;
    const spi_grouping_table *table = grouping_of(&on->engine);
    if (request->wanted == RESULT)
        return table->aggregate(&job, call);
    job.result_gradient = data[WEIGHTS + 1];
    return (request->wanted == VALUE_GRADIENT ? table->value_gradient
                                              : table->weight_gradient)(&job, call);
}

static geodet_status add_weights(operation *op, const geodet_array *weights, spi_aggregation *job,
                                 spi_error *error) {
    const spi_neighbours *of = &job->of;
    SPI_TRY(operation_add(op, "weights", weights, error));
    const bool is_short = geodet_dtype_bytes(of->dtype) == 2;
    if (!is_short || weights->dtype != GEODET_FLOAT32) {
        const geodet_status status = array_expect_dtype(weights, "weights", of->dtype, error);
        if (status != GEODET_OK && is_short)
            error_append(error, " or float32");
        SPI_TRY(status);
    }
    job->weight_dtype = weights->dtype;
    job->width = weights->ndim > 2 ? weights->shape[2] : 1;
    const shape expected = {weights->ndim > 2 ? 3 : 2, {of->queries, of->k, job->width}};
    SPI_TRY(array_expect_shape(weights, "weights", &expected, error));
    if (job->width < 1 || of->channels % job->width != 0)
        return FAIL_ARGUMENT(error,
                             "weights has %" PRId64
                             " for each neighbour, expected a divisor of the %" PRId64 " channels",
                             job->width, of->channels);
    return GEODET_OK;
}

static geodet_status describe(aggregating *request, product wanted, geodet_context *context,
                              const geodet_aggregation *aggregation,
                              const geodet_array *result_gradient, const geodet_array *output,
                              spi_error *error) {
    static const operation_methods methods = {.run = run};
    static const char *const names[] = {"result", "value_gradient", "weight_gradient"};
    REQUIRE(aggregation);
    *request = (aggregating){.op = {.methods = &methods, .arguments = request},
                             .wanted = wanted,
                             .has_positions = aggregation->positions != NULL};
    operation *op = &request->op;
    spi_neighbours *of = &request->job.of;
    SPI_TRY(neighbours_open(op, context, names[wanted], output, aggregation->index,
                            aggregation->features, of, error));
    SPI_TRY(add_weights(op, aggregation->weights, &request->job, error));
    const shape results = {2, {of->queries, of->channels}};
    const shape values = {3, {of->queries, of->k, of->channels}};
    if (wanted != RESULT)
        SPI_TRY(
            operation_add_like(op, "result_gradient", result_gradient, of->dtype, &results, error));
    if (request->has_positions)
        SPI_TRY(
            operation_add_like(op, "positions", aggregation->positions, of->dtype, &values, error));
    if (wanted != WEIGHT_GRADIENT)
        return output_expect(op, of->dtype, wanted == RESULT ? &results : &values, error);
    const shape weights = array_leading(aggregation->weights, 0);
    return output_expect(op, request->job.weight_dtype, &weights, error);
}

geodet_status geodet_aggregate(geodet_context *context, const geodet_aggregation *aggregation,
                               const geodet_array *result, const geodet_call *call) {
    spi_error error;
    aggregating request;
    geodet_status status = describe(&request, RESULT, context, aggregation, NULL, result, &error);
    if (status == GEODET_OK)
        status = neighbours_run(&request.op, &request.job.of, call, &error);
    return error_publish(__func__, status, &error);
}

/* Whatever would refuse the second output must do so before the first is written. */
static geodet_status expect_apart(const operation *first, const operand *second,
                                  const geodet_call *call, spi_error *error) {
    const geodet_array *array = second->array;
    if (array->device != first->device && context_is_automatic(first->context))
        return FAIL_ARGUMENT(error, "%s is on %s, expected %s", second->name,
                             device_name(array->device).text, device_name(first->device).text);
    for (int i = 0; i < first->count; i++) {
        const operand *other = &first->operands[i];
        if (bytes_overlap(array->data, second->bytes, other->array->data, other->bytes))
            return FAIL_ARGUMENT(error, "%s overlaps %s", second->name, other->name);
    }
    if (bytes_overlap(array->data, second->bytes, call->workspace, call->workspace_bytes))
        return FAIL_ARGUMENT(error, "workspace overlaps %s", second->name);
    return GEODET_OK;
}

static geodet_status differentiate(geodet_context *context, const geodet_aggregation *aggregation,
                                   const geodet_array *result_gradient,
                                   const geodet_array *const *outputs, const geodet_call *call,
                                   spi_error *error) {
    REQUIRE(context);
    REQUIRE(aggregation);
    aggregating parts[2];
    int count = 0;
    for (int i = 0; i < 2; i++)
        if (outputs[i])
            SPI_TRY(describe(&parts[count++], i ? WEIGHT_GRADIENT : VALUE_GRADIENT, context,
                             aggregation, result_gradient, outputs[i], error));
    if (count == 2) {
        geodet_call quiet;
        SPI_TRY(call_read(call, &quiet, error));
        quiet.size = sizeof quiet;
        quiet.progress = NULL;
        SPI_TRY(expect_apart(&parts[0].op, &parts[1].op.operands[OUTPUT], &quiet, error));
        SPI_TRY(neighbours_run(&parts[0].op, &parts[0].job.of, &quiet, error));
    }
    if (count == 0)
        return GEODET_OK;
    return neighbours_run(&parts[count - 1].op, &parts[count - 1].job.of, call, error);
}

geodet_status
geodet_aggregate_gradient(geodet_context *context, const geodet_aggregation *aggregation,
                          const geodet_array *result_gradient, const geodet_array *value_gradient,
                          const geodet_array *weight_gradient, const geodet_call *call) {
    const geodet_array *const outputs[] = {value_gradient, weight_gradient};
    RETURN_PUBLISHED(differentiate, context, aggregation, result_gradient, outputs, call);
}
