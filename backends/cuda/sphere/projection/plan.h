/* The host's side of K: its small tables. */
#pragma once

#include "kernels.h"

/* With the host's pairs, and the rank that the kernels will use. */
spi_sweep projection_choose_sweep(const spi_sht_problem *problem);

/* The arrays of projection_job that all levels share. */
typedef struct projection_tables {
    spi_cut *cuts;
    uint32_t *centres;
    int32_t *lengths;
    void *factors[PROJECTION_FACTORS];
} projection_tables;

/* Fills zeroed tables. `pairs` has their places in the spectra. */
void projection_describe(const spi_sht_problem *problem, const spi_sweep *sweep,
                         const legendre_pair *pairs, const projection_tables *tables);

/* Fills what a level has of its own, and gives the rows of its table. */
int64_t projection_describe_level(const spi_sht_problem *level, const spi_sweep *sweep,
                                  const int32_t *m_limits, int32_t *reaches, int64_t *starts);

int64_t projection_scratch_bytes(const projection_job *job, int64_t maps);
int64_t projection_matrix_bytes(const spi_sweep *sweep);

/* Up to degree 2 nside, HEALPix's quadrature is poor only near the poles, which the high orders do
 * not reach. On those orders each iteration multiplies the error by at most 0.06 / nside, as
 * measured for nside 64 to 512 with both weights. So after `iterations` they are within a tenth of
 * the contract of their limit, and later iterations can keep to the orders up to `highest_m`. */
typedef struct projection_settling {
    int32_t iterations;
    int32_t highest_m;
} projection_settling;

projection_settling projection_settle(const spi_sht_problem *level, bool gradient);
