/* A transform plan: what is fixed for one grid, band and precision on one device. */
#pragma once

#include "sphere/legendre/plan.h"
#include "sphere/rings/plan.h"

typedef struct sht_plan {
    int32_t device;
    cuda_hardware hardware;
    ring_plan rings;
    /* The jobs as far as they are fixed. A table that is null is over the budget, and each call
     * builds it in its workspace. */
    ring_job ring;
    legendre_job legendre;
    int32_t ranks;
    bool drops_orders;
    /* Of each rank's part of the spectra, as spread_plan.h gives them. One allocation. */
    int64_t *legendre_bounds;
    int64_t *ring_bounds;
    const int64_t *centres; /* on the device */
    int64_t whole_spectrum; /* complex values of one map, over all ranks */
    void *memory;
    int64_t memory_bytes;
} sht_plan;

/* Of a complex number in the plan's precision. */
int64_t sht_value_bytes(const sht_plan *plan);

/* The two tables that grow with the square of the size. Each build points the job at `memory`. */
int64_t sht_ring_table_bytes(const sht_plan *plan);
int64_t sht_legendre_table_bytes(const sht_plan *plan, bool with_shares);
geodet_status sht_build_ring_table(ring_job *job, void *memory, const spi_call *call);
geodet_status sht_build_legendre_table(legendre_job *job, bool with_shares, void *memory,
                                       const spi_call *call);
