#include "task_check.h"

#include "check/driver.h"

#include <stdlib.h>
#include <string.h>

/* The job's arrays are the tiles, and then the output unless it is one of them. */
typedef struct checked_task {
    const tile_task *task;
    int64_t result;     /* which array is the output */
    tile_label *names;  /* of the tiles */
    spi_tile *tiles;    /* room for a list of the copies, or of the terms */
    geodet_array terms; /* [ranks, elements]; no elements on a rank that is no root */
} checked_task;

static geodet_status run_backend(const check_job *job, const place *at) {
    const checked_task *checked = job->user;
    for (int64_t i = 0; i < checked->task->count; i++)
        checked->tiles[i] = job->arrays[i].copy;
    SPI_TRY(task_run_on(checked->task, checked->tiles, &job->arrays[checked->result].copy, at));
    return task_finish(checked->task, at);
}

/* Every rank takes part in gathering every tile, so they go in pieces. */
enum { GATHERED_BYTES = 32 << 20 };

static geodet_status gather_tile(const tile_task *task, const check_array *tile, char *terms,
                                 const place *host) {
    geodet_comm *comm = task->across->comm;
    const int64_t ranks = comm_ranks(comm);
    const int64_t bytes = tile_elements(&tile->given) * geodet_dtype_bytes(task->kind.dtype);
    const int64_t step = least(bytes, divide_up(GATHERED_BYTES, ranks));
    void *all = NULL;
    geodet_status status = place_allocate(host, ranks * step, "all ranks' inputs", &all);
    for (int64_t done = 0; done < bytes && status == GEODET_OK; done += step) {
        const int64_t piece = least(step, bytes - done);
        status = comm_gather(comm, (char *)tile->input + done, all, piece, task->deadline,
                             host->call.error);
        for (int64_t rank = 0; rank < ranks && terms && status == GEODET_OK; rank++)
            memcpy(terms + rank * bytes + done, (char *)all + rank * piece, (size_t)piece);
    }
    place_release(host, all);
    return status;
}

static geodet_status run_reference(const check_job *job, const place *host) {
    checked_task *checked = job->user;
    const tile_task *task = checked->task;
    const int64_t ranks = checked->terms.shape[0];
    const int64_t elements = checked->terms.shape[1];
    const int64_t bytes = elements * geodet_dtype_bytes(task->kind.dtype);
    SPI_TRY(place_allocate(host, ranks * bytes, "all ranks' inputs", &checked->terms.data));
    char *terms = checked->terms.data;
    for (int64_t i = 0; i < task->count; i++) {
        if (task->across)
            SPI_TRY(gather_tile(task, &job->arrays[i], i == task->out_for ? terms : NULL, host));
        else if (bytes > 0)
            memcpy(terms + i * bytes, job->arrays[i].input, (size_t)bytes);
    }
    if (bytes == 0)
        return GEODET_OK;
    const spi_tile output = {job->arrays[checked->result].expected, 1, elements, elements};
    for (int64_t rank = 0; rank < ranks; rank++)
        checked->tiles[rank] = tile_packed(&output, terms + rank * bytes);
    const spi_tile_combination all = {checked->tiles, ranks, output, task->kind.dtype,
                                      task->reduction};
    engine reference;
    SPI_TRY(engine_reference(&reference, host->call.error));
    return ranks_of(&reference)->combine(&all, &host->call);
}

static void locate(const check_job *job, const geodet_report *report, spi_error *error) {
    const tile_task *task = ((const checked_task *)job->user)->task;
    if (task->across)
        error_append(error, ", in tile %" PRId64, task->out_for);
    if (report->largest_absolute_at >= 0)
        error_append(error,
                     "; largest absolute difference %.3g at row %" PRId64 ", column %" PRId64,
                     report->largest_absolute, report->largest_absolute_at / task->out.columns,
                     report->largest_absolute_at % task->out.columns);
    if (report->largest_relative_at >= 0)
        error_append(error, "; largest relative difference %.3g", report->largest_relative);
}

static geodet_status run(checked_task *checked, check_array *arrays) {
    const tile_task *task = checked->task;
    const bool is_root = task->out_for >= 0;
    for (int64_t i = 0; i < task->count; i++) {
        const spi_tile *tile = &task->tiles[i];
        checked->names[i] = tile_name(i);
        arrays[i] = (check_array){checked->names[i].text, *tile, &task->home, task->kind.dtype,
                                  .is_input = true};
        if (is_root && tile_elements(tile) > 0 && tiles_are_same(tile, &task->out))
            checked->result = i;
    }
    const bool in_place = checked->result < task->count;
    arrays[checked->result] = (check_array){is_root ? "out" : "out on a rank that is no root",
                                            task->out,
                                            &task->home,
                                            task->kind.dtype,
                                            .is_input = in_place,
                                            .is_output = is_root};
    const check_job job = {.backend = task->engine.plugin->name,
                           .work = &task->work,
                           .workspace_bytes = task_workspace_bytes(task),
                           .queued = true,
                           .arrays = arrays,
                           .count = task->count + !in_place,
                           .rule = {.terms = &checked->terms,
                                    .reduction = task->reduction,
                                    .forgives_rounding = task->fast},
                           .comm = task->across ? task->across->comm : NULL,
                           .deadline = &task->deadline,
                           .run_backend = run_backend,
                           .run_reference = run_reference,
                           .locate = locate,
                           .user = checked};
    SPI_TRY(task_finish(task, &task->work));
    return check_run(&job, task->call.report);
}

geodet_status task_run_checked(const tile_task *task) {
    const place host = place_host(task->home.call.error);
    const int64_t ranks = task->across ? comm_ranks(task->across->comm) : task->count;
    const int64_t elements = task->out_for >= 0 ? tile_elements(&task->out) : 0;
    const size_t entries = (size_t)most(ranks, task->count) + 1;
    check_array *arrays = calloc(entries, sizeof *arrays);
    checked_task checked = {task,
                            task->count,
                            calloc(entries, sizeof(tile_label)),
                            calloc(entries, sizeof(spi_tile)),
                            {NULL, task->kind.dtype, GEODET_HOST, 2, {ranks, elements}}};
    geodet_status status = GEODET_ERROR_MEMORY;
    if (arrays && checked.names && checked.tiles)
        status = run(&checked, arrays);
    else
        (void)SPI_FAIL(host.call.error, status, "check mode: the host has no memory for the tiles");
    place_release(&host, checked.terms.data);
    free(checked.tiles);
    free(checked.names);
    free(arrays);
    return status;
}
