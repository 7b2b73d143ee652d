/* Finding the polygons of a batch of points. */
#pragma once

#include "grid.h"

enum { BATCH = 256, NO_POLYGON = INT32_MAX };

typedef enum search_goal { FIND_LOWEST, FIND_COUNT, FIND_ALL } search_goal;

typedef struct batch {
    const spi_join *job;
    const grid *grid; /* null if there is no polygon */
    search_goal goal;
    int size;
    int64_t rows[BATCH];
    /* The results. FIND_ALL also writes the pairs that fit, in any order within a point's place. */
    int32_t lowest[BATCH];
    int64_t found[BATCH];
} batch;

void batch_search(batch *points);
