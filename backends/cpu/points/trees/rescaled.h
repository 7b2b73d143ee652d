/* Redoing a result if squared distances overflowed or underflowed in it. */
#pragma once

#include "tree.h"

/* The query is finite, and its neighbours are stored. */
void TYPED(mend_search)(const spi_search *job, int64_t cloud, const point *query);

/* The cloud's samples are stored. `scratch` has a real number's room for each of its points. */
void TYPED(mend_sampling)(const spi_sampling *job, int64_t cloud, void *scratch);
