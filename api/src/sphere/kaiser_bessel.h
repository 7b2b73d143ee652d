/* The kernel that spi_scattered interpolates with, on a grid twice as fine as the band needs. */
#pragma once

#include "spi_off_grid.h"

typedef struct kaiser_bessel {
    int32_t width;
    double beta;
} kaiser_bessel;

/* The narrowest that meets the tolerance at every frequency, or else the precision's widest. */
kaiser_bessel kaiser_bessel_for(double tolerance, geodet_dtype precision);

/* Its Fourier transform at 0, 1 and so on up to `band` cycles in `samples`, inverted and scaled. */
void kaiser_bessel_corrections(kaiser_bessel kernel, int64_t band, int64_t samples, double scale,
                               double *corrections);

/* As spi_scattered has them, over zeros. */
void kaiser_bessel_polynomials(kaiser_bessel kernel, geodet_dtype precision, double *polynomials);
