#include "task_run.h"

#include "task_check.h"

#include <stdlib.h>

/* Memory at `work` that any stream may use, and that is released in stream order. */
static geodet_status task_allocate(const tile_task *it, int64_t bytes, const char *purpose,
                                   void **data) {
    SPI_TRY(place_allocate_queued(&it->work, bytes, purpose, data));
    return task_finish(it, &it->work);
}

/* The reduction runs in place on the copies. */
static geodet_status run_on_copies(const tile_task *it, spi_tile *copies) {
    const int64_t size = geodet_dtype_bytes(it->kind.dtype);
    for (int64_t i = 0; i < it->count; i++) {
        copies[i] = tile_packed(&it->tiles[i], NULL);
        SPI_TRY(task_allocate(it, tile_elements(&copies[i]) * size, tile_name(i).text,
                              &copies[i].data));
        SPI_TRY(tile_copy(&it->work, &copies[i], &it->home, &it->tiles[i], size));
    }
    const spi_tile *result = &copies[it->out_for >= 0 ? it->out_for : it->count];
    SPI_TRY(task_run_on(it, copies, result, &it->work));
    SPI_TRY(task_finish(it, &it->work));
    return tile_copy(&it->home, &it->out, &it->work, result, size);
}

static geodet_status run_staged(const tile_task *it) {
    spi_tile *copies = calloc((size_t)it->count + 1, sizeof *copies); /* the last stays empty */
    if (!copies)
        return SPI_FAIL(it->work.call.error, GEODET_ERROR_MEMORY,
                        "the host has no memory for a list of tiles");
    const geodet_status status = run_on_copies(it, copies);
    for (int64_t i = 0; i < it->count; i++)
        place_release_queued(&it->work, copies[i].data);
    free(copies);
    return status;
}

geodet_status task_run(tile_task *it) {
    if (it->checked || task_is_staged(it)) {
        SPI_TRY(task_finish(it, &it->home));
        SPI_TRY(it->checked ? task_run_checked(it) : run_staged(it));
    } else {
        SPI_TRY(task_run_on(it, it->tiles, &it->out, &it->work));
    }
    progress_meter_tell(&it->meter, 1);
    return GEODET_OK;
}
