/* The grids and directions of the pixels' cases. A grid is named as nNSIDE/ORDER, as
 * LATITUDES/RINGSxLONGITUDES, or by a word of reduced.h. */
#pragma once

#include "arrays.h"
#include "reduced.h"

typedef struct pixel_grid {
    int64_t nside; /* 0 unless it is HEALPix */
    geodet_order order;
    int latitudes; /* a geodet_latitudes, for a grid of full rings */
    reduced_kind reduced;
    int64_t rings;
    int64_t longitudes;
} pixel_grid;

/* These must come next, after a slash. */
geodet_order name_order(name_reader *name);
pixel_grid name_pixel_grid(name_reader *name);

/* At least its pixels. */
double pixel_grid_size(const pixel_grid *grid);

geodet_status pixel_grid_create(const pixel_grid *named, geodet_grid **grid);

/* Special directions are on the edges of faces, at the poles, or no direction at all. */
void pick_direction(case_arrays *arrays, double *angles);
