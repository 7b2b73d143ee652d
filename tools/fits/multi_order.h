/* Maps whose cells differ in size. NEST pixel p of nside n has the number 4 n^2 + p. */
#pragma once

#include "fits.h"

fits_status find_finest_nside(const map_file *file, int64_t *nside, fits_cause *cause);

/* In NEST order. A cell gives its value to each of its pixels, and a pixel that holds smaller cells
 * takes their mean by area. `values` starts as NaN. */
fits_status spread_cells(const map_file *file, double *values, fits_cause *cause);
