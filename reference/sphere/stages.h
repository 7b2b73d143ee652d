/* The plan, and the two stages of a transform (see sphere.h). */
#ifndef GEODET_REFERENCE_SPHERE_STAGES_H
#define GEODET_REFERENCE_SPHERE_STAGES_H

#include "fft.h"
#include "recurrence.h"
#include "sphere.h"

typedef struct sphere_plan {
    spi_sht_problem problem;
    ring_block *blocks;
    int64_t block_count;
    long double *sectoral;
    fft **ffts;
    int64_t bytes;
} sphere_plan;

/* F(m) on a ring and on its mirror image. The equator's `south` is unused, or zero. */
typedef struct pair_modes {
    complex_number north, south;
} pair_modes;

/* Some maps of a batch, which share one run of the recurrence. */
enum { LARGEST_GROUP = 8 };

typedef struct map_group {
    const sphere_plan *plan;
    const spi_transform *job;
    int64_t first;
    int count;
    pair_modes *modes; /* [map][m][pair] */
} map_group;

static inline pair_modes *group_modes(const map_group *group, int map, int64_t m, int64_t pair) {
    const spi_sht_problem *problem = &group->plan->problem;
    return &group->modes[(map * (problem->modes.mmax + 1) + m) * problem->pair_count + pair];
}

/* Tasks on a map_group: one for each m. */
void legendre_synthesis(const void *shared, int64_t m, void *scratch);
void legendre_adjoint(const void *shared, int64_t m, void *scratch);
int64_t legendre_scratch_bytes(const map_group *group);

/* Tasks on a map_group: one for each ring pair. */
void fourier_synthesis(const void *shared, int64_t pair, void *scratch);
void fourier_adjoint(const void *shared, int64_t pair, void *scratch);
int64_t fourier_scratch_bytes(const map_group *group);

#endif
