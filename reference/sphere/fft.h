/* FFTW, used so that its bits depend on nothing but the length and the input. */
#pragma once

#include "spi_sphere.h"

typedef struct complex_number {
    double re, im;
} complex_number;

typedef struct fftw_plan_s fft;

/* An estimate of what FFTW keeps for the problem's rings. */
double ffts_bytes(const spi_sht_problem *problem);

/* Fills in one for each pair; neighbours of one length share theirs. `ffts` starts as nulls, and is
 * to be destroyed even after a failure. */
geodet_status ffts_create(const spi_sht_problem *problem, fft **ffts, spi_error *error);
void ffts_destroy(const spi_sht_problem *problem, fft **ffts);

/* One of any length. Null is allowed in the second. */
geodet_status fft_create(int64_t length, fft **transform, spi_error *error);
void fft_destroy(fft *transform);

/* output[k] = sum over j of input[j] exp(-2 pi i j k / length). Any threads may call it at once. */
void fft_forward(fft *transform, complex_number *input, complex_number *output);

int64_t longest_ring(const spi_sht_problem *problem);
