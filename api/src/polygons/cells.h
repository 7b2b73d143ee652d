/* A quadtree on the host, which grows by rounds. Each round counts the points in the open cells,
 * and then cuts or closes each of them. */
#ifndef GEODET_SRC_POLYGONS_CELLS_H
#define GEODET_SRC_POLYGONS_CELLS_H

#include "place.h"
#include "spi_polygons.h"

typedef struct rectangle {
    double low[2];
    double high[2];
} rectangle;

typedef struct cell {
    rectangle extent;
    int32_t parent; /* a node, or SPI_QUAD_NOTHING for the root */
    int32_t quadrant;
} cell;

/* While it grows, the links' leaves are the open cells, and nothing links to a closed one. */
typedef struct cell_tree {
    spi_quad_node *nodes; /* each after its parent */
    int64_t node_count;
    int32_t root;
    cell *open;
    int64_t open_count;
    cell *closed;
    int64_t closed_count;
} cell_tree;

/* Fills a zeroed tree with one open cell, which takes all finite points. */
geodet_status cell_tree_start(cell_tree *it, spi_error *error);

/* Takes the census of the open cells. */
geodet_status cell_tree_advance(cell_tree *it, const int64_t *counts, const rectangle *boxes,
                                int64_t leaf_size, spi_error *error);

/* Once no cell is open: links the closed ones as leaves, and writes them in that order. */
geodet_status cell_tree_finish(cell_tree *it, rectangle *leaves, spi_error *error);

void cell_tree_free(cell_tree *it);

#endif
