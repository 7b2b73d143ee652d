/* A transform plan: what is fixed for one grid, band and precision on one device. */
#pragma once

#include "sphere/legendre/plan.h"
#include "sphere/projection/plan.h"
#include "sphere/rings/plan.h"

enum { SHT_FULL, SHT_COARSE, SHT_MOST_LEVELS };

/* The jobs as far as they are fixed. A table that is null is over the budget, and each call builds
 * it in its workspace. The coarse level's spectra are in the places of the full one's. */
typedef struct sht_level {
    legendre_job legendre;
    projection_job projection;       /* if the problem iterates */
    projection_settling settling[2]; /* in analysis, and in its gradient */
} sht_level;

typedef struct sht_plan {
    int32_t device;
    cuda_hardware hardware;
    ring_plan rings;
    ring_job ring;
    sht_level levels[SHT_MOST_LEVELS];
    int level_count;
    int32_t ranks;
    int64_t first_pair; /* of the rank */
    int32_t most_bins;  /* frequencies that one ring has and can tell apart */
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
static inline int64_t sht_value_bytes(const sht_plan *plan) {
    return plan->ring.is_double ? 16 : 8;
}
