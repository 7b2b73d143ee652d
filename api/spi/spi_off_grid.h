/* The sphere family's jobs that reach between the points of a latitude-longitude grid. */
#pragma once

#include "spi_call.h"

/* A meridian and the opposite one make a great circle, on which a field is a Fourier series. With
 * an odd number of longitudes there is no opposite one, and a meridian stands in for it. */
typedef struct spi_circles {
    geodet_dtype precision;
    int32_t longitudes;
    int32_t samples[2]; /* around a circle, of the two grids */
} spi_circles;

/* Row r of a map is sample first + r of its own meridian's circle, and `sign` times sample
 * mirror - first - r of the opposite one's; both count modulo the samples. */
typedef struct spi_circle_rows {
    int32_t rows; /* at most the samples */
    int32_t samples;
    int32_t first;
    int32_t mirror;
    double sign;
    const double *weights; /* on each row, read or written; null for 1 */
} spi_circle_rows;

/* A sample is the sum of the rows that fall on it. Frequency k of a circle's plain Fourier sums is
 * multiplied by factors[|k|] (i k slope)^power, or dropped above the band, and summed again at the
 * other grid's samples. So the transpose swaps the grids and negates the slope. */
typedef struct spi_resampling {
    int64_t batch;
    spi_circle_rows from;
    spi_circle_rows to;
    int32_t band; /* below half of the samples of either */
    int32_t power;
    double slope;
    const double *factors;
    const void *input; /* [batch][rows][longitudes] */
    void *output;
} spi_resampling;

enum {
    SPI_WIDEST_KERNEL = 16,
    SPI_FLOAT32_WIDEST_KERNEL = 8,
    SPI_KERNEL_TERMS = 14,
    SPI_FLOAT32_KERNEL_TERMS = 8,
    SPI_HALO = SPI_WIDEST_KERNEL / 2, /* rows beyond each pole */
    SPI_LONGITUDE_MULTIPLE = 64,
    SPI_LARGEST_LONGITUDE = 64 /* one beyond it, either way, first goes through fmod by 2 pi */
};

/* Pi as float32 rounds it. */
#define SPI_LAST_COLATITUDE 3.1415927410125732

/* A value is the sum over a fine map of K(rows away) K(longitudes away) times the pixel, where
 * K(d) = I0(beta sqrt(1 - (2 d / width)^2)) / I0(beta) for -width / 2 < d <= width / 2. Row r is at
 * colatitude pi (r - SPI_HALO) / intervals. geodet/evaluate.h says which directions are none. */
typedef struct spi_scattered {
    int64_t batch;
    int64_t count; /* of directions; it may be 0 in spreading */
    geodet_dtype precision;
    geodet_dtype angle_dtype;
    int32_t intervals;
    int32_t longitudes;
    /* Rows and longitudes in a radian, as a float64 and what that leaves over. */
    double per_radian[2][2];
    int32_t width;
    double beta;
    /* K(j + (1 - width + x) / 2) as polynomials in x: [term][SPI_WIDEST_KERNEL], highest power
     * first, with the precision's count of terms. They are 0 from j = width on. */
    const double *polynomials;
    const void *angles;
    const void *input; /* maps are [batch][rows][longitudes], and values [batch][count] */
    void *output;
} spi_scattered;

static inline int32_t spi_scattered_rows(const spi_scattered *job) {
    return job->intervals + 1 + 2 * SPI_HALO;
}
