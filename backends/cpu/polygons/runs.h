/* Boxes around runs of consecutive vertices, so that a large outline costs its logarithm.
 *
 * Run i of a tier reaches from vertex i << shift to vertex (i + 1) << shift, both included. Runs
 * take no notice of where rings end, so their number follows from that of the vertices. */
#pragma once

#include "plane.h"
#include "team.h"

enum { SHORTEST_SHIFT = 4, SHORTEST_RUN = 1 << SHORTEST_SHIFT, TIER_SHIFT = 2, MOST_TIERS = 14 };

typedef struct outline_runs {
    spi_plane_points vertices;
    const int64_t *ring_offsets;
    bounds *tiers[MOST_TIERS];
    int tier_count;
} outline_runs;

/* The threads for a pass over so many vertices. */
static inline int team_for(int64_t vertices) {
    return team_size(vertices / SHORTEST_RUN);
}

static inline int tier_shift(int tier) {
    return SHORTEST_SHIFT + TIER_SHIFT * tier;
}

static inline const bounds *run_at(const outline_runs *runs, int tier, int64_t vertex) {
    return &runs->tiers[tier][vertex >> tier_shift(tier)];
}

int64_t runs_bytes(const spi_polygons *polygons);
outline_runs runs_in(const spi_polygons *polygons, const void *memory);
void runs_build(const outline_runs *runs);
