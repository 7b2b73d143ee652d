/* Bounds on the written squared distance W, from products in float32.
 *
 * A cloud's rows and queries are moved to its centre, scaled by a power of two s, and rounded to
 * float32. Let x and y be two such rows, S = |x|^2 + |y|^2, d the dimensions and u = 2^-24. Then
 * |x|^2 + |y|^2 - 2 x.y differs from s^2 W by at most these, to first order:
 *
 *     4 u S          from rounding x and y, and as much again from the centring in float32
 *     2 (d + 1) u S  from the sum of products, in any order, fused or not
 *     2 (d + 2) u S  from W's own rounding
 *
 * As d u <= 2^-8, higher orders add under 1%. The margin m = (5 d + 64) u also covers the few
 * roundings of the norms and bounds below. With score = (1 - m) |y|^2 - 2 x.y,
 *
 *     score + (1 - m) |x|^2 - slack  <=  s^2 W  <=  score + 2 m |y|^2 + (1 + m) |x|^2 + slack,
 *
 * where the slack covers underflow in the products and in W. */
#pragma once

#include "scan.h"

typedef struct frame {
    double scale;
    double greatest_norm; /* |y|^2 */
    int64_t finite_rows;
} frame;

/* A row too far out for float32 has a score of -infinity, and one that is not finite has NaN. */
typedef struct filter {
    float *panels;
    float *widths; /* 2 m |y|^2 for each row; infinite for one too far out */
    frame *frames; /* for each cloud */
    real *centres; /* likewise */
} filter;

static inline double filter_margin(int dims) {
    return (5.0 * dims + 64) * 0x1p-24;
}

static inline double filter_slack(const frame *cloud) {
    return 0x1p-100 + 2 * (REAL_MIN * cloud->scale) * cloud->scale;
}

static inline int64_t filter_panel_floats(int dims) {
    return ((int64_t)dims + 1) * PANEL_ROWS;
}

static inline int64_t filter_bytes(const spi_clouds *clouds) {
    return panels_for(clouds->rows) * (filter_panel_floats(clouds->dims) + PANEL_ROWS) *
               (int64_t)sizeof(float) +
           clouds->count * (int64_t)(sizeof(frame) + (size_t)clouds->dims * sizeof(real));
}

static inline filter filter_in(const spi_clouds *clouds, const void *structure) {
    float *panels = (float *)structure;
    float *widths = panels + panels_for(clouds->rows) * filter_panel_floats(clouds->dims);
    frame *frames = (frame *)(widths + panels_for(clouds->rows) * PANEL_ROWS);
    return (filter){panels, widths, frames, (real *)(frames + clouds->count)};
}

/* Writes the row in the cloud's frame, times `factor`, to every `stride`th float, and returns its
 * squared norm. That is infinite if it is too far out and NaN if it is not finite, and zeros are
 * written for either. */
double TYPED(filter_place_row)(const filter *bounds, int64_t cloud, const real *row, int dims,
                               float factor, float *to, int stride);
