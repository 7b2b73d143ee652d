/* One call on tiles, on one rank or across many: its places and its workspace.
 * An `operation` does this for a few contiguous arrays; here there are many, with gaps. */
#pragma once

#include "runtime/call.h"
#include "runtime/context.h"
#include "schedule.h"

typedef struct tile_task {
    const schedule *across; /* null for geodet_tile_combine */
    bool fast;
    double deadline;
    engine engine;
    tile_kind kind;
    geodet_reduction reduction;
    const spi_tile *tiles;
    int64_t count;
    spi_tile out;    /* on a rank that is no root: empty, or what must stay untouched */
    int64_t out_for; /* the tile that this rank is the root of, or -1; 0 on one rank */
    bool checked;

    /* Set by task_open. */
    geodet_call call;
    progress_meter meter;
    place home; /* the tiles' device, with the caller's stream */
    place work; /* where the back end runs */
    void *own_workspace;
} tile_task;

/* Reads the call and finds the places, for a task that has its engine and kind. */
geodet_status task_open(tile_task *task, const geodet_call *call, spi_error *error);

/* The last checks, once it has its tiles, and the workspace. Nothing here waits. */
geodet_status task_prepare(tile_task *task);

/* Safe on a task in any state. */
void task_close(const tile_task *task);

/* For the ways to run on copies. */

static inline bool task_is_staged(const tile_task *task) {
    return task->work.call.device != task->home.call.device;
}

static inline int64_t task_workspace_bytes(const tile_task *task) {
    return task->across ? task->across->workspace_bytes : 0;
}

/* `tiles` and `out` are at `at`, which has the workspace. */
geodet_status task_run_on(const tile_task *task, const spi_tile *tiles, const spi_tile *out,
                          const place *at);

/* Synchronises, but never past the deadline for the sake of another rank. */
geodet_status task_finish(const tile_task *task, const place *at);
