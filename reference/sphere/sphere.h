/* The sphere family.
 *
 * With Y(l, m) = lambda(l, m, theta) exp(i m phi), a transform has two stages, which meet in one
 * complex number F(m) for each ring and order:
 *
 *     synthesis:  F(m) = sum over l of a(l, m) lambda(l, m)             legendre.c
 *                 map(phi) = sum over +-m of F(m) exp(i m phi)          fourier.c
 *     adjoint:    F(m) = sum over the ring of map(phi) exp(-i m phi)    fourier.c
 *                 a(l, m) = sum over rings of F(m) lambda(l, m)         legendre.c */
#pragma once

#include "spi_sphere.h"

/* The m of a set's `order`-th order. */
static inline int64_t order_m(const spi_modes *modes, int64_t order) {
    return modes->first_order + order * modes->order_step;
}

/* Where degree l of that order is in one set of a batch, in real numbers. */
static inline int64_t coefficient_index(const spi_modes *modes, int64_t set, int64_t l,
                                        int64_t order) {
    const int64_t m = order_m(modes, order);
    const int64_t earlier_m_sum = order * (modes->first_order + m - modes->order_step) / 2;
    const int64_t within = modes->layout == GEODET_LAYOUT_DENSE
                               ? l * modes->orders + order
                               : order * (modes->lmax + 1) - earlier_m_sum + l - m;
    return 2 * (set * modes->count + within);
}
