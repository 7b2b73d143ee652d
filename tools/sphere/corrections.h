/* What follows the estimate of a spectrum: dividing by beams and the pixel window, and binning.
 * Each function dies on failure. */
#pragma once

#include "estimate.h"
#include "sky.h"

typedef struct window_request {
    const char *beams[MOST_SKIES]; /* an angle, a FITS file, or null */
    bool pixel_window;
} window_request;

/* Ends the program if a beam is neither. */
void windows_check(const window_request *request);

/* For each sky, and its T, E and B, lmax + 1 factors. The caller frees them. */
double *windows_make(const window_request *request, const estimator *job);

/* `spectra` are estimator_run's. */
void windows_divide(const double *windows, const estimator *job, double *spectra);

enum { FIRST_BINNED = 2 };

/* Means over runs of `width` multipoles from FIRST_BINNED. The last run may be shorter. */
typedef struct bins {
    int64_t width;
    int64_t count;
    double *multipoles; /* the middle of each */
    double *values;     /* `count` for each spectrum */
} bins;

bins bins_make(const estimator *job, const double *spectra, int64_t width);

/* A spectrum whose l (l + 1) C(l) is level across each bin, for a plot. The caller frees it. */
double *bins_as_steps(const bins *binned, int64_t lmax);

void bins_free(const bins *binned);
