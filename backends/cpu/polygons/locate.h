/* Where a point lies, by the edges that cross the ray from it towards greater x. */
#pragma once

#include "runs.h"

/* Bits. Once it is on an edge or near one, the search ends, and the parity means nothing. */
enum { ODD = 1, ON_EDGE = 2, NEAR_EDGE = 4 };

/* For the ring of the vertices from `first` up to `end`. `reach` is the polygon's growth. */
unsigned locate_in_ring(const outline_runs *runs, spot p, double reach, int64_t first, int64_t end);

/* For the rings from `ring` up to `end`. */
unsigned locate_in_rings(const outline_runs *runs, spot p, double reach, int64_t ring, int64_t end);
