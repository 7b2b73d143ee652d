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
 * With a spin s, each m has two columns, for Wigner's d(l, m, -s) and d(l, m, s). Their recurrence
 * is the same, in x and with a row for each degree. A map is then a field, and its two numbers are
 * E + i B and E - i B, one with the sign that the mirror image gives it. Each column so yields
 * order m on one ring of the pair and -m on the other. A field has two spectra: of Q + i U in the
 * north, and then in the south. */
#pragma once

#include "spi_sphere.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    LEGENDRE_CHUNK = 8, /* each m has a multiple of this many rows */
    LEGENDRE_TENSOR_PAIRS = 128,
    LEGENDRE_WIDEST_TILE = 16,
    LEGENDRE_TENSOR_MAPS = 4, /* for each warp of the adjoint */
    LEGENDRE_HALF_MAPS = 8,   /* likewise */
    /* On lambda, which is at most sqrt((2 l + 1) / (4 pi)), so that it fills float16's range. */
    LEGENDRE_HALF_GAIN = 256,
    LEGENDRE_HALF_LMAX = 400000
};

typedef enum legendre_method { LEGENDRE_SCALAR, LEGENDRE_TENSOR, LEGENDRE_HALVES } legendre_method;

typedef struct legendre_pair {
    double cosine;
    double sine_squared;
    double variable;        /* x^2, or with a spin x */
    double variable_less_1; /* with its own accuracy */
    double log2_sine;
    double log2_sides[2]; /* of 1 - x and 1 + x */
    int64_t centre;
} legendre_pair;

/* A column. */
typedef struct legendre_order {
    int64_t row;
    int64_t step_row; /* in the tables, where an order's two columns share their rows */
    double seed;      /* p[0] over the two powers */
    int32_t sine_power;
    int32_t side_power;
    int32_t side; /* 1 for an order's second column, whose b is negated */
    int32_t m;
    int32_t position; /* among the rank's orders */
    int32_t rows;
    int32_t first_pair; /* nearer the pole, this m is negligible */
    bool on_pole;       /* but pair 0 is on the poles, and legendre_pole has it */
} legendre_order;

typedef struct legendre_step {
    double a;
    double b;
} legendre_step;

/* Of p[k] and p[k - 1] in lambda(m + 2k), times the gain. */
typedef struct legendre_share {
    double own;
    double previous;
} legendre_share;

typedef struct legendre_job {
    const legendre_pair *pairs;
    const legendre_order *orders;
    legendre_step *steps;
    legendre_share *shares; /* or null; only the float16 kernels need them */
    double *scales;         /* h[k] */
    spi_modes modes;
    int64_t rows;
    int32_t spin;
    int32_t components; /* 2 with a spin, else 1: columns of an order, and spectra of a map */
    int32_t columns;
    int32_t pole_column; /* the one that is on_pole, or -1 */
    int32_t pair_count;
    int32_t maps;
    /* Pairs go in groups, counted from the equator. In the adjoint, group g adds into copy
     * g % copies of the mixed coefficients: more copies are more blocks, without atomics. */
    int32_t group_pairs;
    int32_t copies;
    legendre_method method;
    int32_t tile_maps; /* on tensor cores: 1, 2 or 4 times a warp's */
    bool allows_halves;
    bool is_double;
    double order_factor; /* on coefficients with m > 0 */
    void *coefficients;
    double *mixed;
    void *spectra;
} legendre_job;

cudaError_t legendre_build_tables(const legendre_job *job, cudaStream_t stream);
cudaError_t legendre_mix(const legendre_job *job, bool adjoint, cudaStream_t stream);

cudaError_t legendre_mix_spin(const legendre_job *job, bool adjoint, cudaStream_t stream);
cudaError_t legendre_mix_halves(const legendre_job *job, bool adjoint, cudaStream_t stream);

/* Groups of 64, 128 or 256 pairs. */
cudaError_t legendre_scalar(const legendre_job *job, bool adjoint, cudaStream_t stream);
cudaError_t legendre_tensor(const legendre_job *job, bool adjoint, cudaStream_t stream);

cudaError_t legendre_halves(const legendre_job *job, bool adjoint, cudaStream_t stream);

/* Follows the first two of those. */
cudaError_t legendre_pole(const legendre_job *job, bool adjoint, cudaStream_t stream);

#ifdef __cplusplus
}
#endif
