/* The rings of a latitude-longitude grid, full or reduced. */
#pragma once

#include "spi_pixels.h"

static inline int64_t latlon_pixels_before(const spi_latlon *grid, int64_t ring) {
    return grid->starts ? (int64_t)grid->starts[ring] : ring * grid->longitudes;
}

static inline int64_t latlon_ring_length(const spi_latlon *grid, int64_t ring) {
    return latlon_pixels_before(grid, ring + 1) - latlon_pixels_before(grid, ring);
}
