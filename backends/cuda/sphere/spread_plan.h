/* The layout of the spectra on either side of the exchange. On one rank the two sides are one. */
#pragma once

#include "sphere/legendre/kernels.h"

/* Sets each pair's centre on the Legendre side, and each own pair's and rank's on the other.
 * Each set of bounds has ranks + 1 numbers, which count complex values for one map. */
void spread_lay_out(const spi_sht_problem *problem, const int32_t *m_limits, legendre_pair *pairs,
                    int64_t *centres, int64_t *legendre_bounds, int64_t *ring_bounds);
