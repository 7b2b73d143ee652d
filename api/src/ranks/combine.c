/* The arithmetic of a tile reduction, on one rank. */
#include "task_run.h"

#include <stdlib.h>

static geodet_status run(tile_task *task, spi_tile *read, geodet_context *context,
                         const geodet_tile *tiles, const geodet_tile *out, const geodet_call *call,
                         spi_error *error) {
    spi_tile like;
    SPI_TRY(tile_measure(&tiles[0], tile_name(0).text, &like, error));
    task->kind = (tile_kind){tiles[0].array.dtype, tiles[0].array.device};
    SPI_TRY(ranks_choose(context, task->kind.device, &task->engine, error));
    SPI_TRY(task_open(task, call, error));
    const geodet_dtype dtype = task->kind.dtype;
    for (int64_t i = 0; i < task->count; i++)
        SPI_TRY(tile_read(&tiles[i], tile_name(i).text, dtype, &like, &task->home, &read[i]));
    SPI_TRY(tile_read(out, "out", dtype, &like, &task->home, &task->out));
    task->checked = context_check_is_due(context) || task->call.report;
    SPI_TRY(task_prepare(task));
    return task_run(task);
}

static geodet_status combine(geodet_context *context, const geodet_tile *tiles, int64_t count,
                             const geodet_tile *out, geodet_reduction reduction,
                             const geodet_call *call, spi_error *error) {
    REQUIRE(context);
    REQUIRE(tiles);
    if (count < 1 || count > INT32_MAX)
        return FAIL_ARGUMENT(error, "count is %" PRId64 ", expected 1 to %d", count, INT32_MAX);
    SPI_TRY(reduction_check(reduction, error));
    spi_tile *read = calloc((size_t)count, sizeof *read);
    if (!read)
        return SPI_FAIL(error, GEODET_ERROR_MEMORY, "the host has no memory for a list of tiles");
    tile_task task = {.reduction = reduction, .tiles = read, .count = count};
    const geodet_status status = run(&task, read, context, tiles, out, call, error);
    task_close(&task);
    free(read);
    return status;
}

geodet_status geodet_tile_combine(geodet_context *context, const geodet_tile *tiles, int64_t count,
                                  const geodet_tile *out, geodet_reduction reduction,
                                  const geodet_call *call) {
    RETURN_PUBLISHED(combine, context, tiles, count, out, reduction, call);
}
