#include "run.h"

#include "check/compare.h"
#include "comm/comm.h"
#include "copies.h"
#include "runtime/call.h"
#include "runtime/sized.h"

static geodet_status check_overlap(const operation *op, const geodet_call *call, spi_error *error) {
    for (int i = 0; i < op->count; i++) {
        const operand *each = &op->operands[i];
        for (int o = 0; o < i && operation_writes(op, o); o++) {
            const operand *output = &op->operands[o];
            if (bytes_overlap(output->array->data, output->bytes, each->array->data, each->bytes))
                return FAIL_ARGUMENT(error, "%s overlaps %s", output->name, each->name);
        }
        if (bytes_overlap(call->workspace, call->workspace_bytes, each->array->data, each->bytes))
            return FAIL_ARGUMENT(error, "workspace overlaps %s", each->name);
    }
    return GEODET_OK;
}

/* The device that the caller's stream belongs to. */
static geodet_status find_home(const operation *op, int32_t *home, spi_error *error) {
    *home = GEODET_HOST;
    for (int i = 0; i < op->count; i++) {
        const operand *each = &op->operands[i];
        const int32_t device = each->array->device;
        if (device != op->device && context_is_automatic(op->context))
            return FAIL_ARGUMENT(error,
                                 "%s is on %s, expected %s: \"auto\" copies nothing, so move the "
                                 "array, make the plan for its device, or name a back end",
                                 each->name, device_name(device).text,
                                 device_name(op->device).text);
        if (device == GEODET_HOST)
            continue;
        if (*home != GEODET_HOST && *home != device)
            return FAIL_ARGUMENT(error, "%s is on %s, expected %s: a call's arrays share one GPU",
                                 each->name, device_name(device).text, device_name(*home).text);
        *home = device;
    }
    return GEODET_OK;
}

static geodet_status find_route(const operation *op, void *stream, route *via, spi_error *error) {
    int32_t home = GEODET_HOST;
    SPI_TRY(find_home(op, &home, error));
    const engine *on = &op->runner.engine;
    via->host = place_host(error);
    via->work = engine_place(on, error);
    if (home != on->device)
        return place_open(home, stream, &via->home, error);
    via->work.call.stream = stream;
    via->home = via->work;
    return GEODET_OK;
}

static bool needs_copies(const operation *op) {
    for (int i = 0; i < op->count; i++)
        if (op->operands[i].array->device != op->runner.engine.device)
            return true;
    return false;
}

static geodet_status accept_workspace(const operation *op, const geodet_call *call, place *work) {
    const int64_t needed = workspace_with_slack(op->runner.workspace_bytes);
    if (!call->workspace || needed == 0 || op->device != work->call.device)
        return GEODET_OK;
    /* The slack is required at any address, so that a short workspace fails on the first run. */
    if (call->workspace_bytes < needed)
        return FAIL_ARGUMENT(work->call.error,
                             "workspace has %" PRId64 " bytes, expected at least %" PRId64,
                             call->workspace_bytes, needed);
    SPI_TRY(place_check_pointer(work, call->workspace, "workspace"));
    work->call.workspace =
        (char *)call->workspace + (0 - (uintptr_t)call->workspace) % SPI_WORKSPACE_ALIGNMENT;
    return GEODET_OK;
}

/* Everything that can be refused before the work starts. */
static geodet_status admit(const operation *op, const geodet_call *options, geodet_call *call,
                           route *via, spi_error *error) {
    SPI_TRY(call_read(options, call, error));
    SPI_TRY(find_route(op, call->stream, via, error));
    SPI_TRY(check_overlap(op, call, error));
    if (op->records_faults) {
        SPI_TRY(fault_log_report(context_faults(op->context), error));
        SPI_TRY(fault_log_attach(context_faults(op->context), &via->work));
    }
    if (op->operands[OUTPUT].bytes == 0)
        return GEODET_OK;
    for (int i = 0; i < op->count; i++) {
        const operand *each = &op->operands[i];
        if (each->bytes > 0)
            SPI_TRY(place_check_pointer(route_to(via, each), each->array->data, each->name));
    }
    return needs_copies(op) ? GEODET_OK : accept_workspace(op, call, &via->work);
}

static geodet_status dispatch(const operation *op, const geodet_call *call, const route *via,
                              bool checked) {
    void *data[MOST_OPERANDS];
    for (int i = 0; i < op->count; i++)
        data[i] = op->operands[i].array->data;
    if (!needs_copies(op) && !checked)
        return operation_run_at(op, &op->runner, data, &via->work);

    SPI_TRY(place_refuse_capture(&via->home, checked ? "a checked call"
                                                     : "copying arrays to the back end's device"));
    SPI_TRY(via->home.table->synchronize(&via->home.call));
    return checked ? operation_run_checked(op, via, call->report) : operation_run_staged(op, via);
}

static bool check_is_due(const operation *op) {
    return op->comm ? comm_check_is_due(op->comm, op->context) : context_check_is_due(op->context);
}

geodet_status operation_run(const operation *op, const geodet_call *options, spi_error *error) {
    geodet_call call;
    route via;
    geodet_status status = admit(op, options, &call, &via, error);
    const bool has_work = status == GEODET_OK && op->operands[OUTPUT].bytes > 0;
    const bool checked = has_work && (check_is_due(op) || call.report);
    if (op->methods->agree) {
        const geodet_status agreed =
            op->methods->agree(op, status, checked, checked || needs_copies(op), error);
        status = agreed == GEODET_OK ? status : agreed;
    }
    SPI_TRY(status);
    progress_meter meter = {call.progress, call.progress_user, -1};
    if (call.progress) {
        via.work.call.progress = progress_meter_tell;
        via.work.call.progress_user = &meter;
    }
    if (has_work)
        SPI_TRY(dispatch(op, &call, &via, checked));
    else if (call.report)
        sized_write(call.report, &blank_report, sizeof blank_report);
    progress_meter_tell(&meter, 1);
    return GEODET_OK;
}
