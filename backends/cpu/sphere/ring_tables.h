/* How each length of ring is transformed.
 *
 * Planning every length of a HEALPix cap would take longer than many transforms, and most have
 * large prime factors. So a ring of n = 4 r pixels takes one radix-4 step, and Bluestein's method
 * turns each transform of length r into a convolution at one of a few good lengths. */
#pragma once

#include "fft.h"

enum { FINE_ROOTS = 32 };

/* Roots of unity exp(-pi i k / n) are coarse[k / FINE_ROOTS] * fine[k % FINE_ROOTS]. */
typedef struct ring_constants {
    phasor *fine;
    phasor *coarse;
    phasor *chirp;  /* exp(-pi i k^2 / r) */
    phasor *kernel; /* the transform of its conjugate, over the convolution's length */
} ring_constants;

typedef struct ring_method {
    int64_t length;
    int64_t section; /* r, which is n if 4 does not divide that; 0 if `fft` is the whole ring's */
    const fft_plan *fft;
    char *kept; /* the constants, if they are within the plan's budget */
} ring_method;

typedef struct ring_tables {
    ring_method *methods; /* for each of the rank's pairs */
    fft_set ffts;
    int64_t longest;        /* of the rings and the convolutions */
    int64_t constant_bytes; /* the most for one ring */
    char *memory;
    int64_t bytes;
} ring_tables;

geodet_status ring_tables_create(const spi_sht_problem *problem, ring_tables *tables,
                                 spi_error *error);
void ring_tables_destroy(ring_tables *tables);

/* The kept constants, or else new ones in `room`, which has `constant_bytes`. `work` is aligned,
 * and has the convolution's length. */
ring_constants ring_constants_of(const ring_method *method, char *room, phasor *work);
