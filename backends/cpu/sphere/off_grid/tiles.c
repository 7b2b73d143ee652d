/* A counting sort, in parts that threads count and place by themselves. */
#include "tiles.h"

#include "team.h"

#include <string.h>

enum { MOST_PARTS = 32 };

typedef struct sorting {
    tiling *sorted;
    int64_t parts;
    int32_t *keys;
    int32_t *counts; /* [part][tile], and later where each goes on */
} sorting;

/* With no memory, it only adds up the sizes. */
static sorting lay_out(const spi_scattered *job, int64_t origin, tiling *sorted, carver *memory) {
    *sorted = (tiling){.job = job,
                       .across = job->longitudes / TILE,
                       .origin = origin,
                       .count = least(SLAB, job->count - origin)};
    sorted->tiles = (spi_scattered_rows(job) + TILE - 1) / TILE * sorted->across;
    sorting sort = {.sorted = sorted,
                    .parts = least(MOST_PARTS, 1 + sorted->count / (4 * sorted->tiles + 4096))};
    sorted->order = carve(memory, sorted->count, sizeof(int32_t));
    sorted->starts = carve(memory, sorted->tiles + 2, sizeof(int32_t));
    sort.keys = carve(memory, sorted->count, sizeof(int32_t));
    sort.counts = carve(memory, sort.parts * (sorted->tiles + 1), sizeof(int32_t));
    return sort;
}

int64_t tiling_workspace_bytes(const spi_scattered *job) {
    carver sizes = {0};
    tiling sorted;
    (void)lay_out(job, 0, &sorted, &sizes);
    return sizes.used;
}

static int64_t part_start(const sorting *sort, int64_t part) {
    return sort->sorted->count * part / sort->parts;
}

static void count_part(const void *shared, int64_t part, void *scratch) {
    (void)scratch;
    const sorting *sort = shared;
    const tiling *sorted = sort->sorted;
    const int64_t first = part_start(sort, part);
    const int64_t end = part_start(sort, part + 1);
    int32_t *counts = sort->counts + part * (sorted->tiles + 1);
    memset(counts, 0, ((size_t)sorted->tiles + 1) * sizeof *counts);
    sorted->loops->find_tiles(sorted->job, sorted->origin + first, end - first, sorted->tiles,
                              sort->keys + first);
    for (int64_t i = first; i < end; i++)
        counts[sort->keys[i]]++;
}

static void place_part(const void *shared, int64_t part, void *scratch) {
    (void)scratch;
    const sorting *sort = shared;
    int32_t *next = sort->counts + part * (sort->sorted->tiles + 1);
    const int64_t end = part_start(sort, part + 1);
    for (int64_t i = part_start(sort, part); i < end; i++)
        sort->sorted->order[next[sort->keys[i]]++] = (int32_t)i;
}

geodet_status tiling_sort(const spi_scattered *job, int64_t origin, tiling *sorted,
                          const spi_call *call) {
    const sorting sort = lay_out(job, origin, sorted, &(carver){call->workspace, 0});
    SPI_TRY(off_grid_choose(&sorted->loops, call->error));
    team_loop parts = {
        .task = count_part, .shared = &sort, .count = sort.parts, .points = sorted->count};
    SPI_TRY(team_run(&parts, call));
    int32_t placed = 0;
    for (int64_t tile = 0; tile <= sorted->tiles; tile++) {
        sorted->starts[tile] = placed;
        for (int64_t part = 0; part < sort.parts; part++) {
            int32_t *count = sort.counts + part * (sorted->tiles + 1) + tile;
            placed += *count;
            *count = placed - *count;
        }
    }
    sorted->starts[sorted->tiles + 1] = placed;
    parts.task = place_part;
    return team_run(&parts, call);
}
