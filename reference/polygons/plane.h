/* Points, rings and polygons, and where a point lies, decided without rounding. */
#pragma once

#include "real.h"
#include "spi_polygons.h"

#include <math.h>

typedef struct point {
    double x;
    double y;
} point;

typedef struct box {
    point least;
    point greatest;
} box;

typedef struct edge {
    point a;
    point b;
} edge;

typedef enum location { OUTSIDE, INSIDE, BOUNDARY } location;

static inline point point_at(const void *data, geodet_dtype precision, int64_t row) {
    return (point){load_real(data, precision, 2 * row), load_real(data, precision, 2 * row + 1)};
}

static inline bool is_finite(point p) {
    return isfinite(p.x) && isfinite(p.y);
}

static inline point minus(point p, point q) {
    return (point){p.x - q.x, p.y - q.y};
}

static inline int64_t first_ring(const spi_polygons *polygons, int64_t polygon) {
    return polygons->polygon_offsets ? polygons->polygon_offsets[polygon] : polygon;
}

static inline int64_t ring_length(const spi_polygons *polygons, int64_t ring) {
    return polygons->ring_offsets[ring + 1] - polygons->ring_offsets[ring];
}

/* The one that starts at the ring's vertex `i`. */
static inline edge ring_edge(const spi_polygons *polygons, int64_t ring, int64_t i) {
    const int64_t first = polygons->ring_offsets[ring];
    const int64_t next = i + 1 < ring_length(polygons, ring) ? i + 1 : 0;
    return (edge){point_at(polygons->vertices, polygons->precision, first + i),
                  point_at(polygons->vertices, polygons->precision, first + next)};
}

static inline box empty_box(void) {
    return (box){{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
}

/* Adding 0 turns -0 into +0. */
static inline box box_with(box extent, point p) {
    return (box){{fmin(extent.least.x, p.x + 0), fmin(extent.least.y, p.y + 0)},
                 {fmax(extent.greatest.x, p.x + 0), fmax(extent.greatest.y, p.y + 0)}};
}

/* Whether min(a, b) - margin <= at <= max(a, b) + margin. */
static inline bool is_between(double at, double a, double b, double margin) {
    return (a < b ? a : b) - margin <= at && at <= (a < b ? b : a) + margin;
}

/* By the even-odd rule over the rings from `ring` up to `end`. */
location locate(point p, const spi_polygons *polygons, int64_t ring, int64_t end);
