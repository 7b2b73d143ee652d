/* The steps that apply the Cauchy matrix 1 / (x^2 - y^2) between the pairs: see spi_projection.h.
 *
 * Here each cut takes its nodes from the last cut's and the block between them. A node that stays
 * keeps its charge, so a step only moves those of the pairs that it drops. A pair then costs
 * 4 rank + CAUCHY_BLOCK multiply-adds, with no term in the square of the rank, and blocks can be
 * small. The matrix is antisymmetric, so the sweep from the pole is the other's transpose. */
#pragma once

#include "basics.h"
#include "spi_projection.h"

enum {
    CAUCHY_BLOCK = 12,
    CAUCHY_ROWS = 3, /* divides every count of pairs below */
    CAUCHY_MOST_SOURCES = SPI_MOST_RANK + CAUCHY_BLOCK
};

/* Its entries are the Cauchy matrix [block's pair][source], and then [kept][dropped]: the charges
 * that stand for a dropped one. */
typedef struct cauchy_step {
    int32_t entered; /* nodes */
    int32_t kept;
    int32_t sources[CAUCHY_MOST_SOURCES];   /* the entered nodes, and then the block */
    int32_t regrouped[CAUCHY_MOST_SOURCES]; /* the same pairs: the kept, and then the dropped */
    int64_t first_entry;
} cauchy_step;

typedef struct cauchy_sweep {
    cauchy_step *steps; /* from the equator; the last block may start before pair 0 */
    double *entries;
    float *rounded_entries; /* for a plan in float32 */
    int64_t bytes;
} cauchy_sweep;

static inline int32_t cauchy_dropped(const cauchy_step *step) {
    return step->entered + CAUCHY_BLOCK - step->kept;
}

/* Where the second matrix starts. */
static inline int64_t cauchy_first_charge(const cauchy_step *step) {
    return step->first_entry + (int64_t)CAUCHY_BLOCK * (step->entered + CAUCHY_BLOCK);
}

geodet_status cauchy_create(const spi_sht_problem *problem, cauchy_sweep *sweep, spi_error *error);
void cauchy_destroy(cauchy_sweep *sweep);
