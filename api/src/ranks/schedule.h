/* Who reduces what, and the messages that bring it there. All back ends share this. */
#pragma once

#include "comm/comm.h"
#include "tile.h"

/* Part of a round's stretch of a tile, and the rank that reduces it. */
typedef struct slice {
    int64_t tile;
    int64_t owner;
    stretch part;   /* counted from the start of the round's stretch */
    int64_t offset; /* in elements, among its owner's slices */
} slice;

/* The tiles go in rounds, and each round takes the next stretch of every tile. */
typedef struct schedule {
    geodet_comm *comm;
    const spi_ranks_table *backend;
    geodet_dtype dtype;
    geodet_reduction reduction;
    int64_t count;
    const spi_tile *shapes;
    const int32_t *roots;

    /* Set by schedule_fit or fast_fit. */
    int64_t rounds;
    int64_t workspace_bytes;

    /* Host memory for one round. A communicator runs one call at a time. */
    stretch *stretches;    /* for each tile */
    int64_t *packed_at;    /* for each tile, and one more: where its stretch is in the workspace */
    int64_t *room;         /* for each rank: elements that it may still take */
    int64_t *taken;        /* for each rank: its slices' elements, with their padding */
    spi_tile *inputs;      /* for each rank */
    slice *slices;         /* 2 * count + ranks */
    geodet_message *sends; /* as many */
    geodet_message *receives; /* enough for one from every rank for each slice of this rank's */
} schedule;

/* Chooses the rounds so that the workspace is within `scratch_bytes`, unless that is too little for
 * a few elements a rank. Allocates the host memory, which schedule_release frees in any case. */
geodet_status schedule_fit(schedule *plan, int64_t scratch_bytes, spi_error *error);
void schedule_release(const schedule *plan);

/* Fills the host memory for that round, the same on every rank. Gives the number of slices. */
int64_t schedule_deal(const schedule *plan, int64_t round);

/* `tiles` and `out` are at `at`, which has the workspace. Only a root may touch `out`. */
geodet_status schedule_run(const schedule *plan, const spi_tile *tiles, const spi_tile *out,
                           const place *at, double deadline);

/* The same for the fast mode, which needs no host memory. */
void fast_fit(schedule *plan, int64_t scratch_bytes);
geodet_status fast_run(const schedule *plan, const spi_tile *tiles, const spi_tile *out,
                       const place *at, double deadline);
