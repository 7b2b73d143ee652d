/* Pixel orders and directions on the host. Of `grid`, they read the path, nside and order. */
#pragma once

#include "fits.h"

/* In place, from the other order. */
fits_status change_order(const map_file *grid, void *elements, int64_t element_bytes,
                         bool to_nested, fits_cause *cause);

/* From the grid's order to the other one. */
fits_status renumber_pixels(const map_file *grid, int64_t *pixels, int64_t count,
                            fits_cause *cause);

/* `angles` has a colatitude and a longitude for each pixel. */
fits_status find_centres(const map_file *grid, const int64_t *pixels, int64_t count, double *angles,
                         fits_cause *cause);
fits_status find_pixels(const map_file *grid, const double *angles, int64_t count, int64_t *pixels,
                        fits_cause *cause);
