/* The host's side of the Legendre stage: its small tables, and the choice of kernel. */
#pragma once

#include "kernels.h"
#include "runtime/hardware.h"

/* Refuses a band on which the recurrence would break the contract. */
geodet_status legendre_check_band(const spi_sht_problem *problem, spi_error *error);

/* The highest m that matters on each pair. It does not fall toward the equator. */
void legendre_m_limits(const spi_sht_problem *problem, int32_t *m_limits);

/* Fills `orders`, and `pairs` but for their centres. Gives the number of rows. */
int64_t legendre_describe(const spi_sht_problem *problem, const int32_t *m_limits,
                          legendre_pair *pairs, legendre_order *orders);

bool legendre_can_use_halves(const spi_sht_problem *problem, const cuda_hardware *hardware);

/* If the first pair is on the poles, in float64, takes it from the one column that is not 0 there.
 * Gives that column, or -1 if the rank has none. */
int32_t legendre_take_pole(const spi_sht_problem *problem, legendre_order *orders);

/* From the job's maps. The next two need it set. */
legendre_method legendre_choose_method(const legendre_job *job, const cuda_hardware *hardware);

/* How many more maps' worth of mixed coefficients the adjoint could use for copies, to fill the
 * device. It never falls as the job's maps grow. */
int64_t legendre_spare_maps(const legendre_job *job, const cuda_hardware *hardware);

/* Sets the job's group_pairs, tile_maps and copies, given room for so many maps' mixed
 * coefficients. */
void legendre_choose_kernel(legendre_job *job, const cuda_hardware *hardware, int64_t room_maps);

cudaError_t legendre_run(const legendre_job *job, bool adjoint, cudaStream_t stream);
