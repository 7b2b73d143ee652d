#include "task_run.h"

#include "task_check.h"

#include <stdlib.h>

/* Memory at `work` that any stream may use, and that is released in stream order. */
static geodet_status task_allocate(const tile_task *task, int64_t bytes, const char *purpose,
                                   void **data) {
    SPI_TRY(place_allocate_queued(&task->work, bytes, purpose, data));
    return task_finish(task, &task->work);
}

/* The reduction runs in place on the copies. */
static geodet_status run_on_copies(const tile_task *task, spi_tile *copies) {
    const int64_t size = geodet_dtype_bytes(task->kind.dtype);
    for (int64_t i = 0; i < task->count; i++) {
        copies[i] = tile_packed(&task->tiles[i], NULL);
        SPI_TRY(task_allocate(task, tile_elements(&copies[i]) * size, tile_name(i).text,
                              &copies[i].data));
        SPI_TRY(tile_copy(&task->work, &copies[i], &task->home, &task->tiles[i], size));
    }
    const spi_tile *result = &copies[task->out_for >= 0 ? task->out_for : task->count];
    SPI_TRY(task_run_on(task, copies, result, &task->work));
    SPI_TRY(task_finish(task, &task->work));
    return tile_copy(&task->home, &task->out, &task->work, result, size);
}

static geodet_status run_staged(const tile_task *task) {
    spi_tile *copies = calloc((size_t)task->count + 1, sizeof *copies); /* the last stays empty */
    if (!copies)
        return SPI_FAIL(task->work.call.error, GEODET_ERROR_MEMORY,
                        "the host has no memory for a list of tiles");
    const geodet_status status = run_on_copies(task, copies);
    for (int64_t i = 0; i < task->count; i++)
        place_release_queued(&task->work, copies[i].data);
    free(copies);
    return status;
}

geodet_status task_run(tile_task *task) {
    if (task->checked || task_is_staged(task)) {
        SPI_TRY(task_finish(task, &task->home));
        SPI_TRY(task->checked ? task_run_checked(task) : run_staged(task));
    } else {
        SPI_TRY(task_run_on(task, task->tiles, &task->out, &task->work));
    }
    progress_meter_tell(&task->meter, 1);
    return GEODET_OK;
}
