/* Hashed grids over the polygons' boxes, one for each size of box, all in one block.
 *
 * A grid's cells are at least as large as its boxes, so a polygon has at most four entries, and the
 * block's size follows from the counts. A bucket lists its polygons in rising order. */
#pragma once

#include "runs.h"

enum {
    LEAST_EXPONENT = -1000, /* of a cell's side */
    EXPONENTS = 1024 - LEAST_EXPONENT + 1
};

/* The least x and y, and the negatives of the greatest, rounded to nearest. Rounding keeps order,
 * so a point that is rounded likewise and is strictly inside, or outside, was so before. */
typedef float sides __attribute__((vector_size(16), aligned(4)));

typedef struct level {
    double scale; /* one over a cell's side */
    uint32_t first_bucket;
    uint32_t buckets;
} level;

typedef struct entry {
    sides outer; /* around the polygon and its growth */
    int32_t polygon;
} entry;

typedef struct record {
    sides inner; /* all that is strictly inside this is inside the polygon */
    int32_t first_vertex;
    int32_t end_vertex;
    int32_t first_ring;
    int32_t end_ring;
} record;

typedef struct grid {
    outline_runs runs;
    record *records;
    level *levels;
    entry *entries;
    uint32_t *starts; /* of the buckets, and then the end of the last */
    int32_t *level_count;
} grid;

int64_t grid_workspace_bytes(const spi_polygons *polygons);
grid grid_in(const spi_polygons *polygons, const void *structure);

/* It never falls as `at` rises. */
static inline int64_t cell_along(double at, double scale) {
    const double scaled = smaller(larger(at * scale, -0x1p61), 0x1p61);
    const int64_t truncated = (int64_t)scaled;
    return truncated - ((double)truncated > scaled);
}

static inline uint32_t bucket_of(const level *in, int64_t column, int64_t row) {
    uint64_t hash = (uint64_t)column * 0x9E3779B97F4A7C15U + (uint64_t)row * 0xC2B2AE3D27D4EB4FU;
    hash = (hash ^ hash >> 32) * 0xD6E8FEB86659FD93U;
    return in->first_bucket + (uint32_t)((hash >> 32) * in->buckets >> 32);
}

static inline sides sides_of(const bounds *box) {
    return (sides){(float)box->low[X], (float)box->low[Y], -(float)box->high[X],
                   -(float)box->high[Y]};
}
