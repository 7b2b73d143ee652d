/* HEALPix's ring weights.
 *
 * With n(r) the pixels of ring r and its mirror, u(r) = n(r) w(r) is the shortest vector that makes
 * the rule exact for even polynomials in cos(theta) up to some degree. Any basis of those gives the
 * same u. In the basis cos(2 k theta) the conditions A u = b are
 *
 *     sum over r of u(r) cos(2 k theta(r)) = pixels / (1 - 4 k^2) - sum of n(r) cos(2 k theta(r)),
 *
 * and u = A' y, where A A' y = b. The rings are almost evenly spaced in theta, so A A' is well
 * conditioned and conjugate gradients need a few dozen steps. It also needs no storage: its entry
 * (j, k) is (t(j - k) + t(j + k)) / 2, where t(k) is the sum over r of cos(2 k theta(r)). */
#include "extended.h"
#include "healpix.h"

#include <stdlib.h>

/* The work grows as nside^2, and takes minutes here; a float64 map is then 412 GB. */
enum { LARGEST_NSIDE = 1 << 16, MOST_STEPS = 500 };

/* The degrees that reproduce HEALPix's published weights. */
static int64_t exact_degree(int64_t nside) {
    static const int64_t exceptions[][2] = {{2, 2},     {4, 8},      {32, 100},   {64, 226},
                                            {128, 454}, {512, 1700}, {1024, 3500}};
    for (size_t i = 0; i < sizeof exceptions / sizeof *exceptions; i++)
        if (exceptions[i][0] == nside)
            return exceptions[i][1];
    return 3 * nside;
}

/* Of cos(2 k theta). */
static cosine_wave wave_of(const healpix_ring *ring) {
    return wave_start(1 - 2 * ring->sine * ring->sine, 2 * ring->sine * ring->cosine);
}

static double pair_pixels(int64_t nside, int64_t ring) {
    return (double)healpix_ring_at(nside, ring).length * (ring == 2 * nside ? 1 : 2);
}

typedef struct equations {
    int64_t count;
    extended *defect; /* b, a small difference of large sums */
    double *t;        /* from 1 - count to 2 * count - 2 */
    double *y, *residual, *direction, *product;
} equations;

static void set_up(int64_t nside, const equations *system) {
    for (int64_t k = 0; k < system->count; k++)
        system->defect[k] =
            extended_divide(extended_exact((double)(12 * nside * nside)), (double)(1 - 4 * k * k));
    for (int64_t r = 1; r <= 2 * nside; r++) {
        const healpix_ring ring = healpix_ring_at(nside, r);
        const double pixels = pair_pixels(nside, r);
        cosine_wave cosines = wave_of(&ring);
        for (int64_t k = 0; k < 2 * system->count - 1; k++) {
            const extended cosine = wave_next(&cosines);
            system->t[k] += extended_rounded(cosine);
            if (k < system->count)
                system->defect[k] =
                    extended_subtract(system->defect[k], extended_scale(pixels, cosine));
        }
    }
    for (int64_t k = 0; k < system->count; k++) {
        system->t[-k] = system->t[k];
        system->residual[k] = system->direction[k] = extended_rounded(system->defect[k]);
    }
}

static void multiply(int64_t count, const double *t, const double *x, double *restrict product) {
    for (int64_t j = 0; j < count; j++)
        product[j] = 0;
    for (int64_t k = 0; k < count; k++) {
        const double half = x[k] / 2;
        for (int64_t j = 0; j < count; j++)
            product[j] += (t[j - k] + t[j + k]) * half;
    }
}

static double dot(int64_t count, const double *a, const double *b) {
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static bool solve(const equations *system) {
    const int64_t count = system->count;
    double square = dot(count, system->residual, system->residual);
    const double goal = 1e-30 * square;
    for (int step = 0; step < MOST_STEPS && square > goal; step++) {
        multiply(count, system->t, system->direction, system->product);
        const double length = square / dot(count, system->direction, system->product);
        for (int64_t k = 0; k < count; k++) {
            system->y[k] += length * system->direction[k];
            system->residual[k] -= length * system->product[k];
        }
        const double previous = square;
        square = dot(count, system->residual, system->residual);
        for (int64_t k = 0; k < count; k++)
            system->direction[k] = system->residual[k] + square / previous * system->direction[k];
    }
    return square <= goal;
}

static geodet_status find_weights(int64_t nside, const equations *system, double *w,
                                  spi_error *error) {
    set_up(nside, system);
    if (!solve(system))
        return SPI_FAIL(error, GEODET_ERROR_UNSUPPORTED,
                        "the ring weights of nside %" PRId64 " did not converge", nside);
    for (int64_t r = 1; r <= 2 * nside; r++) {
        const healpix_ring ring = healpix_ring_at(nside, r);
        cosine_wave cosines = wave_of(&ring);
        extended u = extended_exact(0);
        for (int64_t k = 0; k < system->count; k++)
            u = extended_add(u, extended_scale(system->y[k], wave_next(&cosines)));
        w[r - 1] = extended_rounded(extended_divide(u, pair_pixels(nside, r)));
    }
    return GEODET_OK;
}

geodet_status healpix_ring_weights(int64_t nside, double *w, spi_error *error) {
    if (nside > LARGEST_NSIDE)
        return SPI_FAIL(error, GEODET_ERROR_UNSUPPORTED,
                        "nside is %" PRId64 ", expected at most %d for ring weights", nside,
                        LARGEST_NSIDE);
    const int64_t count = exact_degree(nside) / 2 + 1;
    extended *defect = calloc((size_t)count, sizeof *defect);
    double *vectors = calloc(7 * (size_t)count, sizeof *vectors);
    geodet_status status = GEODET_OK;
    if (defect && vectors) {
        const equations system = {.count = count,
                                  .defect = defect,
                                  .t = vectors + count,
                                  .y = vectors + 3 * count,
                                  .residual = vectors + 4 * count,
                                  .direction = vectors + 5 * count,
                                  .product = vectors + 6 * count};
        status = find_weights(nside, &system, w, error);
    } else {
        status = SPI_FAIL(error, GEODET_ERROR_MEMORY, "the host has no memory for ring weights");
    }
    free(defect);
    free(vectors);
    return status;
}
