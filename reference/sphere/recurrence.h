/* lambda(l, theta) = sqrt((2 l + 1) / 4 pi) d(l, m, n, theta) for one m and n and rising l, where d
 * is Wigner's. For n = 0 these are the normalised Legendre functions.
 *
 * They come a tile at a time: TILE degrees at the LANES rings of a block. Loops over a block have a
 * fixed length and no branch, so the compiler turns them into vector instructions. */
#pragma once

#include "spi_sphere.h"

/* A copy of the function for each width of vector. No sum is reordered, so the bits agree. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(GEODET_NO_CLONES)
#define FOR_EACH_VECTOR_WIDTH __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define FOR_EACH_VECTOR_WIDTH
#endif

enum { LANES = 32, TILE = 32 };

/* Neighbouring ring pairs. Lanes past `count` hold zeros. */
typedef struct ring_block {
    int64_t first;
    int count;
    bool polar;
    double argument[LANES]; /* the versine if `polar`, else the cosine */
    long double sine[LANES];
} ring_block;

/* The block that starts at pair `first`. */
ring_block ring_block_at(const spi_sht_problem *problem, int64_t first);

/* Sets sectoral[l] to |lambda(l)| / sin(theta)^l for m = l and n = 0, for l up to `last`. */
void recurrence_sectoral(int64_t last, long double *sectoral);

typedef struct wigner {
    int64_t m; /* not negative */
    int64_t n;
} wigner;

static inline int64_t first_degree(wigner of) {
    const int64_t size = of.n < 0 ? -of.n : of.n;
    return of.m > size ? of.m : size;
}

/* The factors that lead from degree l - 1 to l. */
typedef struct recurrence_step {
    double alpha, offset, beta, ratio, gamma;
} recurrence_step;

/* Sets the steps that lead on from the first degree, and from each after it up to lmax. */
void recurrence_steps(wigner of, int64_t lmax, recurrence_step *steps);

typedef struct recurrence {
    _Alignas(64) double value[LANES];
    double other[LANES]; /* the difference from the last degree if polar, else the last value */
    double shown[LANES]; /* 0 while the lane is scaled, and so negligible; then 1 */
    int64_t scale[LANES];
    const ring_block *block;
    const recurrence_step *step;
    int hidden; /* lanes that are not shown */
} recurrence;

void recurrence_start(recurrence *state, const ring_block *block, wigner of,
                      const long double *sectoral, const recurrence_step *steps);

typedef struct tile {
    _Alignas(64) double lambda[TILE][LANES];
} tile;

/* Gives the next `degrees` degrees, at most TILE. Values below 1e-60 may be given as 0, and the
 * result is false if all are. */
bool recurrence_next(recurrence *state, int degrees, tile *next);
