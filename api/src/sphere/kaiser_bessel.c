#include "kaiser_bessel.h"

#include <math.h>

/* Along one axis, at the worst frequency. The factor is fitted to computed errors, from above. */
static double aliasing(int32_t width) {
    return 4 * sqrt(width) * exp(-M_PI * M_SQRT1_2 * width);
}

kaiser_bessel kaiser_bessel_for(double tolerance, geodet_dtype precision) {
    const int32_t widest =
        precision == GEODET_FLOAT32 ? SPI_FLOAT32_WIDEST_KERNEL : SPI_WIDEST_KERNEL;
    int32_t width = 2;
    while (width < widest && 3 * aliasing(width) > tolerance)
        width++;
    /* Beatty, Nishimura and Pauly, IEEE Trans. Med. Imaging 24, 2005. */
    return (kaiser_bessel){width, M_PI * sqrt(0.5625 * width * width - 0.8)};
}

/* I0 at the root of `square`. */
static long double bessel(long double square) {
    long double sum = 1;
    long double term = 1;
    for (int k = 1; term > 1e-20L * sum; k++) {
        term *= square / (4 * k * k);
        sum += term;
    }
    return sum;
}

void kaiser_bessel_corrections(kaiser_bessel kernel, int64_t band, int64_t samples, double scale,
                               double *corrections) {
    const long double square = (long double)kernel.beta * kernel.beta;
    const long double peak = bessel(square);
    for (int64_t k = 0; k <= band; k++) {
        const long double turn = M_PIl * kernel.width * k / samples;
        const long double root = sqrtl(square - turn * turn);
        corrections[k] = (double)(scale * peak * root / (kernel.width * sinhl(root)));
    }
}

/* Newton's form through Chebyshev's nodes, multiplied out. */
void kaiser_bessel_polynomials(kaiser_bessel kernel, geodet_dtype precision, double *polynomials) {
    const int terms = precision == GEODET_FLOAT32 ? SPI_FLOAT32_KERNEL_TERMS : SPI_KERNEL_TERMS;
    const long double square = (long double)kernel.beta * kernel.beta;
    for (int32_t tap = 0; tap < kernel.width; tap++) {
        long double nodes[SPI_KERNEL_TERMS];
        long double c[SPI_KERNEL_TERMS];
        for (int i = 0; i < terms; i++) {
            nodes[i] = cosl(M_PIl * (i + 0.5L) / terms);
            const long double z = (2 * tap + 1 - kernel.width + nodes[i]) / kernel.width;
            c[i] = bessel(square * (1 - z * z)) / bessel(square);
        }
        for (int level = 1; level < terms; level++)
            for (int i = terms - 1; i >= level; i--)
                c[i] = (c[i] - c[i - 1]) / (nodes[i] - nodes[i - level]);
        for (int level = terms - 2; level >= 0; level--)
            for (int i = level; i < terms - 1; i++)
                c[i] -= nodes[level] * c[i + 1];
        for (int i = 0; i < terms; i++)
            polynomials[(terms - 1 - i) * SPI_WIDEST_KERNEL + tap] = (double)c[i];
    }
}
