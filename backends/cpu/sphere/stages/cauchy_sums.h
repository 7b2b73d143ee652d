/* The steps of cauchy.h, on eight vectors for each pair. */
#pragma once

#include "lanes.h"

typedef real vector __attribute__((vector_size(VECTOR_BYTES)));

enum { CAUCHY_COLUMNS = 8 };

typedef struct cauchy_row {
    vector columns[CAUCHY_COLUMNS];
} cauchy_row;

#define cauchy_from_pole OF_VARIANT(cauchy_from_pole)
#define cauchy_from_equator OF_VARIANT(cauchy_from_equator)

/* The first sweep, towards step 0. It needs the values of the step's block, and leaves in its sums
 * those over the blocks before. Its values before `first_pair` must be 0. */
void cauchy_from_pole(const cauchy_sweep *sweep, int64_t step, int64_t first_pair,
                      const cauchy_row *values, cauchy_row *sums);

/* The second, from step 0. It completes the block's sums, and turns its values into charges. */
void cauchy_from_equator(const cauchy_sweep *sweep, int64_t step, int64_t first_pair,
                         cauchy_row *values, cauchy_row *sums);
