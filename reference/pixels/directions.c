#include "elements.h"
#include "faces.h"

#include <math.h>

static void find_centre(spi_healpix grid, int64_t pixel, double *angles) {
    const int64_t nside = grid.nside;
    if (grid.order != GEODET_ORDER_RING)
        pixel = pixel_number((spi_healpix){nside, GEODET_ORDER_RING}, pixel_on_face(grid, pixel));
    int64_t ring = 1;
    for (int64_t after = 4 * nside; after - ring > 1;) {
        const int64_t middle = (ring + after) / 2;
        if (pixels_before_ring(nside, middle) <= pixel)
            ring = middle;
        else
            after = middle;
    }
    const long double from_pole =
        (long double)(ring <= 2 * nside ? ring : 4 * nside - ring) / nside;
    const long double versine = (from_pole < 1 ? from_pole * from_pole : 2 * from_pole - 1) / 3;
    const long double theta = 2 * asinl(sqrtl(versine / 2));
    const int64_t halves = 2 * (pixel - pixels_before_ring(nside, ring)) + ring_shift(nside, ring);
    angles[0] = (double)(ring <= 2 * nside ? theta : M_PIl - theta);
    angles[1] = (double)(M_PIl * halves / (4 * ring_quarter(nside, ring)));
}

geodet_status pixels_centres(const spi_directions *job, const spi_call *call) {
    (void)call;
    for (int64_t i = 0; i < job->count; i++) {
        const int64_t pixel = job->pixels ? element_integer(job->pixels, job->pixel_dtype, i) : i;
        job->angles[2 * i] = job->angles[2 * i + 1] = NAN;
        if (pixel >= 0)
            find_centre(job->grid, pixel, job->angles + 2 * i);
    }
    return GEODET_OK;
}

static double sine(double h) {
    double p = 1;
    for (int i = 18; i > 0; i -= 2)
        p = 1 - p * (h * h) / (i * (i + 1));
    return h * p;
}

static face_pixel locate(int64_t nside, double theta, double phi) {
    const double n = (double)nside;
    const bool north = theta <= M_PI_2;
    const double s = sine((north ? theta : M_PI - theta) / 2);
    const double v = 2 * (s * s);
    const double q = phi * M_2_PI;
    double t = q - 4 * floor(q / 4);
    t = t == 4 ? 0 : t;
    if (v >= 1.0 / 3) {
        const double z = north ? 1 - v : v - 1;
        const int64_t rising = (int64_t)floor(n * (0.5 + t) - n * (0.75 * z));
        const int64_t falling = (int64_t)floor(n * (0.5 + t) + n * (0.75 * z));
        const int64_t a = rising / nside;
        const int64_t b = falling / nside;
        const int64_t face = a == b ? 4 + a % 4 : a < b ? a % 4 : 8 + b % 4;
        return (face_pixel){face, falling % nside, nside - 1 - rising % nside};
    }
    const double f = t - floor(t);
    const double r = n * (sqrt(6) * s);
    const int64_t east = (int64_t)fmin(floor(f * r), n - 1);
    const int64_t west = (int64_t)fmin(floor((1 - f) * r), n - 1);
    return north ? (face_pixel){(int64_t)t, nside - 1 - west, nside - 1 - east}
                 : (face_pixel){8 + (int64_t)t, east, west};
}

geodet_status pixels_locate(const spi_directions *job, const spi_call *call) {
    (void)call;
    for (int64_t i = 0; i < job->count; i++) {
        const double theta = job->angles[2 * i];
        const double phi = job->angles[2 * i + 1];
        ((int64_t *)job->pixels)[i] =
            theta >= 0 && theta <= M_PI && isfinite(phi)
                ? pixel_number(job->grid, locate(job->grid.nside, theta, phi))
                : -1;
    }
    return GEODET_OK;
}
