/* Spectra as SVG: l (l + 1) C(l) / 2 pi against l. */
#pragma once

#include <stdint.h>
#include <stdio.h>

typedef struct spectrum_plot {
    const char *title;
    const char *subtitle;
    const char *unit; /* of C(l); may be "" */
    int64_t lmax;
    const double *measured; /* lmax + 1 finite values */
    const double *model;    /* the same, or null */
} spectrum_plot;

void plot_spectrum(FILE *out, const spectrum_plot *plot);
