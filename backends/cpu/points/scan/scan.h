/* Any number of dimensions, by comparing each query with all its cloud. Panels hold the rows of the
 * whole batch in order, so one may have rows of several clouds. */
#pragma once

#include "points/panels/panels.h"
#include "points/rows/results.h"

/* So many operations on coordinates take about as long as a point of a tree. */
enum { OPERATIONS_WORTH_A_POINT = 1024 };

static inline int64_t panels_for(int64_t rows) {
    return (rows + PANEL_ROWS - 1) / PANEL_ROWS;
}

static inline int64_t panel_bytes(int dims) {
    return (int64_t)dims * PANEL_ROWS * (int64_t)sizeof(real);
}

/* A bit for each of the panel's slots that holds a row of the cloud, of which there is one. */
static inline uint32_t slots_of_cloud(const spi_clouds *clouds, int64_t cloud, int64_t panel) {
    const int64_t before = clouds->offsets[cloud] - panel * PANEL_ROWS;
    const int64_t after = (panel + 1) * PANEL_ROWS - clouds->offsets[cloud + 1];
    return (before > 0 ? UINT32_MAX << before : UINT32_MAX) &
           (after > 0 ? UINT32_MAX >> after : UINT32_MAX);
}

static inline void put_in_panel(real *panel, int slot, const real *row, int dims) {
    for (int64_t axis = 0; axis < dims; axis++)
        panel[axis * PANEL_ROWS + slot] = row[axis];
}

/* With the rows as they are. The last row fills the slots after it. */
static inline void fill_panel(const spi_clouds *clouds, int64_t number, real *panel) {
    for (int slot = 0; slot < PANEL_ROWS; slot++) {
        const int64_t row = number * PANEL_ROWS + slot;
        put_in_panel(panel, slot, row_at(clouds, row < clouds->rows ? row : clouds->rows - 1),
                     clouds->dims);
    }
}

typedef struct scan_kernels {
    tile_scorer *score_tile;
    const panel_kernels *exact;
} scan_kernels;

geodet_status TYPED(scan_choose_kernels)(scan_kernels *kernels, spi_error *error);

/* The parts of a point_method. */
geodet_status TYPED(scan_build)(const spi_clouds *clouds, void *structure, const spi_call *call);
geodet_status TYPED(scan_find_nearest)(const spi_search *job, const spi_call *call);
geodet_status TYPED(scan_count)(const spi_search *job, int64_t *counts, const spi_call *call);
geodet_status TYPED(scan_list)(const row_listing *job, const spi_call *call);
geodet_status TYPED(scan_farthest)(const spi_sampling *job, void *structure, const spi_call *call);
int64_t TYPED(scan_sampling_bytes)(const spi_clouds *clouds);
