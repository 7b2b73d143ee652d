/* Points in the plane, and the back end for them. */
#pragma once

#include "dispatch/pairs.h"
#include "runtime/number_lists.h"
#include "spi_polygons.h"

/* Checks an array of shape [rows, 2]. */
geodet_status plane_check(const geodet_array *points, const char *name, spi_error *error);

/* A checked array, with `data` in place of its own. */
static inline spi_plane_points plane_points(const geodet_array *points, const void *data) {
    return (spi_plane_points){data, points->shape[0], points->dtype};
}

static inline int64_t plane_bytes(const geodet_array *points) {
    return 2 * points->shape[0] * geodet_dtype_bytes(points->dtype);
}

/* Makes one label for each of `rows` points the next operand. */
geodet_status plane_add_labels(operation *op, int64_t rows, const geodet_array *labels,
                               spi_error *error);
