/* What resampling along meridians needs where a back end runs, made when it is first asked for. */
#pragma once

#include "runtime/context.h"

typedef struct circles {
    engine on;
    void *plan;     /* the back end's */
    double *tables; /* where the back end runs */
    int64_t workspace_bytes;
} circles;

typedef struct circles_recipe {
    spi_circles sizes;
    int64_t table_count;
    void (*fill)(const void *owner, double *tables); /* on the host, over zeros */
    const void *owner;
} circles_recipe;

/* For one recipe, on a plan's own back end and on the reference. */
typedef struct circles_cache circles_cache;

geodet_status circles_cache_create(circles_cache **cache, spi_error *error);

/* Null is allowed. */
void circles_cache_destroy(circles_cache *cache);

/* Making them is refused while `stream`, which is of the engine's device, is being captured. */
geodet_status circles_find(circles_cache *cache, const engine *on, const circles_recipe *recipe,
                           void *stream, const circles **found, spi_error *error);

/* The rows of a midpoint grid, or of one with poles, and of the grid with poles that has twice the
 * samples and `halo` more rows beyond each pole. */
spi_circle_rows circles_coarse_rows(int64_t rings, bool has_poles);
spi_circle_rows circles_fine_rows(spi_circle_rows coarse, int32_t halo);
