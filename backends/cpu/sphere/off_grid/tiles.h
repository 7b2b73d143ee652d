/* Directions, sorted by the tile of the fine map where their stencil starts. */
#pragma once

#include "loops.h"

/* So many are sorted at a time. */
enum { SLAB = 1 << 26 };

typedef struct tiling {
    const spi_scattered *job;
    const off_grid_loops *loops;
    int32_t across;
    int32_t tiles; /* and one more holds what is no direction */
    int64_t origin;
    int64_t count;
    int32_t *order;  /* counted from the origin; within a tile they rise */
    int32_t *starts; /* in the order, of each tile, and then the end */
} tiling;

int64_t tiling_workspace_bytes(const spi_scattered *job);

/* The slab that starts at `origin`, in the call's workspace. */
geodet_status tiling_sort(const spi_scattered *job, int64_t origin, tiling *sorted,
                          const spi_call *call);
