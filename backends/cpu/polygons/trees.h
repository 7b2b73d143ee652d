/* Walking the trees of spi_ring_trees.h. */
#pragma once

#include "locate.h"

typedef enum node_relation { OUTSIDE_ALL, INSIDE_ALL, UNDECIDED } node_relation;

static inline unsigned locate_in_numbered_ring(const outline_runs *runs, spot p, double reach,
                                               int32_t ring) {
    return locate_in_ring(runs, p, reach, runs->ring_offsets[ring], runs->ring_offsets[ring + 1]);
}

/* Where a finite point is against the rings under a node. */
static inline node_relation relate(const outline_runs *runs, const spi_tree_node *node, spot p) {
    const double along = node->normal[X] * p.at[X] + node->normal[Y] * p.at[Y];
    if ((p.at[X] < node->low[X]) | (p.at[X] > node->high[X]) | (p.at[Y] < node->low[Y]) |
        (p.at[Y] > node->high[Y]) | (along < node->band[0]) | (along > node->band[1]))
        return OUTSIDE_ALL;
    if (node->innermost < 0 || node->size < SPI_LEAST_NEST)
        return UNDECIDED;
    const unsigned innermost = locate_in_numbered_ring(runs, p, node->clearance, node->innermost);
    if (innermost != 0)
        return innermost == ODD ? INSIDE_ALL : UNDECIDED;
    return locate_in_numbered_ring(runs, p, node->clearance, node->outermost) ? UNDECIDED
                                                                              : OUTSIDE_ALL;
}

/* Null if it has no tree. */
static inline const spi_tree_node *tree_of(const spi_polygons *polygons, int64_t polygon) {
    const spi_ring_trees *trees = &polygons->trees;
    return trees->roots && trees->roots[polygon] >= 0 ? &trees->nodes[trees->roots[polygon]] : NULL;
}

/* As locate_in_rings. With an `owner` other than -1, it gives 0 unless that is the first ring that
 * the point is in, on or near. */
unsigned locate_in_tree(const outline_runs *runs, const spi_tree_node *root, spot p, double reach,
                        int32_t owner);
