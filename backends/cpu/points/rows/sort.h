/* Sorting distinct rankings, in a time that grows as their number does. */
#pragma once

#include "real.h"

#include <stdbool.h>

/* `spare` has room for as many. It is faster if told that they come from `ranking_of`, with finite
 * distances. */
void TYPED(sort_rankings)(ranking *ranks, ranking *spare, int64_t count, bool by_distance);
