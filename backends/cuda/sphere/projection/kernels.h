/* Iterating on the spectra: the matrix K of spi_projection.h, and the aliases of each ring.
 *
 * K treats the equator as two rings in one place, so that it is symmetric like every other pair.
 * The Legendre stage reads only their sum, and the fold gives each half of the weight. */
#pragma once

#include "sphere/legendre/kernels.h"
#include "sphere/rings/kernels.h"
#include "spi_projection.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { PROJECTION_BLOCK = 32, PROJECTION_SLICE = 8 /* a rank is a multiple of it */ };

typedef struct projection_pair {
    int64_t centre;
    union { /* x, 1 / sin(theta)^2 and 1 / (2 x), in the plan's precision */
        double wide[3];
        float narrow[3];
    } factors;
} projection_pair;

typedef struct projection_job {
    spi_sweep sweep;
    const spi_cut *cuts; /* before each block, and after the last */
    const projection_pair *pairs;
    void *matrices; /* [direction][block][slice to][slice from][lane], as the products take them */
    /* The rest is the level's. */
    const legendre_order *orders;
    const int32_t *reaches; /* as legendre_reach gives them */
    const int64_t *starts;  /* of each block in the table, and its end; in orders */
    /* Q and D over sqrt(2 L + 1), at [block][order][north, and with a spin south][pair]. */
    void *table;
    int64_t table_bytes;
    spi_modes modes;
    int32_t spin;
    int32_t maps;
    bool is_double;
    const void *input; /* spectra, on the side of the orders */
    void *output;
} projection_job;

cudaError_t projection_build_matrices(const projection_job *job, cudaStream_t stream);
cudaError_t projection_build_table(const projection_job *job, cudaStream_t stream);

/* The output is K times the input, on the level's orders. The rest of it is left as it is. */
cudaError_t projection_run(const projection_job *job, cudaStream_t stream);

/* With M the sum over a frequency's aliases, times the ring's weight and length, this is
 * output = first + second + factor * M(folded). The two addends may be null, and are the same on
 * all aliases. The output may be any of the three. */
typedef struct fold_job {
    ring_job ring;
    const int32_t *m_limits; /* of `folded` and `second`, for each of the rank's pairs */
    int32_t most_bins;
    const void *first;
    const void *second;
    const void *folded;
    double factor;
    void *output;
    bool fills;    /* all of the output's orders, and not only those within the limits */
    bool finishes; /* for the ring stage's synthesis, which sums the aliases itself */
} fold_job;

cudaError_t projection_fold(const fold_job *job, cudaStream_t stream);

#ifdef __cplusplus
}
#endif
