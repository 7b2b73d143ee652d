/* Growing the trees of spi_ring_trees.h. */
#pragma once

#include "outlines.h"

/* Gives the polygons the trees that they need, if any, where their back end runs. `vertices` is at
 * `home`. It waits for the copies. */
geodet_status ring_trees_grow(outlines *read, const geodet_array *vertices, bool crowded,
                              const place *home);
