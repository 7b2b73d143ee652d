/* Whether one ring lies within another. */
#pragma once

#include "runtime/array.h"
#include "spi_polygons.h"

typedef struct vertex {
    double at[2];
} vertex;

/* The polygons' vertices are on the host. */
static inline vertex vertex_at(const spi_polygons *polygons, int64_t row) {
    return (vertex){{real_at(polygons->vertices, polygons->precision, 2 * row),
                     real_at(polygons->vertices, polygons->precision, 2 * row + 1)}};
}

typedef struct extent {
    double low[2];
    double high[2];
} extent;

/* The box around a ring that has a vertex. */
extent ring_extent(const spi_polygons *polygons, int64_t ring);

/* True only if it is certain: the rings are the same, or `inner` is inside `outer` and nowhere
 * meets it. Rounding or a tangle gives false, which costs a search time and never changes its
 * result. */
bool ring_is_within(const spi_polygons *polygons, int64_t inner, int64_t outer);
