/* Trees of boxes over rings and polygons, which the core grows and a back end walks.
 *
 * A grid over the polygons' boxes is quicker, but it is quadratic for a polygon of many rings, and
 * for many boxes in one cell: strips, concentric rings, or parts that lie far apart. So a polygon
 * of many rings has a tree of them, and a tree of all polygons stands in for a crowded grid. */
#pragma once

#include <stdint.h>

enum {
    SPI_FEW_RINGS = 16,    /* a polygon of more always has a tree */
    SPI_FULL_BUCKET = 128, /* a grid with more boxes in one bucket is crowded */
    SPI_LEAST_NEST = 7     /* under so many nodes, two more ring tests save nothing */
};

/* Nodes are in depth-first order, and the child with the lower polygon comes first. */
typedef struct spi_tree_node {
    /* A point that is in, on or near any of its rings is in this box, and in the band
     * band[0] <= normal . p <= band[1], however that is rounded. For no band, all four are 0. */
    double low[2];
    double high[2];
    double normal[2];
    double band[2];

    /* If its rings are nested, these are the ends of the nest, and else -1. Take a point that is
     * neither on an end nor near it with `clearance` as the growth. If it is inside the innermost,
     * it is inside them all, and if outside the outermost, outside them all; and it is near none.
     */
    double clearance;
    int32_t innermost;
    int32_t outermost;
    int32_t holders; /* of its leaves, how many hold a point that is inside them all */

    int32_t size;    /* in nodes, so 1 for a leaf */
    int32_t polygon; /* the lowest */
    /* Of a leaf. In the tree of all, it is -1 for a whole polygon. Otherwise each ring of the
     * polygon has a leaf there, and a match counts only at the first ring in the polygon's own tree
     * that the point is in, on or near. */
    int32_t ring;
} spi_tree_node;

/* In the back end's memory. A ring with no vertex is in no tree. */
typedef struct spi_ring_trees {
    const spi_tree_node *nodes;
    const int32_t *roots; /* of each polygon's tree among those, or -1; null for no tree at all */
    const spi_tree_node *all; /* null unless the grid is crowded; then each polygon has its tree */
} spi_ring_trees;
