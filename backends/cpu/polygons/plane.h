/* Places and boxes in the plane, in float64 whatever an array holds. */
#pragma once

#include "spi_polygons.h"

#include <math.h>

enum { X, Y, AXES };

typedef struct spot {
    double at[AXES];
} spot;

typedef struct bounds {
    double low[AXES];
    double high[AXES];
} bounds;

static const bounds NO_BOUNDS = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};

static inline spot spot_of(const spi_plane_points *points, int64_t row) {
    if (points->precision == GEODET_FLOAT64)
        return ((const spot *)points->data)[row];
    const float *at = (const float *)points->data + AXES * row;
    return (spot){{at[X], at[Y]}};
}

static inline const void *spot_address(const spi_plane_points *points, int64_t row) {
    return (const char *)points->data + row * (points->precision == GEODET_FLOAT64 ? 16 : 8);
}

static inline bool spot_is_finite(spot point) {
    return isfinite(point.at[X]) & isfinite(point.at[Y]);
}

static inline spi_plane_points vertices_of(const spi_polygons *polygons) {
    return (spi_plane_points){polygons->vertices, polygons->vertex_count, polygons->precision};
}

static inline int64_t rings_before(const spi_polygons *polygons, int64_t polygon) {
    return polygons->polygon_offsets ? polygons->polygon_offsets[polygon] : polygon;
}

static inline double smaller(double a, double b) {
    return a < b ? a : b;
}

static inline double larger(double a, double b) {
    return a > b ? a : b;
}

static inline void bounds_join(bounds *box, const bounds *other) {
    for (int axis = 0; axis < AXES; axis++) {
        box->low[axis] = smaller(box->low[axis], other->low[axis]);
        box->high[axis] = larger(box->high[axis], other->high[axis]);
    }
}

static inline void bounds_add(bounds *box, spot other) {
    bounds_join(box, &(bounds){{other.at[X], other.at[Y]}, {other.at[X], other.at[Y]}});
}

static inline bounds bounds_of_rows(const spi_plane_points *points, int64_t first, int64_t end) {
    bounds box = NO_BOUNDS;
    for (int64_t row = first; row < end; row++)
        bounds_add(&box, spot_of(points, row));
    return box;
}

/* With +0 for -0. */
static inline bounds bounds_unsigned_zeros(const bounds *box) {
    return (bounds){{box->low[X] + 0, box->low[Y] + 0}, {box->high[X] + 0, box->high[Y] + 0}};
}

/* Rounding keeps order, so a place that is clear of a box is clear of all that lies in it. */
static inline bool is_clear_of(spot point, const bounds *around, double reach) {
    return (point.at[X] < around->low[X] - reach) | (point.at[X] > around->high[X] + reach) |
           (point.at[Y] < around->low[Y] - reach) | (point.at[Y] > around->high[Y] + reach);
}

/* The sign of (b - a) x (p - a), exactly. */
int exact_side(spot a, spot b, spot p);
