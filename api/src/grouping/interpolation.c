/* The weights of an interpolation, as an operation. */
#include "neighbours.h"

static geodet_status run(const operation *op, const runner *on, void *const *data,
                         const spi_call *call) {
    const geodet_array *distance = op->operands[FIRST_INPUT].array;
    const spi_weighting job = {data[FIRST_INPUT], distance->shape[0], distance->shape[1],
                               distance->dtype, data[OUTPUT]};
    return grouping_of(&on->engine)->interpolation_weights(&job, call);
}

static geodet_status weigh(geodet_context *context, const geodet_array *distance,
                           const geodet_array *weights, const geodet_call *call, spi_error *error) {
    static const operation_methods methods = {.run = run};
    operation op = {.methods = &methods};
    SPI_TRY(operation_add(&op, "weights", weights, error));
    SPI_TRY(operation_add(&op, "distance", distance, error));
    SPI_TRY(dtype_expect_precision(distance->dtype, "the dtype of distance", error));
    SPI_TRY(matrix_expect(distance, "distance", "queries, k", error));
    const shape same = array_leading(distance, 0);
    SPI_TRY(output_expect(&op, distance->dtype, &same, error));
    SPI_TRY(grouping_begin(&op, context, distance->device, error));
    return operation_run(&op, call, error);
}

geodet_status geodet_interpolation_weights(geodet_context *context, const geodet_array *distance,
                                           const geodet_array *weights, const geodet_call *call) {
    RETURN_PUBLISHED(weigh, context, distance, weights, call);
}
