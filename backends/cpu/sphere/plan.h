/* A plan, and how a transform is cut up.
 *
 * The Fourier stage works on lines: two real rings as one complex sequence. Without a spin, a ring
 * pair has one line, north + i south. With a spin it has two, Q + i U in the north and in the
 * south. The stages meet in cells. The cell of an order m and a pair holds two complex numbers for
 * each line: its Fourier coefficient at m, and the conjugate of that at -m. */
#pragma once

#include "cauchy.h"
#include "cells.h"
#include "latitudes.h"
#include "level.h"
#include "ring_tables.h"
#include "top_degree.h"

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
    /* The rest is for a problem that iterates, and the last two for one with a coarse level. */
    cauchy_sweep cauchy;
    top_degree full_top;
    degree_level coarse;
    top_degree coarse_top;
} harmonic_plan;

typedef struct legendre_step {
    const degree_level *level;
    const degree_level *addend; /* null, or the level up to which the output has a part already */
} legendre_step;

/* The cells become K of themselves, with the factor -length * weight of each ring. In one alias of
 * each bin, `carried` times the cell is added. */
typedef struct projection_step {
    const top_degree *top;
    const double *table;
    double carried;
    bool weighs_input; /* the factor is on K's input, and not on its output */
} projection_step;

/* What happens between a line's bins and the spectra that iterating keeps, which are not weighted.
 */
typedef enum spectra_use {
    SPECTRA_UNUSED,
    SPECTRA_SET,   /* to the bins */
    SPECTRA_ADD,   /* the bins to them */
    SPECTRA_RECALL /* add them, weighted, to the bins */
} spectra_use;

/* Each end is the cells of a level, or if null the job's pixels. */
typedef struct fourier_step {
    const degree_level *from;
    const degree_level *to;
    spectra_use spectra;
} fourier_step;

/* The fields that pass through the stages together, and what each stage is to do with them. */
typedef struct field_group {
    const harmonic_plan *plan;
    const spi_transform *job;
    int64_t first_map;
    int fields;
    void *legendre_cells;
    void *fourier_cells;         /* the same, on one rank */
    void *spectra;               /* [pair][line][bin], in the plan's precision */
    const double *top_tables[2]; /* full and coarse */
    legendre_step legendre;
    projection_step projection;
    fourier_step fourier;
} field_group;

/* `scratch` is the thread's own, and aligned for any vector. */
typedef void stage_task(const field_group *group, int64_t index, void *scratch);

typedef struct transform_stage {
    stage_task *task;
    int64_t (*scratch_bytes)(const harmonic_plan *plan);
    int at_once; /* of the rank's orders in a task, or in the Fourier stage of its pairs */
} transform_stage;

struct transform_stages {
    int lanes;
    int number_bytes;
    const transform_stage *synthesis; /* this and the next are the Legendre stage */
    const transform_stage *adjoint;
    const transform_stage *projection;
    const transform_stage *fourier;
};
