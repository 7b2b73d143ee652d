#include "runs.h"

static int64_t tier_length(int64_t vertices, int tier) {
    return (vertices >> tier_shift(tier)) + 1;
}

static int count_tiers(int64_t vertices) {
    int tiers = 1;
    while (tiers < MOST_TIERS && vertices >> tier_shift(tiers) > 0)
        tiers++;
    return tiers;
}

int64_t runs_bytes(const spi_polygons *polygons) {
    int64_t runs = 0;
    for (int tier = 0; tier < count_tiers(polygons->vertex_count); tier++)
        runs += tier_length(polygons->vertex_count, tier);
    return runs * (int64_t)sizeof(bounds);
}

outline_runs runs_in(const spi_polygons *polygons, const void *memory) {
    outline_runs runs = {vertices_of(polygons), polygons->ring_offsets,
                         .tier_count = count_tiers(polygons->vertex_count)};
    bounds *next = (bounds *)memory;
    for (int tier = 0; tier < runs.tier_count; tier++) {
        runs.tiers[tier] = next;
        next += tier_length(polygons->vertex_count, tier);
    }
    return runs;
}

void runs_build(const outline_runs *runs) {
    const int64_t vertices = runs->vertices.rows;
#pragma omp parallel for num_threads(team_for(vertices))
    for (int64_t run = 0; run < tier_length(vertices, 0); run++) {
        const int64_t end = (run + 1) * SHORTEST_RUN + 1;
        runs->tiers[0][run] =
            bounds_of_rows(&runs->vertices, run * SHORTEST_RUN, end < vertices ? end : vertices);
    }
    for (int tier = 1; tier < runs->tier_count; tier++) {
        for (int64_t run = 0; run < tier_length(vertices, tier); run++)
            runs->tiers[tier][run] = NO_BOUNDS;
        for (int64_t part = 0; part < tier_length(vertices, tier - 1); part++)
            bounds_join(&runs->tiers[tier][part >> TIER_SHIFT], &runs->tiers[tier - 1][part]);
    }
}
