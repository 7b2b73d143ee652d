/* Forward Fourier transforms. Those across a vector's lanes need a smooth length: one whose prime
 * factors are 2, 3 and 5. */
#pragma once

#include "basics.h"

typedef struct phasor {
    double re, im;
} phasor;

typedef struct fft_plan {
    struct fft_plan *next;
    int64_t length;
    struct fftw_plan_s *fftw; /* for one sequence */
    phasor roots[];           /* exp(-2 pi i k / length), for one in each lane of a vector */
} fft_plan;

typedef struct fft_set {
    fft_plan *first;
    int64_t bytes;
} fft_set;

/* exp(-2 pi i k / n), for k >= 0. */
phasor root_of_unity(int64_t k, int64_t n);

bool fft_is_smooth(int64_t length);

/* Adds the plan to the set if it is not there. */
geodet_status fft_find(fft_set *set, int64_t length, const fft_plan **plan, spi_error *error);
void fft_release(fft_set *set);

/* Both arrays are aligned to WIDEST_VECTOR. The input is lost. */
void fft_execute(const fft_plan *plan, void *input, void *output);
