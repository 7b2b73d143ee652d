/* A vector holds neighbouring taps of one direction's kernel. */
#include "vectors.h"

#include <math.h>

enum { MOST_VECTORS = SPI_WIDEST_KERNEL / LANES, AHEAD = 12 };

/* The first row and longitude of a stencil, and the polynomials' argument along each. */
typedef struct position {
    int32_t first[2];
    double x[2];
} position;

INLINE bool locate(const spi_scattered *job, int64_t direction, position *found) {
    double angles[2] = {real_at(job->angles, job->angle_dtype, 2 * direction),
                        real_at(job->angles, job->angle_dtype, 2 * direction + 1)};
    if (!(angles[0] >= 0 && angles[0] <= SPI_LAST_COLATITUDE && isfinite(angles[1])))
        return false;
    if (fabs(angles[1]) > SPI_LARGEST_LONGITUDE)
        angles[1] = fmod(angles[1], 2 * M_PI);
    const double half = 0.5 * job->width;
    for (int axis = 0; axis < 2; axis++) {
        const double *scale = job->per_radian[axis];
        const double before = floor(fma(angles[axis], scale[0], -half));
        found->first[axis] = (int32_t)before + 1;
        found->x[axis] =
            1 - 2 * (fma(angles[axis], scale[0], -(before + half)) + angles[axis] * scale[1]);
    }
    found->first[0] += SPI_HALO;
    if ((uint32_t)found->first[1] >= (uint32_t)job->longitudes)
        found->first[1] = (found->first[1] % job->longitudes + job->longitudes) % job->longitudes;
    return true;
}

static void find_tiles(const spi_scattered *job, int64_t first, int64_t count, int32_t none,
                       int32_t *tiles) {
    for (int64_t i = 0; i < count; i++) {
        position at;
        tiles[i] = locate(job, first + i, &at)
                       ? at.first[0] / TILE * (job->longitudes / TILE) + at.first[1] / TILE
                       : none;
    }
}

typedef union taps {
    vector vectors[MOST_VECTORS];
    double numbers[SPI_WIDEST_KERNEL];
} taps;

/* As two polynomials in the square of x, which halves the chain of dependent steps. */
INLINE void weigh(const spi_scattered *job, double x, int vectors, taps *weights) {
    const int terms =
        job->precision == GEODET_FLOAT32 ? SPI_FLOAT32_KERNEL_TERMS : SPI_KERNEL_TERMS;
    const vector *rows = (const vector *)job->polynomials;
    UNROLLED
    for (int v = 0; v < vectors; v++) {
        vector odd = rows[v];
        vector even = rows[MOST_VECTORS + v];
        for (int term = 2; term < terms; term += 2) {
            odd = odd * (x * x) + rows[term * MOST_VECTORS + v];
            even = even * (x * x) + rows[(term + 1) * MOST_VECTORS + v];
        }
        weights->vectors[v] = odd * x + even;
    }
}

INLINE double interpolate(const double *corner, const taps *weights, int width, int vectors) {
    vector columns[MOST_VECTORS] = {0};
    for (int row = 0; row < width; row++, corner += FOOTPRINT) {
        UNROLLED
        for (int v = 0; v < vectors; v++)
            columns[v] += weights[0].numbers[row] * ((const vector *)corner)[v];
    }
    vector sums = {0};
    UNROLLED
    for (int v = 0; v < vectors; v++)
        sums += columns[v] * weights[1].vectors[v];
    double sum = 0;
    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        sum += sums[lane];
    return sum;
}

INLINE void add(double *corner, const taps *weights, double value, int width, int vectors) {
    for (int row = 0; row < width; row++, corner += FOOTPRINT) {
        const double share = value * weights[0].numbers[row];
        UNROLLED
        for (int v = 0; v < vectors; v++)
            ((vector *)corner)[v] += share * weights[1].vectors[v];
    }
}

INLINE void visit(const tile_work *work, bool deposits, int vectors) {
    const spi_scattered job = *work->job;
    const int64_t angle_bytes = job.angle_dtype == GEODET_FLOAT64 ? 16 : 8;
    const int64_t unit = job.precision == GEODET_FLOAT64 ? 8 : 4;
    char *values =
        (deposits ? (char *)job.input : (char *)job.output) + work->first_map * job.count * unit;
    for (int64_t i = 0; i < work->count; i++) {
        const int64_t ahead = work->origin + work->order[least(i + AHEAD, work->readable - 1)];
        __builtin_prefetch((const char *)job.angles + ahead * angle_bytes);
        __builtin_prefetch(values + ahead * unit);
        const int64_t direction = work->origin + work->order[i];
        position at;
        if (!locate(&job, direction, &at))
            continue;
        taps weights[2];
        weigh(&job, at.x[0], vectors, &weights[0]);
        weigh(&job, at.x[1], vectors, &weights[1]);
        double *corner =
            work->footprints + (int64_t)(at.first[0] % TILE) * FOOTPRINT + at.first[1] % TILE;
        for (int64_t map = 0; map < work->maps; map++, corner += FOOTPRINT_NUMBERS) {
            const int64_t index = map * job.count + direction;
            if (deposits)
                add(corner, weights, real_at(values, job.precision, index), job.width, vectors);
            else
                set_real(values, job.precision, index,
                         interpolate(corner, weights, job.width, vectors));
        }
    }
}

INLINE void visit_by_width(const tile_work *work, bool deposits) {
    if (work->job->width <= SPI_WIDEST_KERNEL / 2)
        visit(work, deposits, MOST_VECTORS / 2);
    else
        visit(work, deposits, MOST_VECTORS);
}

static void sample(const tile_work *work) {
    visit_by_width(work, false);
}

static void deposit(const tile_work *work) {
    visit_by_width(work, true);
}

const off_grid_loops OF_PATH(off_grid) = {find_tiles, sample, deposit, OF_PATH(quarter_turn)};
