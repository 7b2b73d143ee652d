/* Bilinear interpolation, as geodet/pixels.h writes it. */
#include "elements.h"
#include "faces.h"
#include "latlon.h"

/* Rings count from 0. Ring -1 and the one after the last are the poles. */
static bool is_pole(const spi_interpolation *job, int64_t ring) {
    return ring < 0 || ring == job->rings.rings;
}

static int64_t length_of(const spi_interpolation *job, int64_t ring) {
    return job->healpix.nside ? 4 * ring_quarter(job->healpix.nside, ring + 1)
                              : latlon_ring_length(&job->rings, ring);
}

static double colatitude_of(const spi_interpolation *job, int64_t ring) {
    return ring < 0 ? 0 : is_pole(job, ring) ? M_PI : job->rings.colatitudes[ring];
}

static int64_t pixel_of(const spi_interpolation *job, int64_t ring, int64_t column) {
    const spi_healpix grid = job->healpix;
    if (grid.nside == 0)
        return latlon_pixels_before(&job->rings, ring) + column;
    return pixel_number(grid, pixel_on_ring(grid.nside, ring + 1, column));
}

typedef struct term {
    int64_t pixel; /* the north pole is the pixel after the last, and the south pole the next */
    double weight;
} term;

static void find_on_ring(const spi_interpolation *job, int64_t ring, double turn, double share,
                         term *two) {
    double west = job->by_longitude ? 0 : 1;
    double east = 0;
    if (is_pole(job, ring)) {
        two[0].pixel = two[1].pixel = job->pixels + (ring >= 0);
    } else {
        const int64_t n = length_of(job, ring);
        const bool shifted = job->healpix.nside && ring_shift(job->healpix.nside, ring + 1);
        const double u = turn * (double)n - (shifted ? 0.5 : 0);
        two[0].pixel = pixel_of(job, ring, ((int64_t)floor(u) + n) % n);
        two[1].pixel = pixel_of(job, ring, ((int64_t)floor(u) + 1) % n);
        east = job->by_longitude ? (double)n * (1 / (2 * M_PI)) : u - floor(u);
        west -= east;
    }
    two[0].weight = working(job->precision, share * west);
    two[1].weight = working(job->precision, share * east);
}

/* False if it is no direction. */
static bool find_terms(const spi_interpolation *job, int64_t i, term *four) {
    double theta = element_real(job->angles, job->angle_precision, 2 * i);
    const double phi = element_real(job->angles, job->angle_precision, 2 * i + 1);
    if (theta == (double)(float)M_PI)
        theta = M_PI;
    if (!(theta >= 0 && theta <= M_PI && isfinite(phi)))
        return false;
    int64_t above = -1;
    for (int64_t below = job->rings.rings; below - above > 1;) {
        const int64_t middle = (above + below) / 2;
        if (colatitude_of(job, middle) <= theta && colatitude_of(job, middle) < M_PI)
            above = middle;
        else
            below = middle;
    }
    const double gap = colatitude_of(job, above + 1) - colatitude_of(job, above);
    const double t = (job->by_colatitude ? 1 : theta - colatitude_of(job, above)) / gap;
    double r = fmod(phi, 2 * M_PI);
    if (r < 0)
        r += 2 * M_PI;
    find_on_ring(job, above, r * (1 / (2 * M_PI)), (job->by_colatitude ? 0 : 1) - t, four);
    find_on_ring(job, above + 1, r * (1 / (2 * M_PI)), t, four + 2);
    return true;
}

static int64_t ring_beside(const spi_interpolation *job, int pole) {
    return pole ? job->rings.rings - 1 : 0;
}

static double ring_mean(const spi_interpolation *job, int64_t map, int64_t ring) {
    const int64_t n = length_of(job, ring);
    double sum = 0;
    for (int64_t first = 0; first < SPI_POLE_SUMS; first++) {
        double part = 0;
        for (int64_t column = first; column < n; column += SPI_POLE_SUMS)
            part += element_real(job->input, job->precision,
                                 map * job->pixels + pixel_of(job, ring, column));
        sum += part;
    }
    return working(job->precision, sum / (double)n);
}

geodet_status pixels_interpolate(const spi_interpolation *job, const spi_call *call) {
    const geodet_dtype dtype = job->precision;
    void *poles = call->workspace;
    for (int64_t map = 0; map < job->batch; map++)
        for (int pole = 0; pole < 2; pole++)
            element_set_real(poles, dtype, 2 * map + pole,
                             ring_mean(job, map, ring_beside(job, pole)));
    for (int64_t i = 0; i < job->count; i++) {
        term terms[4];
        const bool exists = find_terms(job, i, terms);
        for (int64_t map = 0; map < job->batch; map++) {
            double p[4] = {NAN, NAN, NAN, NAN};
            for (int k = 0; k < 4 && exists; k++) {
                const int64_t pole = terms[k].pixel - job->pixels;
                const double value =
                    pole >= 0 ? element_real(poles, dtype, 2 * map + pole)
                              : element_real(job->input, dtype, map * job->pixels + terms[k].pixel);
                p[k] = working(dtype, terms[k].weight * value);
            }
            element_set_real(job->output, dtype, map * job->count + i,
                             working(dtype, p[0] + p[1]) + working(dtype, p[2] + p[3]));
        }
    }
    return GEODET_OK;
}

geodet_status pixels_list_terms(const spi_interpolation *job, const spi_call *call) {
    (void)call;
    for (int64_t i = 0; i < job->count; i++) {
        term terms[4] = {{-1, 0}, {-1, 0}, {-1, 0}, {-1, 0}};
        (void)find_terms(job, i, terms);
        for (int k = 0; k < 4; k++) {
            job->groups[4 * i + k] = (int32_t)terms[k].pixel;
            for (int64_t map = 0; map < job->batch; map++)
                element_set_real(job->terms, job->precision, (4 * i + k) * job->batch + map,
                                 terms[k].weight * element_real(job->input, job->precision,
                                                                map * job->count + i));
        }
    }
    return GEODET_OK;
}

geodet_status pixels_place_sums(const spi_interpolation *job, const spi_call *call) {
    (void)call;
    const geodet_dtype dtype = job->precision;
    for (int64_t map = 0; map < job->batch; map++) {
        for (int64_t pixel = 0; pixel < job->pixels; pixel++)
            element_copy(job->output, map * job->pixels + pixel, job->sums,
                         pixel * job->batch + map, dtype);
        for (int pole = 0; pole < 2; pole++) {
            const int64_t ring = ring_beside(job, pole);
            const int64_t n = length_of(job, ring);
            const double sum =
                element_real(job->sums, dtype, (job->pixels + pole) * job->batch + map);
            for (int64_t column = 0; column < n; column++) {
                const int64_t at = map * job->pixels + pixel_of(job, ring, column);
                element_set_real(job->output, dtype, at,
                                 element_real(job->output, dtype, at) +
                                     working(dtype, sum / (double)n));
            }
        }
    }
    return GEODET_OK;
}
