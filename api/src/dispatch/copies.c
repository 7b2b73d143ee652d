#include "copies.h"

#include "check/contract.h"
#include "check/driver.h"
#include "runtime/call.h"

static bool is_copied(const operand *each, const route *via) {
    return each->array->device != via->work.call.device && each->bytes > 0;
}

/* `block` holds the workspace and then the copies. */
static geodet_status run_on_copies(const operation *op, const route *via, char *block) {
    place work = via->work;
    int64_t used = workspace_part(op->runner.workspace_bytes);
    work.call.workspace = used ? block : NULL;
    void *data[MOST_OPERANDS] = {0};
    for (int i = 0; i < op->count; i++) {
        const operand *each = &op->operands[i];
        if (each->array->device == work.call.device)
            data[i] = each->array->data;
        if (!is_copied(each, via))
            continue;
        data[i] = block + used;
        used += workspace_part(each->bytes);
        if (!operation_writes(op, i))
            SPI_TRY(
                place_copy(&work, data[i], route_to(via, each), each->array->data, each->bytes));
    }
    SPI_TRY(operation_run_at(op, &op->runner, data, &work));
    SPI_TRY(operation_report_faults(op, &work));
    for (int i = 0; operation_writes(op, i); i++) {
        const operand *output = &op->operands[i];
        if (is_copied(output, via))
            SPI_TRY(place_copy(route_to(via, output), output->array->data, &work, data[i],
                               output->bytes));
    }
    return work.table->synchronize(&work.call);
}

/* One allocation serves all: each has a cost of its own, and a GPU's pool maps its memory anew
 * after every wait. Nothing is kept for the next call, since the caller's allocator may need it. */
geodet_status operation_run_staged(const operation *op, const route *via) {
    int64_t bytes = workspace_part(op->runner.workspace_bytes);
    for (int i = 0; i < op->count; i++) {
        const operand *each = &op->operands[i];
        if (!is_copied(each, via))
            continue;
        if (each->bytes > INT64_MAX / 2 - bytes)
            return SPI_FAIL(via->work.call.error, GEODET_ERROR_MEMORY,
                            "%s: no device has room for a copy of %" PRId64 " bytes", each->name,
                            each->bytes);
        bytes += workspace_part(each->bytes);
    }
    void *block = NULL;
    SPI_TRY(place_allocate(&via->work, bytes, "the arrays' copies and the workspace", &block));
    const geodet_status status = run_on_copies(op, via, block);
    place_release(&via->work, block);
    return status;
}

typedef struct checked_operation {
    const operation *op;
    void *reference_data[MOST_OPERANDS];
} checked_operation;

static geodet_status run_backend(const check_job *job, const place *at) {
    const operation *op = ((const checked_operation *)job->user)->op;
    void *data[MOST_OPERANDS] = {0};
    for (int i = 0; i < op->count; i++)
        data[i] = job->arrays[i].copy.data;
    SPI_TRY(op->methods->run(op, &op->runner, data, &at->call));
    return operation_report_faults(op, at);
}

static geodet_status run_reference(const check_job *job, const place *host) {
    checked_operation *checked = job->user;
    const operation *op = checked->op;
    for (int i = 0; i < op->count; i++)
        checked->reference_data[i] =
            job->arrays[i].is_output ? job->arrays[i].expected : job->arrays[i].input;
    runner reference = {0};
    SPI_TRY(engine_reference(&reference.engine, host->call.error));
    if (op->methods->prepare_reference)
        SPI_TRY(op->methods->prepare_reference(op, &reference, host->call.error));
    return operation_run_at(op, &reference, checked->reference_data, host);
}

static long double norm_floor(const void *user, int64_t item) {
    const checked_operation *checked = user;
    return checked->op->methods->norm_floor(checked->op, checked->reference_data, item);
}

static void locate(const check_job *job, const geodet_report *report, spi_error *error) {
    (void)job;
    if (report->largest_absolute_at >= 0)
        error_append(error, "; largest absolute difference %.3g at %" PRId64,
                     report->largest_absolute, report->largest_absolute_at);
    if (report->largest_relative_at >= 0)
        error_append(error, "; largest relative difference %.3g at %" PRId64,
                     report->largest_relative, report->largest_relative_at);
    error_append(error, "; norm error %.3g, bound %.3g", report->norm_error, report->norm_bound);
}

geodet_status operation_run_checked(const operation *op, const route *via, geodet_report *report) {
    check_array arrays[MOST_OPERANDS] = {0};
    for (int i = 0; i < op->count; i++) {
        const operand *each = &op->operands[i];
        const int64_t elements = each->bytes / geodet_dtype_bytes(each->array->dtype);
        arrays[i] = (check_array){.name = each->name,
                                  .given = {each->array->data, 1, elements, elements},
                                  .dtype = each->array->dtype,
                                  .home = route_to(via, each),
                                  .is_input = !operation_writes(op, i),
                                  .is_output = operation_writes(op, i)};
    }
    checked_operation checked = {.op = op};
    check_job job = {.backend = op->runner.engine.plugin->name,
                     .work = &via->work,
                     .workspace_bytes = op->runner.workspace_bytes,
                     .arrays = arrays,
                     .count = op->count,
                     .rule = {.items = op->items, .norm_floor = norm_floor, .user = &checked},
                     .comm = op->comm,
                     .run_backend = run_backend,
                     .run_reference = run_reference,
                     .locate = locate,
                     .user = &checked};
    if (op->methods->norm_floor)
        job.rule.contract = contract_of(op->kind, dtype_real(arrays[OUTPUT].dtype), op->extent);
    if (op->tolerance > job.rule.contract.norm_bound)
        job.rule.contract = contract_bounded(op->tolerance);
    return check_run(&job, report);
}
