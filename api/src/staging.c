/* Runs an operation on a back end that cannot address some of its arrays. */
#include "operation.h"

static geodet_status run_on_copies(const operation *op, const route *via, void **copies) {
    void *data[MOST_OPERANDS];
    for (int i = 0; i < op->count; i++) {
        const operand *it = &op->operands[i];
        data[i] = it->array->data;
        if (it->array->device == via->work.call.device)
            continue;
        SPI_TRY(place_allocate(&via->work, it->bytes, it->name, &copies[i]));
        data[i] = copies[i];
        if (!operation_writes(op, i))
            SPI_TRY(place_copy(&via->work, data[i], route_to(via, it), it->array->data, it->bytes));
    }
    SPI_TRY(operation_run_at(op, &op->runner, data, &via->work));
    SPI_TRY(operation_report_faults(op, &via->work));
    for (int i = 0; operation_writes(op, i); i++) {
        const operand *output = &op->operands[i];
        if (copies[i])
            SPI_TRY(place_copy(route_to(via, output), output->array->data, &via->work, copies[i],
                               output->bytes));
    }
    return via->work.table->synchronize(&via->work.call);
}

geodet_status operation_run_staged(const operation *op, const route *via) {
    void *copies[MOST_OPERANDS] = {0};
    const geodet_status status = run_on_copies(op, via, copies);
    for (int i = 0; i < op->count; i++)
        place_release(&via->work, copies[i]);
    return status;
}
