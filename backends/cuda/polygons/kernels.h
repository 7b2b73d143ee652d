/* A polygon lies on the level of a grid whose cells, a power of two wide, are just wider than its
 * box, and so in at most four cells. The cells of all levels share one hash table. So the size of
 * the structure does not depend on where the polygons are, or on how large. */
#pragma once

#include "common/sorting.h"
#include "spi_polygons.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Chain i of level L has the 16^(L + 1) edges from vertex i 16^(L + 1) on, across rings. */
enum { CHAIN_LEVELS = 4, CHAIN_BITS = 4 };

static inline int64_t chain_count(int64_t vertices, int level) {
    return larger(vertices - 1, 0) >> CHAIN_BITS * (level + 1);
}

typedef struct outlines {
    spi_polygons lists;         /* with all of them on the device */
    void *chains[CHAIN_LEVELS]; /* their boxes; null if there are none */
} outlines;

enum { GRID_LEVELS = 2048, GRID_CELLS_EACH = 4 };

typedef struct __attribute__((aligned(16))) grid_entry {
    float low[2]; /* around the grown polygon */
    float high[2];
    int32_t polygon;
    int32_t level;
    int32_t first; /* the vertices of its first ring */
    int32_t end;
} grid_entry;

typedef struct polygon_grid {
    outlines outlines;
    int32_t *levels;     /* how many are in use, and then which */
    int32_t *starts;     /* of each bucket's entries, and the end */
    grid_entry *entries; /* by bucket, and then by polygon */
    int32_t bucket_bits;
} polygon_grid;

typedef struct grid_scratch {
    sorting cells;
    grid_entry *polygons;
    uint8_t *levels_used; /* and after them, whether the grid is crowded */
} grid_scratch;

cudaError_t polygons_box_chains(const outlines *all, cudaStream_t stream);

cudaError_t polygons_build_grid(const polygon_grid *grid, const grid_scratch *scratch,
                                cudaStream_t stream);

/* `rows_after` receives the number of rows from the first that is not finite on, or 0. */
cudaError_t polygons_check_rows(const spi_plane_points *points, uint64_t *rows_after,
                                cudaStream_t stream);

typedef enum join_step { JOIN_LABEL, JOIN_COUNT, JOIN_LIST } join_step;

cudaError_t polygons_join(const polygon_grid *grid, const spi_join *given, join_step step,
                          const spi_call *call);

enum { RING_SUMMARY_BYTES = 64 };

/* `summaries` has room for each ring's. */
cudaError_t polygons_launch_measure(const spi_measuring *given, const outlines *all,
                                    void *summaries, cudaStream_t stream);

#ifdef __cplusplus
}
#endif
