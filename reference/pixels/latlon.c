#include "latlon.h"

#include "elements.h"

#include <math.h>

geodet_status pixels_latlon_centres(const spi_directions *job, const spi_call *call) {
    (void)call;
    const spi_latlon *grid = &job->latlon;
    for (int64_t i = 0; i < job->count; i++) {
        const int64_t pixel = job->pixels ? element_integer(job->pixels, job->pixel_dtype, i) : i;
        job->angles[2 * i] = job->angles[2 * i + 1] = NAN;
        if (pixel < 0 || pixel >= latlon_pixels_before(grid, grid->rings))
            continue;
        int64_t ring = pixel / grid->longitudes;
        while (pixel >= latlon_pixels_before(grid, ring + 1))
            ring++;
        job->angles[2 * i] = grid->colatitudes[ring];
        job->angles[2 * i + 1] = (double)(pixel - latlon_pixels_before(grid, ring)) *
                                 (2 * M_PI / (double)latlon_ring_length(grid, ring));
    }
    return GEODET_OK;
}

static int64_t nearest_pixel(const spi_latlon *grid, double theta, double phi) {
    const double *c = grid->colatitudes;
    int64_t ring = 0;
    while (ring + 1 < grid->rings && theta >= (c[ring] + c[ring + 1]) / 2)
        ring++;
    const int64_t n = latlon_ring_length(grid, ring);
    double r = fmod(phi, 2 * M_PI);
    if (r < 0)
        r += 2 * M_PI;
    return latlon_pixels_before(grid, ring) +
           (int64_t)floor(r * ((double)n / (2 * M_PI)) + 0.5) % n;
}

geodet_status pixels_latlon_locate(const spi_directions *job, const spi_call *call) {
    (void)call;
    for (int64_t i = 0; i < job->count; i++) {
        const double theta = job->angles[2 * i];
        const double phi = job->angles[2 * i + 1];
        ((int64_t *)job->pixels)[i] = theta >= 0 && theta <= M_PI && isfinite(phi)
                                          ? nearest_pixel(&job->latlon, theta, phi)
                                          : -1;
    }
    return GEODET_OK;
}
