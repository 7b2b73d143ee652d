/* From maps on the host to their spectra or a smoothed map, on any back end. Each function dies on
 * failure. */
#pragma once

#include "support/cli.h"
#include "support/target.h"

typedef struct estimator {
    const target *where; /* started */
    int64_t nside;
    int64_t lmax;
    int64_t iterations;
    int64_t skies;       /* 1, or 2 for a cross spectrum */
    int64_t maps_in_sky; /* 1; 2 for Q and U; or 3 for I, Q and U */
    bool ring_weights;
    bool allow_aliasing;

    geodet_sht *plans[2]; /* from estimator_plan on: for I, and for Q and U */
    geodet_sht_info info;
} estimator;

/* The options that every command with an analysis has. */
#define ESTIMATOR_OPTIONS(job, backend)                                                            \
    {"lmax", "N", "the highest multipole (default: 3 * nside - 1)", .number = &(job).lmax,         \
     .most = (1 << 24) - 1},                                                                       \
        {"iterations", "N", "refinements of the analysis (default: 3)",                            \
         .number = &(job).iterations, .most = 1000},                                               \
        {"ring-weights", NULL, "use HEALPix's ring weights", .flag = &(job).ring_weights},         \
        {"allow-aliasing", NULL, "take an lmax above 3 * nside - 1",                               \
         .flag = &(job).allow_aliasing},                                                           \
    {                                                                                              \
        "backend", "NAME", "run on this one (default: GEODET_BACKEND, else the best)",             \
            .text = &(backend)                                                                     \
    }

/* Settles an lmax of -1. Refuses, before anything is allocated, a size that the host or the device
 * cannot hold, and an lmax that the pixels cannot resolve. */
void estimator_start(estimator *job, const target *where, int64_t nside);

/* Refuses a mask that the host cannot hold. */
void estimator_expect_room_for_mask(const estimator *job, int64_t nside);

void estimator_plan(estimator *job);
void estimator_free(const estimator *job);

/* For 1, 2 or 3 maps in a sky: TT; EE, BB and EB; or TT, EE, BB, TE, EB and TB. */
int estimator_spectra(const estimator *job);

/* `maps` has shape [maps, pixels], and so has `keep` unless it is null. A report makes the analysis
 * a checked call. Returns lmax + 1 values for each spectrum, which the caller frees. */
double *estimator_run(const estimator *job, const geodet_array *maps, const geodet_array *keep,
                      geodet_report *report);

/* Replaces the maps of one sky. `fwhm` is in radians. */
void estimator_smooth(const estimator *job, const geodet_array *maps, const geodet_array *keep,
                      double fwhm);

/* The spectra of packed coefficients of shape [maps, count] on the device. The caller frees them.
 */
double *estimator_spectrum(const estimator *job, const geodet_array *coefficients);

/* New and unwritten, of shape [rows, length]. */
geodet_array array_create(geodet_dtype dtype, int32_t device, int64_t rows, int64_t length);
