/* Running a tile reduction: at once, or by a plan. */
#include "task_run.h"
#include "tile_plan.h"

/* On a rank that is no root, `out` is no argument. If it looks like a tile it is kept all the same,
 * so that check mode can show that it stays untouched. */
static void note_spare_out(const geodet_tile *out, tile_task *task) {
    spi_error ignored;
    place home = task->home;
    home.call.error = &ignored;
    spi_tile like;
    spi_tile read;
    if (out && tile_measure(out, "out", &like, &ignored) == GEODET_OK &&
        tile_read(out, "out", task->kind.dtype, &like, &home, &read) == GEODET_OK)
        task->out = read;
}

static geodet_status read_arguments(const geodet_tile_plan *plan, const geodet_tile *tiles,
                                    const geodet_tile *out, tile_task *task, spi_error *error) {
    const geodet_dtype dtype = plan->kind.dtype;
    if (task->count > 0)
        REQUIRE(tiles);
    for (int64_t i = 0; i < task->count; i++)
        SPI_TRY(tile_read(&tiles[i], plan_tile_name(plan, i).text, dtype, &plan->shapes[i],
                          &task->home, &plan->tiles[i]));
    if (plan->own >= 0)
        SPI_TRY(tile_read(out, "out", dtype, &plan->shapes[plan->own], &task->home, &task->out));
    else
        note_spare_out(out, task);
    task->checked = comm_check_is_due(plan->schedule.comm, plan->context) || task->call.report;
    return task_prepare(task);
}

/* Every rank knows of a mismatch. Any other failure is this rank's alone. */
static geodet_status carry_out(geodet_comm *comm, tile_task *task) {
    comm_count_call(comm);
    const geodet_status status = task_run(task);
    return status == GEODET_ERROR_MISMATCH ? status : comm_settle(comm, status);
}

static geodet_status reduce(const char *name, const tile_request *request, const geodet_tile *out,
                            spi_error *error) {
    geodet_comm *comm = request->comm;
    REQUIRE(comm);
    SPI_TRY(comm_expect_alive(comm, error));
    geodet_tile_plan plan;
    tile_task task = {0};
    proposal own = {.operation = name, .status = plan_draft(&plan, request, &task, error)};
    if (own.status == GEODET_OK)
        own.status = read_arguments(&plan, request->tiles, out, &task, error);
    own.deadline = task.deadline = comm_deadline(comm, plan.options.timeout);
    const term check = {"the call", task.checked, task.checked ? "checked" : "not checked"};
    geodet_status status = plan_agree(&plan, comm, own, check, error);
    if (status == GEODET_OK)
        status = carry_out(comm, &task);
    task_close(&task);
    plan_release(&plan);
    return status;
}

geodet_status geodet_multi_root_tile_reduce(geodet_context *context, geodet_comm *comm,
                                            const geodet_tile *tiles, const geodet_tile *out,
                                            const int32_t *roots, int64_t count,
                                            const geodet_tile_options *options,
                                            const geodet_call *call) {
    const tile_request request = {context, comm, tiles, roots, count, options, call, false};
    RETURN_PUBLISHED(reduce, __func__, &request, out);
}

geodet_status geodet_tile_reduce(geodet_context *context, geodet_comm *comm,
                                 const geodet_tile *tile, const geodet_tile *out, int32_t root,
                                 const geodet_tile_options *options, const geodet_call *call) {
    const tile_request request = {context, comm, tile, &root, 1, options, call, true};
    RETURN_PUBLISHED(reduce, __func__, &request, out);
}

static geodet_status run(const geodet_tile_plan *plan, const geodet_tile *tiles,
                         const geodet_tile *out, const geodet_call *call, spi_error *error) {
    REQUIRE(plan);
    geodet_comm *comm = plan->schedule.comm;
    SPI_TRY(comm_expect_alive(comm, error));
    tile_task task;
    geodet_status status = plan_open_task(plan, call, &task, error);
    task.deadline = comm_deadline(comm, plan->options.timeout);
    if (status == GEODET_OK)
        status = read_arguments(plan, tiles, out, &task, error);
    if (comm_settle(comm, status) == GEODET_OK)
        status = carry_out(comm, &task);
    task_close(&task);
    return status;
}

geodet_status geodet_tile_plan_run(const geodet_tile_plan *plan, const geodet_tile *tiles,
                                   const geodet_tile *out, const geodet_call *call) {
    RETURN_PUBLISHED(run, plan, tiles, out, call);
}
