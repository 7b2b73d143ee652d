#include "task.h"

#include "dispatch/operation.h"

geodet_status task_open(tile_task *task, const geodet_call *call, spi_error *error) {
    SPI_TRY(call_read(call, &task->call, error));
    task->work = engine_place(&task->engine, error);
    if (task->engine.device != task->kind.device) {
        SPI_TRY(place_open(task->kind.device, task->call.stream, &task->home, error));
    } else {
        task->work.call.stream = task->kind.device == GEODET_HOST ? NULL : task->call.stream;
        task->home = task->work;
    }
    task->meter = (progress_meter){task->call.progress, task->call.progress_user, -1};
    if (task->call.progress) {
        task->work.call.progress = progress_meter_tell;
        task->work.call.progress_user = &task->meter;
    }
    return GEODET_OK;
}

static geodet_status check_overlap(const tile_task *task, spi_error *error) {
    const int64_t size = geodet_dtype_bytes(task->kind.dtype);
    const geodet_call *call = &task->call;
    const bool writes = task->out_for >= 0;
    if (writes && tile_overlaps_bytes(&task->out, size, call->workspace, call->workspace_bytes))
        return FAIL_ARGUMENT(error, "workspace overlaps out");
    for (int64_t i = 0; i < task->count; i++) {
        const spi_tile *tile = &task->tiles[i];
        if (tile_overlaps_bytes(tile, size, call->workspace, call->workspace_bytes))
            return FAIL_ARGUMENT(error, "workspace overlaps %s", tile_name(i).text);
        const bool may_be_same = !task->across || i == task->out_for;
        if (writes && !(may_be_same && tiles_are_same(&task->out, tile)) &&
            tiles_overlap(&task->out, tile, size))
            return FAIL_ARGUMENT(error, "out overlaps %s%s", tile_name(i).text,
                                 may_be_same ? " without being that very tile" : "");
    }
    return GEODET_OK;
}

static geodet_status find_workspace(tile_task *task) {
    const int64_t bytes = task_workspace_bytes(task);
    char *given = task->call.workspace;
    if (given && bytes > 0 && !task_is_staged(task)) {
        if (task->call.workspace_bytes < workspace_with_slack(bytes))
            return FAIL_ARGUMENT(task->work.call.error,
                                 "workspace has %" PRId64 " bytes, expected at least %" PRId64,
                                 task->call.workspace_bytes, workspace_with_slack(bytes));
        task->work.call.workspace = given + (0 - (uintptr_t)given) % SPI_WORKSPACE_ALIGNMENT;
        return place_check_pointer(&task->work, given, "workspace");
    }
    if (!task->checked)
        SPI_TRY(place_allocate_queued(&task->work, bytes, "workspace", &task->own_workspace));
    task->work.call.workspace = task->own_workspace;
    return GEODET_OK;
}

geodet_status task_prepare(tile_task *task) {
    SPI_TRY(check_overlap(task, task->home.call.error));
    if (task->checked || task_is_staged(task))
        SPI_TRY(place_refuse_capture(&task->home, task->checked
                                                      ? "a checked call"
                                                      : "copying tiles to the back end's device"));
    return find_workspace(task);
}

void task_close(const tile_task *task) {
    place_release_queued(&task->work, task->own_workspace);
}

geodet_status task_run_on(const tile_task *task, const spi_tile *tiles, const spi_tile *out,
                          const place *at) {
    if (task->across)
        return (task->fast ? fast_run : schedule_run)(task->across, tiles, out, at, task->deadline);
    const spi_tile_combination job = {tiles, task->count, *out, task->kind.dtype, task->reduction};
    const spi_ranks_table *backend = ranks_of(&task->engine);
    return tile_elements(out) ? backend->combine(&job, &at->call) : GEODET_OK;
}

geodet_status task_finish(const tile_task *task, const place *at) {
    if (task->across)
        SPI_TRY(comm_wait(task->across->comm, at, task->deadline));
    return at->table->synchronize(&at->call);
}
