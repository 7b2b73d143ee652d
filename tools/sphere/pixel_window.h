/* How much of each multipole survives averaging over HEALPix pixels. */
#pragma once

#include <stdint.h>

enum { PIXEL_WINDOW_REACH = 4 }; /* the greatest lmax, over nside */

/* Fills lmax + 1 values for temperature, and as many for E and B. Those are 0 below l = 2. */
void pixel_window(int64_t nside, int64_t lmax, double *scalar, double *spin);
