/* The four pixels around a direction, and their weights. */
#pragma once

#include "spi_pixels.h"

typedef struct stencil {
    int64_t pixels[4]; /* -1 for no direction; the two after the map's last are the poles */
    double weights[4];
} stencil;

void stencils_find(const spi_interpolation *job, int64_t first, int64_t count, stencil *stencils);

/* The ring nearest to the north pole (0) or the south pole (1). */
int64_t polar_ring_length(const spi_interpolation *job, int pole);
int64_t polar_ring_pixel(const spi_interpolation *job, int pole, int64_t along);
