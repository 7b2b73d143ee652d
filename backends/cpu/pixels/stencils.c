#include "stencils.h"

#include "numbering.h"

static const double TURNS_PER_RADIAN = 1 / (2 * M_PI);

/* Rings count from 0 here. */
static int64_t ring_length(const spi_interpolation *job, int64_t ring) {
    return job->healpix.nside
               ? 4 * quarter_length(job->healpix.nside, ring + 1)
               : latlon_start(&job->rings, ring + 1) - latlon_start(&job->rings, ring);
}

/* For an nside that is a power of two. */
static face_place ring_to_face(int64_t nside, ring_place on) {
    const int64_t quarter = quarter_length(nside, on.ring);
    if (quarter < nside) {
        const int64_t column = on.along / quarter;
        const int64_t east = on.along % quarter;
        const int64_t west = quarter - 1 - east;
        return on.ring < nside ? (face_place){column, nside - 1 - west, nside - 1 - east}
                               : (face_place){8 + column, east, west};
    }
    /* The pixels' edges that lie to the west, among those that rise and those that fall. */
    const int bits = __builtin_ctzll((unsigned long long)nside);
    const int64_t twice = 2 * on.along + half_steps(nside, on.ring);
    const int64_t up = (twice + on.ring - nside) >> 1;
    const int64_t down = (twice + 3 * nside - on.ring) >> 1;
    const int64_t row = 1 + (up >> bits) - (down >> bits);
    return (face_place){4 * row + ((up < down ? up : down) >> bits & 3), down & (nside - 1),
                        ~up & (nside - 1)};
}

static int64_t ring_pixel(const spi_interpolation *job, int64_t ring, int64_t along) {
    const spi_healpix grid = job->healpix;
    if (grid.nside == 0)
        return latlon_start(&job->rings, ring) + along;
    if (grid.order == GEODET_ORDER_RING)
        return ring_start(grid.nside, ring + 1) + along;
    return number_of(grid, ring_to_face(grid.nside, (ring_place){ring + 1, along}));
}

int64_t polar_ring_length(const spi_interpolation *job, int pole) {
    return ring_length(job, pole * (job->rings.rings - 1));
}

int64_t polar_ring_pixel(const spi_interpolation *job, int pole, int64_t along) {
    return ring_pixel(job, pole * (job->rings.rings - 1), along);
}

static inline void fill_half(const spi_interpolation *job, int64_t ring, double turn, double share,
                             int64_t *pixels, double *weights) {
    double eastern = 0;
    pixels[0] = pixels[1] = job->pixels + (ring >= 0);
    if (ring >= 0 && ring < job->rings.rings) {
        const int64_t n = ring_length(job, ring);
        const int64_t halves = job->healpix.nside ? half_steps(job->healpix.nside, ring + 1) : 0;
        const double position = turn * (double)n - 0.5 * (double)halves;
        const int64_t before = position < 0 ? -1 : (int64_t)position;
        const int64_t west = before < 0 ? n - 1 : before == n ? 0 : before;
        pixels[0] = ring_pixel(job, ring, west);
        pixels[1] = ring_pixel(job, ring, west + 1 == n ? 0 : west + 1);
        eastern = job->by_longitude ? (double)n * TURNS_PER_RADIAN : position - floor(position);
    }
    weights[0] = share * (!job->by_longitude - eastern);
    weights[1] = share * eastern;
}

static inline double angle_at(const spi_interpolation *job, int64_t i) {
    return job->angle_precision == GEODET_FLOAT32 ? (double)((const float *)job->angles)[i]
                                                  : ((const double *)job->angles)[i];
}

void stencils_find(const spi_interpolation *job, int64_t first, int64_t count, stencil *stencils) {
    const double *colatitudes = job->rings.colatitudes;
    const int64_t rings = job->rings.rings;
    const int64_t above_pole = rings - (colatitudes[rings - 1] == M_PI);
    for (stencil *own = stencils; own < stencils + count; own++, first++) {
        const double given = angle_at(job, 2 * first);
        const double theta = given == (double)(float)M_PI ? M_PI : given;
        const double phi = angle_at(job, 2 * first + 1);
        if (!(theta >= 0 && theta <= M_PI && isfinite(phi))) {
            *own = (stencil){{-1, -1, -1, -1}, {0}};
            continue;
        }
        const int64_t ring =
            theta < colatitudes[0] ? -1 : last_at_most(colatitudes, above_pole, theta);
        const double top = ring < 0 ? 0 : colatitudes[ring];
        const double bottom = ring + 1 == rings ? M_PI : colatitudes[ring + 1];
        const double southern = (job->by_colatitude ? 1 : theta - top) / (bottom - top);
        const double rest = fabs(phi) < 2 * M_PI ? phi : fmod(phi, 2 * M_PI);
        const double turn = (rest < 0 ? rest + 2 * M_PI : rest) * TURNS_PER_RADIAN;
        fill_half(job, ring, turn, !job->by_colatitude - southern, own->pixels, own->weights);
        fill_half(job, ring + 1, turn, southern, own->pixels + 2, own->weights + 2);
    }
}
