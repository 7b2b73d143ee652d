#include "corrections.h"

#include "angle.h"
#include "pixel_window.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { T, E, B };

void windows_check(const window_request *request) {
    for (int i = 0; i < MOST_SKIES; i++) {
        const char *beam = request->beams[i];
        if (beam && isnan(angle_of_text(beam)) && access(beam, F_OK) != 0)
            die_of_usage(
                "--beam%s is '%s', expected a FITS file or an angle such as " ANGLE_EXAMPLES,
                i ? "2" : "", beam);
    }
}

/* The first field that the spectra use. E and B start at l = 2. */
static int first_field(const estimator *job) {
    return job->maps_in_sky == 2 ? E : T;
}

static int last_field(const estimator *job) {
    return job->maps_in_sky == 1 ? T : B;
}

static void fill_beam(const char *beam, const estimator *job, double *factors) {
    const int64_t length = job->lmax + 1;
    const double fwhm = beam ? angle_of_text(beam) : 0;
    fits_cause cause;
    if (isnan(fwhm))
        require_fits(beam_file_read(beam, job->lmax, factors, &cause), &cause);
    for (int field = first_field(job); field <= last_field(job); field++) {
        double *own = factors + field * length;
        if (!isnan(fwhm))
            require_ok(geodet_gaussian_beam(
                fwhm, field == T ? 0 : 2,
                &(geodet_array){own, GEODET_FLOAT64, GEODET_HOST, 1, {length}}));
        for (int64_t l = field == T ? 0 : 2; l < length; l++)
            if (!isnormal(own[l] * own[l]))
                die("the beam %s is %g at l = %" PRId64 ", too small or no number to divide by%s",
                    beam, own[l], l, l > 2 ? "; give a lower --lmax" : "");
    }
}

double *windows_make(const window_request *request, const estimator *job) {
    if (request->pixel_window && job->lmax > PIXEL_WINDOW_REACH * job->nside)
        die("--pixel-window reaches l = %" PRId64 ", and lmax is %" PRId64,
            PIXEL_WINDOW_REACH * job->nside, job->lmax);
    const int64_t length = job->lmax + 1;
    double *windows = allocate_zeroed((size_t)(job->skies * STOKES * length), sizeof *windows);
    for (int64_t i = 0; i < job->skies; i++)
        fill_beam(request->beams[i] ? request->beams[i] : request->beams[0], job,
                  windows + i * STOKES * length);
    if (request->pixel_window) {
        double *pixel = allocate_zeroed(2 * (size_t)length, sizeof *pixel);
        pixel_window(job->nside, job->lmax, pixel, pixel + length);
        for (int64_t row = 0; row < job->skies * STOKES; row++)
            for (int64_t l = 0; l < length; l++)
                windows[row * length + l] *= pixel[(row % STOKES != T) * length + l];
        free(pixel);
    }
    return windows;
}

void windows_divide(const double *windows, const estimator *job, double *spectra) {
    static const int pairs[][2] = {{T, T}, {E, E}, {B, B}, {T, E}, {E, B}, {T, B}};
    const int64_t length = job->lmax + 1;
    const double *last = windows + (job->skies - 1) * STOKES * length;
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        const int left = pairs[i][0];
        const int right = pairs[i][1];
        if (left < first_field(job) || right > last_field(job))
            continue;
        for (int64_t l = right == T ? 0 : 2; l < length; l++)
            spectra[l] /= windows[left * length + l] * last[right * length + l];
        spectra += length;
    }
}

bins bins_make(const estimator *job, const double *spectra, int64_t width) {
    const int64_t count = (job->lmax - FIRST_BINNED) / width + 1;
    const bins made = {width, count, allocate_zeroed((size_t)count, sizeof(double)),
                       allocate_zeroed((size_t)(count * estimator_spectra(job)), sizeof(double))};
    for (int64_t bin = 0; bin < count; bin++) {
        const int64_t first = FIRST_BINNED + bin * width;
        const int64_t end = bin + 1 < count ? first + width : job->lmax + 1;
        made.multipoles[bin] = (double)(first + end - 1) / 2;
        for (int i = 0; i < estimator_spectra(job); i++)
            for (int64_t l = first; l < end; l++)
                made.values[i * count + bin] +=
                    spectra[i * (job->lmax + 1) + l] / (double)(end - first);
    }
    return made;
}

double *bins_as_steps(const bins *binned, int64_t lmax) {
    double *steps = allocate_zeroed((size_t)lmax + 1, sizeof *steps);
    for (int64_t l = FIRST_BINNED; l <= lmax; l++) {
        const int64_t bin = (l - FIRST_BINNED) / binned->width;
        const double middle = binned->multipoles[bin];
        steps[l] = binned->values[bin] * (middle * (middle + 1) / (double)(l * (l + 1)));
    }
    return steps;
}

void bins_free(const bins *binned) {
    free(binned->multipoles);
    free(binned->values);
}
