#include "operation.h"

geodet_status operation_add(operation *op, const char *name, const geodet_array *array,
                            spi_error *error) {
    operand *added = &op->operands[op->count++];
    *added = (operand){.name = name, .array = array};
    return array_check(array, name, &added->bytes, error);
}

int64_t workspace_part(int64_t bytes) {
    return (bytes + SPI_WORKSPACE_ALIGNMENT - 1) & -(int64_t)SPI_WORKSPACE_ALIGNMENT;
}

int64_t workspace_with_slack(int64_t bytes) {
    return bytes ? bytes + SPI_WORKSPACE_ALIGNMENT - 1 : 0;
}

geodet_status operation_report_faults(const operation *op, const place *work) {
    if (!op->records_faults)
        return GEODET_OK;
    SPI_TRY(work->table->synchronize(&work->call));
    return fault_log_report(context_faults(op->context), work->call.error);
}

geodet_status operation_run_at(const operation *op, const runner *on, void *const *data,
                               const place *work) {
    if (work->call.workspace || on->workspace_bytes == 0)
        return op->methods->run(op, on, data, &work->call);
    spi_call call = work->call;
    void *workspace = NULL;
    geodet_status status = work->table->allocate_queued(on->workspace_bytes, &workspace, &call);
    if (status != GEODET_OK) {
        error_prefix(call.error, "workspace");
        return status;
    }
    call.workspace = workspace;
    status = op->methods->run(op, on, data, &call);
    spi_error ignored;
    call.error = &ignored;
    work->table->release_queued(workspace, &call);
    return status;
}
