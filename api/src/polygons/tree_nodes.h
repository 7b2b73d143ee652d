/* What a node of a ring tree says of the rings under it. */
#pragma once

#include "spi_polygons.h"

/* The polygons' vertices are on the host, and the ring has one. */
spi_tree_node node_of_ring(const spi_polygons *polygons, int64_t polygon, int64_t ring);

spi_tree_node node_above(const spi_polygons *polygons, const spi_tree_node *a,
                         const spi_tree_node *b);
