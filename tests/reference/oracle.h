/* Slow formulas in long double that share no code with the library. */
#ifndef GEODET_TEST_ORACLE_H
#define GEODET_TEST_ORACLE_H

#include <stdint.h>

typedef struct direction {
    long double z, sine, phi;
} direction;

/* The centre of a HEALPix pixel in RING order. */
direction pixel_centre(int64_t nside, int64_t pixel);

/* Y(l, m) without its factor exp(i m phi). */
long double harmonic(int64_t l, int64_t m, direction at);

long double legendre_polynomial(int64_t l, long double x);

int64_t packed_index(int64_t lmax, int64_t l, int64_t m);

#endif
