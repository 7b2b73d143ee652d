#include "task.h"

#include "dispatch/operation.h"

geodet_status task_choose_engine(const geodet_context *context, int32_t device, engine *chosen,
                                 spi_error *error) {
    SPI_TRY(context_choose(context, device, chosen, error));
    return engine_expect_family(chosen, chosen->plugin->backend->ranks, "tiles", error);
}

geodet_status task_open(tile_task *it, const geodet_call *call, spi_error *error) {
    SPI_TRY(call_read(call, &it->call, error));
    it->work = (place){it->engine.table, {.device = it->engine.device, .error = error}};
    if (it->engine.device != it->kind.device) {
        SPI_TRY(place_open(it->kind.device, it->call.stream, &it->home, error));
    } else {
        it->work.call.stream = it->kind.device == GEODET_HOST ? NULL : it->call.stream;
        it->home = it->work;
    }
    it->meter = (progress_meter){it->call.progress, it->call.progress_user, -1};
    if (it->call.progress) {
        it->work.call.progress = progress_meter_tell;
        it->work.call.progress_user = &it->meter;
    }
    return GEODET_OK;
}

static geodet_status check_overlap(const tile_task *it, spi_error *error) {
    const int64_t size = geodet_dtype_bytes(it->kind.dtype);
    const geodet_call *call = &it->call;
    const bool writes = it->out_for >= 0;
    if (writes && tile_overlaps_bytes(&it->out, size, call->workspace, call->workspace_bytes))
        return FAIL_ARGUMENT(error, "workspace overlaps out");
    for (int64_t i = 0; i < it->count; i++) {
        const spi_tile *tile = &it->tiles[i];
        if (tile_overlaps_bytes(tile, size, call->workspace, call->workspace_bytes))
            return FAIL_ARGUMENT(error, "workspace overlaps %s", tile_name(i).text);
        const bool may_be_same = !it->across || i == it->out_for;
        if (writes && !(may_be_same && tiles_are_same(&it->out, tile)) &&
            tiles_overlap(&it->out, tile, size))
            return FAIL_ARGUMENT(error, "out overlaps %s%s", tile_name(i).text,
                                 may_be_same ? " without being that very tile" : "");
    }
    return GEODET_OK;
}

static geodet_status find_workspace(tile_task *it) {
    const int64_t bytes = task_workspace_bytes(it);
    char *given = it->call.workspace;
    if (given && bytes > 0 && !task_is_staged(it)) {
        if (it->call.workspace_bytes < workspace_with_slack(bytes))
            return FAIL_ARGUMENT(it->work.call.error,
                                 "workspace has %" PRId64 " bytes, expected at least %" PRId64,
                                 it->call.workspace_bytes, workspace_with_slack(bytes));
        it->work.call.workspace = given + (0 - (uintptr_t)given) % SPI_WORKSPACE_ALIGNMENT;
        return place_check_pointer(&it->work, given, "workspace");
    }
    if (!it->checked)
        SPI_TRY(place_allocate_queued(&it->work, bytes, "workspace", &it->own_workspace));
    it->work.call.workspace = it->own_workspace;
    return GEODET_OK;
}

geodet_status task_prepare(tile_task *it) {
    SPI_TRY(check_overlap(it, it->home.call.error));
    if (it->checked || task_is_staged(it))
        SPI_TRY(place_refuse_capture(
            &it->home, it->checked ? "a checked call" : "copying tiles to the back end's device"));
    return find_workspace(it);
}

void task_close(const tile_task *it) {
    place_release_queued(&it->work, it->own_workspace);
}

geodet_status task_run_on(const tile_task *it, const spi_tile *tiles, const spi_tile *out,
                          const place *at) {
    if (it->across)
        return (it->fast ? fast_run : schedule_run)(it->across, tiles, out, at, it->deadline);
    const spi_tile_combination job = {tiles, it->count, *out, it->kind.dtype, it->reduction};
    const spi_ranks_table *backend = it->engine.plugin->backend->ranks;
    return tile_elements(out) ? backend->combine(&job, &at->call) : GEODET_OK;
}

geodet_status task_finish(const tile_task *it, const place *at) {
    if (it->across)
        SPI_TRY(comm_wait(it->across->comm, at, it->deadline));
    return at->table->synchronize(&at->call);
}
