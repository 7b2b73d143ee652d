/* A map in the Mollweide projection, over a colour bar. */
#pragma once

#include "program/png_file.h"

typedef struct mollweide {
    const double *values; /* in RING order; NaN where masked */
    int64_t nside;
    int64_t width;
    double low; /* the ends of the colour bar, which may be equal */
    double high;
} mollweide;

/* The caller frees its pixels. */
picture mollweide_draw(const mollweide *view);
