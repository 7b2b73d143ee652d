/* What the ranks of a tile reduction agree on. An eager call makes one of these each time. */
#pragma once

#include "task.h"

struct geodet_tile_plan {
    geodet_context *context;
    geodet_tile_options options;
    engine engine;
    tile_kind kind;
    schedule schedule;
    int64_t own; /* the tile that this rank is the root of, or -1 */
    spi_tile *shapes;
    int32_t *roots;
    spi_tile *tiles;   /* those of the running call */
    bool has_one_root; /* its messages then say "tile" and "root" */
};

/* The arguments that a plan is made from. */
typedef struct tile_request {
    geodet_context *context;
    geodet_comm *comm;
    const geodet_tile *tiles;
    const int32_t *roots;
    int64_t count;
    const geodet_tile_options *options;
    const geodet_call *call;
    bool has_one_root;
} tile_request;

tile_label plan_tile_name(const geodet_tile_plan *plan, int64_t index);

/* This rank's part of making a plan. `task` comes out open on it. Even after a failure, the plan
 * has its options and must be released. */
geodet_status plan_draft(geodet_tile_plan *plan, const tile_request *request, tile_task *task,
                         spi_error *error);
void plan_release(const geodet_tile_plan *plan);

geodet_status plan_open_task(const geodet_tile_plan *plan, const geodet_call *call, tile_task *task,
                             spi_error *error);

/* Agrees on the plan and on `check`. `own` lacks its terms. */
geodet_status plan_agree(const geodet_tile_plan *plan, geodet_comm *comm, proposal own, term check,
                         spi_error *error);
