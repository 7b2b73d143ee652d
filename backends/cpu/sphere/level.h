/* The degrees up to some lmax, and the rings on which their orders matter. A plan has the full
 * level, and for the default analysis a coarse one, which uses a part of the same cells. */
#pragma once

#include "basics.h"

typedef struct degree_level {
    int64_t lmax;
    int64_t mmax;
    int64_t orders;      /* of the rank */
    int32_t *reach;      /* for each pair, the greatest m up to lmax that is not negligible */
    int32_t *last_order; /* the greatest of those that its cells hold */
    int32_t *first_pair; /* for each m, the first pair off the pole that holds it */
    int64_t bytes;
} degree_level;

geodet_status level_create(const spi_sht_problem *problem, degree_level *level, spi_error *error);
void level_destroy(degree_level *level);
