/* The large tables. A plan keeps those that fit in its budget, and a call builds the others. Each
 * build points the job at `memory`. */
#pragma once

#include "plan.h"
#include "runtime/sizes.h"

int64_t tables_ring_bytes(const sht_plan *plan);
int64_t tables_legendre_bytes(const legendre_job *job, bool with_shares);
geodet_status tables_build_ring(ring_job *job, void *memory, const spi_call *call);
geodet_status tables_build_legendre(legendre_job *job, bool with_shares, void *memory,
                                    const spi_call *call);

/* These two are for what the job lacks. */
int64_t tables_projection_bytes(const projection_job *job);
geodet_status tables_build_projection(projection_job *job, void *memory, const spi_call *call);

/* Carves those that the plan keeps, and builds them if the carver has a block. */
geodet_status tables_keep(sht_plan *plan, const spi_sht_problem *problem, carver *memory,
                          const spi_call *call);
