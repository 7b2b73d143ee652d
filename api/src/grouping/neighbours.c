#include "neighbours.h"

geodet_status matrix_expect(const geodet_array *array, const char *name, const char *axes,
                            spi_error *error) {
    if (array->ndim == 2)
        return GEODET_OK;
    return FAIL_ARGUMENT(error, "%s has ndim %" PRId64 ", expected 2: [%s]", name, array->ndim,
                         axes);
}

geodet_status grouping_begin(operation *op, geodet_context *context, int32_t device,
                             spi_error *error) {
    op->context = context;
    op->device = device;
    op->items = 1;
    op->kind = GEODET_OPERATION_GROUPING;
    return grouping_choose(context, device, &op->runner.engine, error);
}

geodet_status neighbours_open(operation *op, geodet_context *context, const char *output_name,
                              const geodet_array *output, const geodet_array *index,
                              const geodet_array *features, spi_neighbours *of, spi_error *error) {
    int64_t edges = 0;
    SPI_TRY(operation_add(op, output_name, output, error));
    SPI_TRY(indices_add(op, "index", index, &edges, error));
    SPI_TRY(operation_add(op, "features", features, error));
    SPI_TRY(matrix_expect(index, "index", "queries, k", error));
    SPI_TRY(matrix_expect(features, "features", "rows, channels", error));
    SPI_TRY(array_expect_real(features, "features", error));
    if (features->shape[0] > INT32_MAX)
        return FAIL_ARGUMENT(error, "features has %" PRId64 " rows, expected fewer than 2^31",
                             features->shape[0]);
    *of = (spi_neighbours){.queries = index->shape[0],
                           .k = index->shape[1],
                           .rows = features->shape[0],
                           .channels = features->shape[1],
                           .index_dtype = index->dtype,
                           .dtype = features->dtype};
    op->records_faults = true;
    return grouping_begin(op, context, features->device, error);
}

geodet_status output_expect(const operation *op, geodet_dtype dtype, const shape *expected,
                            spi_error *error) {
    const operand *output = &op->operands[OUTPUT];
    SPI_TRY(array_expect_dtype(output->array, output->name, dtype, error));
    return array_expect_shape(output->array, output->name, expected, error);
}

static index_rule rule_of(const spi_neighbours *of) {
    return (index_rule){INDEX, of->rows, true, SPI_FAULT_ROW};
}

geodet_status neighbours_run(const operation *op, const spi_neighbours *of, const geodet_call *call,
                             spi_error *error) {
    const index_rule rule = rule_of(of);
    return indices_check_and_run(op, &rule, call, error);
}

geodet_status neighbours_bind(const operation *op, void *const *data, const spi_call *call,
                              spi_neighbours *of) {
    of->index = data[INDEX];
    of->features = data[FEATURES];
    const index_rule rule = rule_of(of);
    return indices_check_copy(op, &rule, data, call);
}
