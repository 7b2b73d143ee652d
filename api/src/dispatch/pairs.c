#include "pairs.h"

#include "runtime/call.h"
#include "runtime/number_lists.h"

geodet_status call_read_without_workspace(const geodet_call *given, geodet_call *call,
                                          spi_error *error) {
    SPI_TRY(call_read(given, call, error));
    call->size = sizeof *call;
    call->workspace = NULL;
    call->workspace_bytes = 0;
    return GEODET_OK;
}

geodet_status pairs_add_offsets(operation *op, const geodet_array *offsets, int64_t items,
                                spi_error *error) {
    SPI_TRY(operation_add(op, "offsets", offsets, error));
    SPI_TRY(array_expect_dtype(offsets, "offsets", GEODET_INT64, error));
    return array_expect_shape(offsets, "offsets", &(shape){1, {items + 1}}, error);
}

geodet_status pairs_run_count(const operation *op, const geodet_call *options, int64_t *total,
                              spi_error *error) {
    geodet_call call;
    SPI_TRY(call_read_without_workspace(options, &call, error));
    return pairs_run_count_in_workspace(op, &call, total, error);
}

geodet_status pairs_run_count_in_workspace(const operation *op, const geodet_call *options,
                                           int64_t *total, spi_error *error) {
    geodet_call call;
    SPI_TRY(call_read(options, &call, error));
    call.size = sizeof call;
    if (!total)
        return operation_run(op, &call, error);
    const geodet_array *offsets = op->operands[OUTPUT].array;
    place home;
    SPI_TRY(place_open(offsets->device, call.stream, &home, error));
    SPI_TRY(place_refuse_capture(&home, "reading the total"));
    SPI_TRY(operation_run(op, &call, error));
    const place host = place_host(error);
    const int64_t *last = (const int64_t *)offsets->data + offsets->shape[0] - 1;
    return place_copy(&host, total, &home, last, sizeof *total);
}

/* `values` is the second list's dtype, or null if that is the first's. */
static geodet_status add_lists(operation *op, const operand outputs[2], const geodet_dtype *values,
                               const geodet_array *offsets, int64_t items, spi_error *error) {
    op->more_outputs = 1;
    op->records_faults = true;
    const geodet_array *first = outputs[0].array;
    for (int i = 0; i < 2; i++) {
        const operand *each = &outputs[i];
        SPI_TRY(operation_add(op, each->name, each->array, error));
        const bool holds_values = values && i == PAIRS_SECOND;
        if (!holds_values)
            SPI_TRY(index_expect_dtype(each->array, each->name, error));
        SPI_TRY(array_expect_dtype(each->array, each->name, holds_values ? *values : first->dtype,
                                   error));
        const shape total = {1, {first->ndim > 0 ? first->shape[0] : 1}};
        SPI_TRY(array_expect_shape(each->array, each->name, &total, error));
    }
    SPI_TRY(pairs_add_offsets(op, offsets, items, error));
    if (items == 0 && first->shape[0] > 0)
        return FAIL_ARGUMENT(error, "%s has %" PRId64 " elements, expected none from no rows",
                             outputs[0].name, first->shape[0]);
    /* With empty outputs no back end runs, so none would see the offsets. */
    if (first->shape[0] == 0 && offsets->device == GEODET_HOST)
        return offsets_check(offsets->data, items, "offsets", 0, outputs[0].name, "elements",
                             error);
    return GEODET_OK;
}

geodet_status pairs_add_lists(operation *op, const operand outputs[2], const geodet_array *offsets,
                              int64_t items, spi_error *error) {
    return add_lists(op, outputs, NULL, offsets, items, error);
}

geodet_status pairs_add_rows_and_values(operation *op, const operand outputs[2],
                                        geodet_dtype values, const geodet_array *offsets,
                                        int64_t items, spi_error *error) {
    return add_lists(op, outputs, &values, offsets, items, error);
}

spi_pairs pairs_of(const operation *op, void *const *data) {
    const geodet_array *first = op->operands[PAIRS_FIRST].array;
    return (spi_pairs){data[PAIRS_OFFSETS], first->shape[0], first->dtype, data[PAIRS_FIRST],
                       data[PAIRS_SECOND]};
}
