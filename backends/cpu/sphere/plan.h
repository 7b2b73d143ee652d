/* A plan, and how a transform is cut up.
 *
 * The Fourier stage works on lines: two real rings as one complex sequence. Without a spin, a ring
 * pair has one line, north + i south. With a spin it has two, Q + i U in the north and in the
 * south. The stages meet in cells. The cell of an order m and a pair holds two complex numbers for
 * each line: its Fourier coefficient at m, and the conjugate of that at -m. */
#pragma once

#include "cells.h"
#include "latitudes.h"
#include "level.h"
#include "ring_tables.h"

/* With a spin, the mirror image of Q + i U has the functions of Q - i U, up to signs. These give
 * the places in a cell of the former, which is map 0, and the latter. */
static inline int north_of(int map) {
    return map ? 1 : 2;
}

static inline int south_of(int map) {
    return map ? 3 : 0;
}

typedef struct transform_stages transform_stages;

typedef struct harmonic_plan {
    spi_sht_problem problem;
    int lines;                      /* of a pair; also the maps of a field */
    const transform_stages *single; /* for one field */
    const transform_stages *wide;   /* for a field in each lane of a vector; may be null */
    latitude_tables latitudes;
    degree_level full;
    cell_layout cells;
    ring_tables rings;
} harmonic_plan;

/* The fields that pass through the stages together. */
typedef struct field_group {
    const harmonic_plan *plan;
    const spi_transform *job;
    const degree_level *level; /* of the cells */
    int64_t first_map;
    int fields;
    void *legendre_cells;
    void *fourier_cells; /* the same, on one rank */
} field_group;

/* `scratch` is the thread's own, and aligned for any vector. */
typedef void stage_task(const field_group *group, int64_t index, void *scratch);

typedef struct transform_stage {
    stage_task *synthesis;
    stage_task *adjoint;
    int64_t (*scratch_bytes)(const harmonic_plan *plan);
} transform_stage;

struct transform_stages {
    int lanes;
    int number_bytes;
    const transform_stage *legendre; /* a task is one of the rank's orders */
    const transform_stage *fourier;  /* a task is one of the rank's tiles of pairs */
};
