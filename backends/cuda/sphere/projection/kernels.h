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

enum {
    PROJECTION_BLOCK = 32,
    PROJECTION_SLICE = 8, /* a rank is a multiple of it */
    PROJECTION_CELLS = 4  /* of a warp; each is one order of one map */
};

typedef enum projection_factor {
    PROJECTION_COSINE,
    PROJECTION_COSECANT_SQUARED,
    PROJECTION_HALF_SECANT,
    PROJECTION_WEIGHT, /* times the length, and halved on the equator */
    PROJECTION_FACTORS
} projection_factor;

/* Let M be the sum over a frequency's aliases, times that weight. An iteration makes
 * source + sum - M K sum, where source and sum are the same on all aliases. The sweeps give terms
 * whose sum over the aliases is that. */
typedef struct projection_job {
    spi_sweep sweep;
    int32_t blocks;
    const spi_cut *cuts; /* before each block, and after the last */
    /* Of each pair, from the start of block 0, where 0 stands for none. */
    const uint32_t *centres; /* plus 1 */
    const int32_t *lengths;
    const void *factors[PROJECTION_FACTORS]; /* in the plan's precision */
    void *matrices; /* [direction][block][slice to][slice from][lane], as the products take them */
    /* The rest is the level's. */
    const legendre_order *columns;
    const int32_t *m_limits;
    const int32_t *reaches; /* as legendre_reach gives them */
    const int64_t *starts;  /* of each block in the table, and its end; in rows */
    /* Q and D over sqrt(2 L + 1). A row is [north, and with a spin south][pair], for one order of
     * one block. The last row is zeros. */
    void *table;
    int64_t table_rows;
    spi_modes modes;
    int32_t spin;
    int32_t multiprocessors;
    bool is_double;
    int32_t orders; /* the first of the rank's, to which the job keeps */
    int32_t maps;
    bool keeps_sum; /* or else it is left out of the addends */
    /* Spectra, on the side of the orders. The output may be either of the others. */
    const void *source;
    const void *sum;
    void *output;
    void *scratch;
} projection_job;

/* Before a block that starts at this row of the table. Each holds a warp's cells on one block. */
SPI_ANYWHERE int64_t projection_scratch_slots(int64_t row, int64_t maps, int64_t block) {
    return row * maps / PROJECTION_CELLS + block;
}

static inline int64_t projection_table_bytes(const projection_job *job) {
    return job->table_rows * (job->spin ? 2 : 1) * PROJECTION_BLOCK * (job->is_double ? 16 : 8);
}

cudaError_t projection_build_matrices(const projection_job *job, cudaStream_t stream);
cudaError_t projection_build_table(const projection_job *job, cudaStream_t stream);
cudaError_t projection_run(const projection_job *job, cudaStream_t stream);

typedef enum fold_kind {
    FOLD_SUMS,
    FOLD_WEIGHS,  /* is M */
    FOLD_FINISHES /* leaves what the ring stage makes the weighted map of */
} fold_kind;

/* Gives each frequency of the ring's spectra the sum over its aliases. */
typedef struct fold_job {
    ring_job ring;
    fold_kind kind;
    /* Aliases beyond these two are left out, unless they name their bin. */
    const int32_t *m_limits; /* for each of the rank's pairs */
    int32_t highest_m;
    bool fills; /* and they are written all the same */
    int32_t most_bins;
} fold_job;

cudaError_t projection_fold(const fold_job *job, cudaStream_t stream);

/* Adds the coarse sets to the full ones, or else cuts them out of those. */
typedef struct level_job {
    spi_modes full_modes;
    spi_modes coarse_modes;
    void *full;
    void *coarse;
    int32_t maps;
    bool is_double;
    bool adds;
} level_job;

cudaError_t projection_change_level(const level_job *job, cudaStream_t stream);

#ifdef __cplusplus
}
#endif
