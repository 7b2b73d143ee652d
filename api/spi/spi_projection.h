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

/* Takes each node where the error is largest, until there are `rank` or the error is `enough`. Far
 * from the cut the error varies slowly, so few pairs there are tried. */
static inline spi_cut spi_sweep_cut(const spi_sweep *sweep, int64_t cut, double enough) {
    spi_cut made;
    memset(&made, 0, sizeof made);
    if (cut <= 0 || cut >= sweep->pair_count)
        return made;
    int64_t pairs[2][SPI_MOST_CANDIDATES];
    double sizes[2][SPI_MOST_CANDIDATES];
    int counts[2] = {0, 0};
    for (int side = 0; side < 2; side++) {
        const int64_t room = side ? sweep->pair_count - cut : cut;
        for (int64_t away = 0; away < room && counts[side] < SPI_MOST_CANDIDATES;) {
            pairs[side][counts[side]] = side ? cut + away : cut - 1 - away;
            sizes[side][counts[side]++] = 1;
            const int64_t next = away + 1 + (away < room / 6 ? away : room / 6) / 12;
            away = next >= room && away < room - 1 ? room - 1 : next;
        }
    }
    int worst[2] = {0, 0};
    for (made.error = 1; made.count < sweep->rank && made.error > enough; made.count++) {
        const int64_t taken[2] = {pairs[0][worst[0]], pairs[1][worst[1]]};
        made.error = 1;
        for (int side = 0; side < 2; side++) {
            made.nodes[side][made.count] = taken[side];
            for (int i = 0; i < counts[side]; i++)
                sizes[side][i] *= fabs(spi_sweep_gap(sweep, pairs[side][i], taken[side]) /
                                       spi_sweep_gap(sweep, pairs[side][i], taken[!side]));
            for (int i = 0; i < counts[side]; i++)
                worst[side] = sizes[side][i] > sizes[side][worst[side]] ? i : worst[side];
            made.error *= sizes[side][worst[side]];
        }
    }
    return made;
}

/* The least rank at which the worst entry's error is the contract's bound. That of the whole
 * product is then below a twentieth of the bound. */
static inline int32_t spi_sweep_rank(const spi_sht_problem *problem, int32_t block) {
    const spi_sweep sweep = {problem->pairs, problem->pair_count, block, SPI_MOST_RANK};
    const double enough =
        problem->precision == GEODET_FLOAT64 ? 1e-15 * (double)(problem->modes.lmax + 64) : 5e-6;
    int32_t rank = 1;
    for (int64_t index = 1; index < spi_sweep_blocks(&sweep); index++) {
        const spi_cut cut = spi_sweep_cut(&sweep, spi_sweep_first_pair(&sweep, index), enough);
        rank = cut.count > rank ? cut.count : rank;
    }
    return rank;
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

/* Fills a zeroed row of a step's matrix[from][to], where both count the block's pairs and then the
 * state. A sum is over the other pairs y of value(y) / (x^2 - y^2). The block's own pairs are in
 * the sweep from the pole. `norms` has each node of the cut that is left as its own share. */
SPI_ANYWHERE void spi_sweep_row(const spi_sweep *sweep, int64_t block, bool from_equator,
                                const spi_cut *entered, const spi_cut *left, const double *norms,
                                int from, double *row) {
    const int64_t first = spi_sweep_first_pair(sweep, block);
    const int node = from - sweep->block;
    if (node >= entered->count)
        return;
    const int64_t source = node >= 0 ? entered->nodes[from_equator][node] : first + from;
    if (source < 0)
        return;
    for (int to = 0; to < sweep->block && (node >= 0 || !from_equator); to++)
        if (first + to >= 0 && first + to != source)
            row[to] = 1 / spi_sweep_gap(sweep, first + to, source);
    spi_cut_charges(sweep, left, from_equator, norms, source, row + sweep->block);
}

/* Fills the whole matrix. */
static inline void spi_sweep_step(const spi_sweep *sweep, int64_t block, bool from_equator,
                                  double *matrix) {
    const int size = sweep->block + sweep->rank;
    const int64_t first = spi_sweep_first_pair(sweep, block);
    const spi_cut entered = spi_sweep_cut(sweep, first + (from_equator ? sweep->block : 0), 0);
    const spi_cut left = spi_sweep_cut(sweep, first + (from_equator ? 0 : sweep->block), 0);
    double norms[SPI_MOST_RANK];
    for (int k = 0; k < left.count; k++)
        norms[k] = spi_cut_share(sweep, &left, from_equator, k, left.nodes[from_equator][k]);
    memset(matrix, 0, (size_t)size * (size_t)size * sizeof *matrix);
    for (int from = 0; from < size; from++, matrix += size)
        spi_sweep_row(sweep, block, from_equator, &entered, &left, norms, from, matrix);
}

/* Up to degree 2 nside, HEALPix's quadrature is poor only near the poles, which the high orders do
 * not reach. On those orders each iteration multiplies the error by at most 0.06 / nside, as
 * measured for nside 64 to 512 with both weights. So after `iterations` they are within a tenth of
 * the contract of their limit, and later iterations can keep to the orders up to `highest_m`. */
typedef struct spi_settling {
    int32_t iterations;
    int32_t highest_m;
} spi_settling;

static inline spi_settling spi_settling_of(const spi_sht_problem *level, bool gradient) {
    const bool is_double = level->precision == GEODET_FLOAT64;
    /* An order's aliases fall as exp(-m / 12). They reach the gradient as they are, and the
     * coefficients of an analysis only through another such factor. */
    const int32_t unaliased = gradient ? (is_double ? 384 : 176) : (is_double ? 160 : 72);
    const int32_t highest_m = unaliased + 2 * level->spin;
    const double enough = is_double ? 1e-16 * (double)(level->modes.lmax + 64) : 5e-7;
    const double decline = 0.12 / (double)level->pair_count;
    const bool settles = level->modes.lmax <= level->pair_count && highest_m < level->modes.mmax;
    const spi_settling found = {
        settles ? (int32_t)fmax(ceil(log(enough) / log(decline)) - 1, 1) : INT32_MAX, highest_m};
    return found;
}
