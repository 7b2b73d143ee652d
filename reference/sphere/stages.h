/* The plan, and the two stages of a transform (see sphere.h). */
#pragma once

#include "fft.h"
#include "recurrence.h"
#include "sphere.h"

typedef struct sphere_plan {
    spi_sht_problem problem;
    spi_sht_problem band; /* the same, with only the rank's own pairs */
    ring_block *blocks;
    int64_t block_count;
    long double *sectoral;
    fft **ffts;               /* of the own pairs */
    int32_t *owners;          /* the rank of each pair */
    int64_t *legendre_bounds; /* of the blocks of one map, as between.c describes them */
    int64_t *fourier_bounds;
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
    pair_modes *legendre;
    pair_modes *fourier;
} map_group;

/* Fills the plan's owners and zeroed bounds. */
void between_lay_out(sphere_plan *plan);
/* F(m) for one of the rank's orders on any pair, and for any m on one of the rank's pairs. */
pair_modes *legendre_modes(const map_group *group, int map, int64_t order, int64_t pair);
pair_modes *fourier_modes(const map_group *group, int map, int64_t m, int64_t own_pair);
geodet_status between_exchange(const map_group *group, bool synthesis, const spi_call *call);

/* Tasks on a map_group: one for each of the rank's orders. */
void legendre_synthesis(const void *shared, int64_t order, void *scratch);
void legendre_adjoint(const void *shared, int64_t order, void *scratch);
int64_t legendre_scratch_bytes(const map_group *group);

/* Tasks on a map_group: one for each of the rank's ring pairs. */
void fourier_synthesis(const void *shared, int64_t pair, void *scratch);
void fourier_adjoint(const void *shared, int64_t pair, void *scratch);
int64_t fourier_scratch_bytes(const map_group *group);
