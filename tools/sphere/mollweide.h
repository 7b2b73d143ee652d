/* A map in the Mollweide projection, under a title and over a colour bar. */
#pragma once

#include "colour_bar.h"

typedef struct mollweide {
    const double *values; /* in RING order; NaN where masked */
    int64_t nside;
    int64_t width;     /* 300 or more */
    const char *title; /* valid UTF-8 */
    colour_scale scale;
} mollweide;

/* The caller frees its pixels. */
picture mollweide_draw(const mollweide *view);
