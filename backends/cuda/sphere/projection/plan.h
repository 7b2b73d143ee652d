/* The host's side of K: its small tables. */
#pragma once

#include "kernels.h"

/* With the host's pairs, and the rank that the kernels will use. */
spi_sweep projection_choose_sweep(const spi_sht_problem *problem);

/* Fills what all levels share. `centres` has each pair's place in the spectra. */
void projection_describe(const spi_sht_problem *problem, const spi_sweep *sweep,
                         const legendre_pair *centres, spi_cut *cuts, projection_pair *pairs);

/* Fills what a level has of its own, and gives the bytes of its table. */
int64_t projection_describe_level(const spi_sht_problem *level, const spi_sweep *sweep,
                                  const int32_t *m_limits, int32_t *reaches, int64_t *starts);

int64_t projection_matrix_bytes(const spi_sweep *sweep);
