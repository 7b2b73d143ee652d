#include "circles.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct circles_cache {
    pthread_mutex_t lock;
    circles of[2];
};

geodet_status circles_cache_create(circles_cache **cache, spi_error *error) {
    *cache = calloc(1, sizeof **cache);
    if (!*cache)
        return SPI_FAIL(error, GEODET_ERROR_MEMORY, "the host has no memory for a plan");
    pthread_mutex_init(&(*cache)->lock, NULL);
    return GEODET_OK;
}

static void release(const circles *made) {
    spi_error ignored;
    const place home = engine_place(&made->on, &ignored);
    /* First, since it waits for the queued work that the plan may still serve. */
    place_release(&home, made->tables);
    if (made->plan)
        sphere_of(&made->on)->circles_destroy(made->plan);
}

void circles_cache_destroy(circles_cache *cache) {
    if (!cache)
        return;
    for (int i = 0; i < 2 && cache->of[i].plan; i++)
        release(&cache->of[i]);
    pthread_mutex_destroy(&cache->lock);
    free(cache);
}

static geodet_status fill_tables(const circles_recipe *recipe, const place *home, double **tables) {
    const place host = place_host(home->call.error);
    const int64_t bytes = recipe->table_count * (int64_t)sizeof(double);
    void *filled = NULL;
    SPI_TRY(place_allocate(&host, bytes, "the meridians' tables", &filled));
    memset(filled, 0, (size_t)bytes);
    recipe->fill(recipe->owner, filled);
    void *kept = NULL;
    geodet_status status = place_allocate(home, bytes, "the meridians' tables", &kept);
    if (status == GEODET_OK)
        status = place_copy(home, kept, &host, filled, bytes);
    place_release(&host, filled);
    *tables = kept;
    return status;
}

static geodet_status make(const engine *on, const circles_recipe *recipe, void *stream,
                          circles *slot, spi_error *error) {
    place home = engine_place(on, error);
    home.call.stream = stream;
    SPI_TRY(place_refuse_capture(&home, "the first exact analysis of a plan"));
    circles made = {.on = *on};
    geodet_status status = fill_tables(recipe, &home, &made.tables);
    if (status == GEODET_OK)
        status = sphere_of(on)->circles_create(&recipe->sizes, &made.plan, &made.workspace_bytes,
                                               &home.call);
    if (status == GEODET_OK)
        *slot = made;
    else
        release(&made);
    return status;
}

geodet_status circles_find(circles_cache *cache, const engine *on, const circles_recipe *recipe,
                           void *stream, const circles **found, spi_error *error) {
    pthread_mutex_lock(&cache->lock);
    circles *slot = &cache->of[cache->of[0].plan && cache->of[0].on.plugin != on->plugin];
    const geodet_status status = slot->plan ? GEODET_OK : make(on, recipe, stream, slot, error);
    pthread_mutex_unlock(&cache->lock);
    *found = slot;
    return status;
}

spi_circle_rows circles_coarse_rows(int64_t rings, bool has_poles) {
    return (spi_circle_rows){.rows = (int32_t)rings,
                             .samples = 2 * (int32_t)(rings - has_poles),
                             .mirror = has_poles ? 0 : -1,
                             .sign = 1};
}

/* Sample 0 of both is at one colatitude, so a midpoint grid's pole is the fine sample -1. */
spi_circle_rows circles_fine_rows(spi_circle_rows coarse, int32_t halo) {
    return (spi_circle_rows){.rows = coarse.samples + 1 + 2 * halo,
                             .samples = 2 * coarse.samples,
                             .first = coarse.mirror - halo,
                             .mirror = 2 * coarse.mirror,
                             .sign = 1};
}
