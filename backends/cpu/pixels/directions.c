#include "integers.h"
#include "numbering.h"
#include "team.h"

static double colatitude(int64_t nside, int64_t ring) {
    const int64_t from_pole = rings_from_pole(nside, ring);
    if (from_pole >= nside)
        return acos((double)(4 * nside - 2 * ring) / (double)(3 * nside));
    const double angle = 2 * asin((double)from_pole / (sqrt(6) * (double)nside));
    return ring == from_pole ? angle : M_PI - angle;
}

static int64_t pixel_at(const spi_directions *job, int64_t i) {
    return job->pixels ? integer_at(job->pixels, job->pixel_dtype, i) : i;
}

geodet_status pixels_centres(const spi_directions *job, const spi_call *call) {
    (void)call;
    const int64_t nside = job->grid.nside;
#pragma omp parallel for num_threads(team_size(job->count))
    for (int64_t i = 0; i < job->count; i++) {
        const int64_t pixel = pixel_at(job, i);
        double *angles = job->angles + 2 * i;
        if (pixel < 0) {
            angles[0] = angles[1] = NAN;
            continue;
        }
        const ring_place at = ring_place_of(job->grid, pixel);
        angles[0] = colatitude(nside, at.ring);
        angles[1] = M_PI_4 * (double)(2 * at.along + half_steps(nside, at.ring)) /
                    (double)quarter_length(nside, at.ring);
    }
    return GEODET_OK;
}

/* `turn` is geodet/pixels.h's t, and `height` its z. */
static face_place place_in_belt(int64_t nside, double turn, double height) {
    const double middle = (double)nside * (0.5 + turn);
    const double lean = (double)nside * (0.75 * height);
    const int64_t up = (int64_t)floor(middle - lean);
    const int64_t down = (int64_t)floor(middle + lean);
    const int64_t column = (up < down ? up : down) / nside % 4;
    const int64_t row = 1 + up / nside - down / nside;
    return (face_place){4 * row + column, down % nside, nside - 1 - up % nside};
}

static int64_t edges_from_pole(int64_t nside, double distance) {
    const int64_t edges = (int64_t)distance;
    return edges < nside ? edges : nside - 1;
}

/* The order of the operations is geodet/pixels.h's. */
static face_place place_of_direction(int64_t nside, double theta, double phi) {
    const bool south = theta > M_PI_2;
    const double half = (south ? M_PI - theta : theta) / 2;
    double series = 1;
    for (int term = 9; term > 0; term--)
        series = 1 - series * (half * half) / (2 * term * (2 * term + 1));
    const double sine = half * series;
    const double versine = 2 * (sine * sine);
    const double quarters = phi * M_2_PI;
    const double wrapped = quarters - 4 * floor(quarters / 4);
    const double turn = wrapped == 4 ? 0 : wrapped;
    if (versine >= 1.0 / 3)
        return place_in_belt(nside, turn, south ? versine - 1 : 1 - versine);
    const int64_t column = (int64_t)turn;
    const double fraction = turn - (double)column;
    const double radius = (double)nside * (sqrt(6) * sine);
    const int64_t eastward = edges_from_pole(nside, fraction * radius);
    const int64_t westward = edges_from_pole(nside, (1 - fraction) * radius);
    if (south)
        return (face_place){column + 8, eastward, westward};
    return (face_place){column, nside - 1 - westward, nside - 1 - eastward};
}

geodet_status pixels_locate(const spi_directions *job, const spi_call *call) {
    (void)call;
    int64_t *pixels = job->pixels;
#pragma omp parallel for num_threads(team_size(job->count))
    for (int64_t i = 0; i < job->count; i++) {
        const double *angles = job->angles + 2 * i;
        pixels[i] = -1;
        if (angles[0] >= 0 && angles[0] <= M_PI && isfinite(angles[1]))
            pixels[i] =
                number_of(job->grid, place_of_direction(job->grid.nside, angles[0], angles[1]));
    }
    return GEODET_OK;
}

geodet_status pixels_latlon_centres(const spi_directions *job, const spi_call *call) {
    (void)call;
    const spi_latlon grid = job->latlon;
#pragma omp parallel for num_threads(team_size(job->count))
    for (int64_t i = 0; i < job->count; i++) {
        const int64_t pixel = pixel_at(job, i);
        double *angles = job->angles + 2 * i;
        angles[0] = angles[1] = NAN;
        if (pixel >= 0 && pixel < latlon_start(&grid, grid.rings)) {
            const int64_t ring = grid.starts ? last_at_most(grid.starts, grid.rings, (double)pixel)
                                             : pixel / grid.longitudes;
            const int64_t start = latlon_start(&grid, ring);
            const int64_t length = latlon_start(&grid, ring + 1) - start;
            angles[0] = grid.colatitudes[ring];
            angles[1] = (double)(pixel - start) * (2 * M_PI / (double)length);
        }
    }
    return GEODET_OK;
}

/* A bisection with no branch, since directions come in any order. */
static int64_t nearest_ring(const spi_latlon *grid, double theta) {
    const double *first = grid->colatitudes;
    for (int64_t left = grid->rings; left > 1; left -= left / 2) {
        const double *middle = first + left / 2;
        first = theta >= (middle[-1] + middle[0]) / 2 ? middle : first;
    }
    return first - grid->colatitudes;
}

geodet_status pixels_latlon_locate(const spi_directions *job, const spi_call *call) {
    (void)call;
    const spi_latlon grid = job->latlon;
    int64_t *pixels = job->pixels;
#pragma omp parallel for num_threads(team_size(job->count))
    for (int64_t i = 0; i < job->count; i++) {
        const double *angles = job->angles + 2 * i;
        pixels[i] = -1;
        if (!(angles[0] >= 0 && angles[0] <= M_PI && isfinite(angles[1])))
            continue;
        const int64_t ring = nearest_ring(&grid, angles[0]);
        const int64_t start = latlon_start(&grid, ring);
        const int64_t length = latlon_start(&grid, ring + 1) - start;
        const double density = (double)length / (2 * M_PI);
        const double rest = fabs(angles[1]) < 2 * M_PI ? angles[1] : fmod(angles[1], 2 * M_PI);
        const int64_t column = (int64_t)((rest < 0 ? rest + 2 * M_PI : rest) * density + 0.5);
        pixels[i] = start + (column == length ? 0 : column);
    }
    return GEODET_OK;
}
