/* A quadtree on the host, which grows by rounds. A cell that holds too many points is open. It is
 * cut on trial, as deep as evenly spread points would need, and the pieces' census then says which
 * of those cuts stand. So most trees take two passes over the points, whatever their number. */
#pragma once

#include "runtime/place.h"
#include "spi_polygons.h"

typedef struct rectangle {
    double low[2];
    double high[2];
} rectangle;

typedef struct cell {
    rectangle extent;
    int32_t parent; /* a node, or SPI_QUAD_NOTHING for the root */
    int32_t quadrant;
    int32_t depth; /* of its trial cuts, which give 4^depth pieces */
} cell;

typedef struct cell_list {
    cell *cells;
    int64_t count;
    int64_t room;
} cell_list;

/* While it grows, the links' leaves are the pieces, and nothing links to a closed cell. */
typedef struct cell_tree {
    spi_quad_node *nodes; /* each after its parent, and those on trial last */
    int64_t node_count;
    int64_t node_room;
    int64_t settled_nodes;
    int32_t root;
    int64_t pieces;
    int64_t leaf_size;
    cell_list open;
    cell_list closed;
} cell_tree;

/* Its one piece takes all finite points. */
cell_tree cell_tree_start(int64_t leaf_size);

/* Takes the census of the pieces, and makes the next ones. */
geodet_status cell_tree_advance(cell_tree *tree, const int64_t *counts, const rectangle *boxes,
                                spi_error *error);

/* Once there is no piece: links the closed ones as leaves, and writes them in that order. */
geodet_status cell_tree_finish(cell_tree *tree, rectangle *leaves, spi_error *error);

void cell_tree_free(cell_tree *tree);
