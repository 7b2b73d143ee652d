/* The Legendre stage: coefficients to the Fourier spectrum of each ring pair, and back.
 *
 * For each m, with x = cos(theta), one family of polynomials serves both parities (Ishioka, 2018):
 *
 *     p[k + 1] = (a[k] x^2 + b[k]) p[k] - p[k - 1],    lambda(m + 2k + 1) = x h[k] p[k],
 *
 * and lambda(m + 2k) is a mix of p[k] and p[k - 1]. The coefficients are mixed once into an even
 * and an odd number for each k. Their sums E and O over p[k] give E + x O on the northern ring and
 * E - x O on the southern. All of it is float64 and computed on the fly.
 *
 * A "row" is one (m, k). Mixed coefficients are doubles at [row][map][re, im][even, odd].
 * Spectra are complex, of the plan's precision, at [pair's centre + m][map] for |m| <= m_limit:
 * the Fourier coefficients of north + i south. A rank that has only some orders holds its i-th at
 * centre + i, and the negative of that at centre - i, or one lower if it lacks m = 0.
 *
 * Rounding the mixed numbers to float32 would lose digits near the equator, where p is large. So
 * the float16 kernels mix the polynomials instead, into lambda itself (see modes.cuh for their
 * layout).
 *
 * With a spin s, Q and U are two such maps, whose order m has the functions of order |m - s|. Their
 * coefficients are E and B after the rotations of spin.cu. Those are a packed set up to lmax + s,
 * where each order's degrees start in the place of degree m. */
#pragma once

#include "spi_sphere.h"

#include <cuda_runtime_api.h>
#include <stdalign.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    LEGENDRE_CHUNK = 8, /* each m has a multiple of this many rows */
    LEGENDRE_TENSOR_PAIRS = 128,
    LEGENDRE_CUBIC_WARPS = 4,         /* in a block of the adjoint */
    LEGENDRE_CUBIC_ADJOINT_PAIRS = 2, /* of a lane */
    LEGENDRE_WIDEST_TILE = 16,
    LEGENDRE_TENSOR_MAPS = 4, /* for each warp of the adjoint */
    LEGENDRE_HALF_MAPS = 8,   /* likewise */
    /* On lambda, which is at most sqrt((2 l + 1) / (4 pi)), so that it fills float16's range. */
    LEGENDRE_HALF_GAIN = 256,
    LEGENDRE_HALF_LMAX = 400000
};

typedef enum legendre_method {
    LEGENDRE_SCALAR,
    LEGENDRE_CUBIC,
    LEGENDRE_TENSOR,
    LEGENDRE_HALVES
} legendre_method;

typedef struct legendre_pair {
    double cosine;
    double sine_squared;
    double cosine_squared;
    double log2_sine;
    int64_t centre;
} legendre_pair;

typedef struct legendre_order {
    int64_t row;
    double seed;        /* p[0] over the power of sin(theta) */
    int32_t sine_power; /* the order of the functions */
    int32_t m;
    int32_t position; /* among the rank's orders */
    int32_t rows;
    int32_t first_pair; /* nearer the pole, this m is negligible */
    bool on_pole;       /* but pair 0 is on the poles, and legendre_pole has it */
} legendre_order;

typedef struct legendre_step {
    alignas(16) double a;
    double b;
} legendre_step;

/* The gain times lambda(m + 2k) is scale (p[k] + ratio p[k - 1]). */
typedef struct legendre_share {
    double scale;
    double ratio;
} legendre_share;

typedef struct legendre_job {
    const legendre_pair *pairs;
    const legendre_order *orders;
    legendre_step *steps;
    legendre_share *shares; /* or null; only the float16 kernels need them */
    double *scales;         /* h[k] */
    spi_modes given;        /* of the caller's coefficients */
    spi_modes modes;        /* of those that are mixed: the same, or with a spin the rotated ones */
    int64_t rows;
    int32_t spin;
    int32_t pole_order; /* the position of the one that is on_pole, or -1 */
    int32_t pair_count;
    int32_t maps;
    /* Pairs go in groups, counted from the equator. In the adjoint, group g adds into copy
     * g % copies of the mixed coefficients: more copies are more blocks, without atomics. */
    int32_t group_pairs;
    int32_t copies;
    legendre_method method;
    int32_t tile_maps; /* that share one recurrence, on tensor cores */
    bool allows_halves;
    bool spares_float64; /* the float16 kernels recur in pairs of floats, and serve any batch */
    bool is_double;
    double order_factor; /* on coefficients with m > 0 */
    void *given_coefficients;
    void *coefficients; /* the same, or room for the rotated ones, which may be the spectra's */
    double *mixed;
    void *spectra;
} legendre_job;

cudaError_t legendre_build_tables(const legendre_job *job, cudaStream_t stream);
cudaError_t legendre_mix(const legendre_job *job, bool adjoint, cudaStream_t stream);
cudaError_t legendre_rotate(const legendre_job *job, bool adjoint, cudaStream_t stream);
cudaError_t legendre_mix_cubic(const legendre_job *job, bool adjoint, cudaStream_t stream);
cudaError_t legendre_mix_halves(const legendre_job *job, bool adjoint, cudaStream_t stream);

/* Groups of 64, 128 or 256 pairs. */
cudaError_t legendre_scalar(const legendre_job *job, bool adjoint, cudaStream_t stream);
cudaError_t legendre_tensor(const legendre_job *job, bool adjoint, cudaStream_t stream);
cudaError_t legendre_cubic(const legendre_job *job, bool adjoint, cudaStream_t stream);
cudaError_t legendre_halves(const legendre_job *job, bool adjoint, cudaStream_t stream);

/* Follows the sums in float64. */
cudaError_t legendre_pole(const legendre_job *job, bool adjoint, cudaStream_t stream);

#ifdef __cplusplus
}
#endif
