/* What the Legendre stage knows of each ring pair and order. With x = cos(theta), its recurrence is
 * in x^2. */
#pragma once

#include "basics.h"

/* Vectors of pairs are counted from the equator, so the last may start this far before pair 0. */
enum { PAIR_MARGIN = 32 };

typedef struct latitude_tables {
    double *variable[2]; /* as it is, and less 1 */
    double *cosine;
    double *cotangent;
    double *cosecant;
    double *half_secant; /* 0 on the equator */
    double *log2_sine;
    double *norms; /* for each order of a column, the first function's constant */
    double *roots; /* with a spin, of the whole numbers that its sweeps need */
    double *inverse_roots;
    bool has_pole;
    void *memory;
    int64_t bytes;
} latitude_tables;

geodet_status latitudes_create(const spi_sht_problem *problem, latitude_tables *tables,
                               spi_error *error);
void latitudes_destroy(latitude_tables *tables);
