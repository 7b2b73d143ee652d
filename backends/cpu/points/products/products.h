/* Products of rows in float32, which may be fused. This folder is compiled for each path. */
#pragma once

#include "path.h"

#include <stdint.h>

/* A panel holds its rows side by side, one axis after another, and a tile its queries likewise. */
enum { PANEL_ROWS = 32, TILE_QUERIES = 12 };

typedef struct tile_scores {
    _Alignas(64) float scores[TILE_QUERIES][PANEL_ROWS];
    uint32_t passed[TILE_QUERIES]; /* a bit for each row whose score is up to the query's cut */
} tile_scores;

/* A score is the product of a query and a row, plus the row's number in one further axis of the
 * panel. Returns a bit for each query that any row passes. */
typedef uint32_t tile_scorer(const float *panel, const float *tile, int dims, const float *cuts,
                             tile_scores *result);

#define SCORER_OF(path) score_tile_##path
tile_scorer FOR_EACH_PATH(SCORER_OF);
