/* Iterating on the rings' Fourier coefficients, for the back ends that do.
 *
 * For one order, an adjoint Legendre pass and then a synthesis are one matrix K between the rings.
 * Let L be lmax, x be cos(theta), Q be the harmonic of degree L, and D be sin(theta) dQ/dtheta.
 * By the Christoffel-Darboux formula and the harmonics' differential equation,
 *
 *     (2 L + 1) K(x, y) = (L + 1) Q(x) Q(y) + (D(x) Q(y) - Q(x) D(y)) / (x - y)
 *     (2 L + 1) K(x, x) = ((L + 1)^2 - s^2) Q^2 + (D^2 - (m + s x)^2 Q^2) / sin(theta)^2
 *
 * for the order m of the map Q + i U with spin s; for Q - i U, s is negated. Over a ring and its
 * mirror image, 1 / (x - y) becomes the Cauchy matrix 1 / (x^2 - y^2), which is the same for every
 * order, spin, level and map (Jakob-Chien and Alpert, J. Comput. Phys. 136, 1997).
 *
 * This file applies that matrix in linear time. The pairs are cut into blocks, counted from the
 * equator. Two sweeps go through them, one from each end. A sweep carries a state: `rank` charges
 * on chosen pairs behind it, which act on all pairs ahead as the whole of those behind would. Each
 * step is one small matrix, from a block's values and the state to its sums and the next state. */
#pragma once

#include "spi_sphere.h"

#include <math.h>
#include <string.h>

#ifdef __CUDACC__
#define SPI_ANYWHERE static inline __host__ __device__
#else
#define SPI_ANYWHERE static inline
#endif

enum { SPI_MOST_RANK = 48, SPI_MOST_CANDIDATES = 256 };

typedef struct spi_sweep {
    const spi_ring_pair *pairs;
    int64_t pair_count;
    int32_t block; /* pairs */
    int32_t rank;
} spi_sweep;

SPI_ANYWHERE int64_t spi_sweep_blocks(const spi_sweep *sweep) {
    return (sweep->pair_count + sweep->block - 1) / sweep->block;
}

/* Block 0 is at the pole, and may start before pair 0. */
SPI_ANYWHERE int64_t spi_sweep_first_pair(const spi_sweep *sweep, int64_t block) {
    return sweep->pair_count - (spi_sweep_blocks(sweep) - block) * sweep->block;
}

/* x^2 - y^2. Near the pole, x^2 itself would round the gaps away. */
SPI_ANYWHERE double spi_sweep_gap(const spi_sweep *sweep, int64_t x, int64_t y) {
    const spi_ring_pair *a = &sweep->pairs[x];
    const spi_ring_pair *b = &sweep->pairs[y];
    const bool polar = a->versine < 0.5 && b->versine < 0.5;
    return (polar ? b->versine - a->versine : a->cosine - b->cosine) * (a->cosine + b->cosine);
}

/* With r(t) the product of (t - nodes[0][k]) / (t - nodes[1][k]), interpolating 1 / (x - y) on
 * either side's nodes has the relative error r(y) / r(x). */
typedef struct spi_cut {
    int32_t count;
    int64_t nodes[2][SPI_MOST_RANK]; /* before the cut, and from it on */
    double error;
} spi_cut;

/* The pairs on one side of a cut that may become nodes, and the error's factor at each. */
typedef struct spi_candidates {
    int count;
    int worst;
    int64_t pairs[SPI_MOST_CANDIDATES];
    double sizes[SPI_MOST_CANDIDATES];
} spi_candidates;

static inline void spi_candidates_add(spi_candidates *side, int64_t pair) {
    side->pairs[side->count] = pair;
    side->sizes[side->count++] = 1;
}

/* Takes a node on each side where the error is largest. */
static inline void spi_cut_add_node(const spi_sweep *sweep, spi_candidates sides[2], spi_cut *cut) {
    const int64_t taken[2] = {sides[0].pairs[sides[0].worst], sides[1].pairs[sides[1].worst]};
    cut->error = 1;
    for (int side = 0; side < 2; side++) {
        spi_candidates *own = &sides[side];
        cut->nodes[side][cut->count] = taken[side];
        for (int i = 0; i < own->count; i++)
            own->sizes[i] *= fabs(spi_sweep_gap(sweep, own->pairs[i], taken[side]) /
                                  spi_sweep_gap(sweep, own->pairs[i], taken[!side]));
        for (int i = 0; i < own->count; i++)
            own->worst = own->sizes[i] > own->sizes[own->worst] ? i : own->worst;
        cut->error *= own->sizes[own->worst];
    }
    cut->count++;
}

/* Of node k in a charge at `pair`, up to a factor that is the same for every pair. */
SPI_ANYWHERE double spi_cut_share(const spi_sweep *sweep, const spi_cut *cut, int behind, int k,
                                  int64_t pair) {
    double product = 1;
    for (int i = 0; i < cut->count; i++)
        product *= (i == k ? 1 : spi_sweep_gap(sweep, pair, cut->nodes[behind][i])) /
                   spi_sweep_gap(sweep, pair, cut->nodes[!behind][i]);
    return product;
}

/* The charges on the nodes that stand for a unit charge at `pair`. */
SPI_ANYWHERE void spi_cut_charges(const spi_sweep *sweep, const spi_cut *cut, int behind,
                                  const double *norms, int64_t pair, double *charges) {
    for (int k = 0; k < cut->count; k++) {
        if (pair == cut->nodes[behind][k]) {
            charges[k] = 1;
            return;
        }
    }
    const double whole = spi_cut_share(sweep, cut, behind, -1, pair);
    for (int k = 0; k < cut->count; k++)
        charges[k] = whole / (spi_sweep_gap(sweep, pair, cut->nodes[behind][k]) * norms[k]);
}
