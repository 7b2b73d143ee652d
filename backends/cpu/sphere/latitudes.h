/* What the Legendre stage knows of each ring pair and order. With x = cos(theta), its recurrence is
 * in x^2, or with a spin in x. */
#pragma once

#include "basics.h"

/* Vectors of pairs are counted from the equator, so the last may start this far before pair 0. */
enum { PAIR_MARGIN = 32 };

typedef struct latitude_tables {
    double *variable[2]; /* as it is, and less 1 */
    double *odd_factor;  /* x, or with a spin 1 */
    double *log2_sine;
    double *log2_sides[2]; /* of 1 - x and 1 + x */
    double *norms;         /* for each m, the first function's constant */
    int32_t *last_order;   /* for each pair, the greatest m that is not negligible */
    int32_t *first_pair;   /* for each m, the first pair off the pole where it is not */
    bool has_pole;
    void *memory;
    int64_t bytes;
} latitude_tables;

geodet_status latitudes_create(const spi_sht_problem *problem, latitude_tables *tables,
                               spi_error *error);
void latitudes_destroy(latitude_tables *tables);
