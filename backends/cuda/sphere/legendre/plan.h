/* The host's side of the Legendre stage: its small tables, and the choice of kernel. */
#pragma once

#include "kernels.h"
#include "runtime/hardware.h"

/* Refuses a band on which the recurrence would break the contract. */
geodet_status legendre_check_band(const spi_sht_problem *problem, spi_error *error);

/* The highest order of a scalar that matters on a pair, whatever mmax is. */
int32_t legendre_reach(const spi_sht_problem *problem, const spi_ring_pair *pair);

/* The highest m that each pair has. It does not fall toward the equator. */
void legendre_m_limits(const spi_sht_problem *problem, int32_t *m_limits);

/* But for its centre. */
legendre_pair legendre_describe_pair(const spi_ring_pair *pair);

/* Fills `orders`, and gives the job as far as the problem fixes it, with no array. */
legendre_job legendre_describe(const spi_sht_problem *problem, const cuda_hardware *hardware,
                               const int32_t *m_limits, legendre_order *orders);

/* From the job's maps. The next two need it set. */
legendre_method legendre_choose_method(const legendre_job *job, const cuda_hardware *hardware);

/* How many more maps' worth of mixed coefficients the adjoint could use for copies, to fill the
 * device. It never falls as the job's maps grow. */
int64_t legendre_spare_maps(const legendre_job *job, const cuda_hardware *hardware);

/* Sets the job's shape and copies, given room for so many maps' mixed
 * coefficients. */
void legendre_choose_kernel(legendre_job *job, const cuda_hardware *hardware, int64_t room_maps);

cudaError_t legendre_run(const legendre_job *job, bool adjoint, cudaStream_t stream);
