/* A quadtree's nodes, found again from its leaves. */
#pragma once

#include "cells.h"

/* Sets the nodes and the root of an empty tree, so that a point in a leaf descends to that leaf. */
geodet_status cell_tree_from_leaves(cell_tree *tree, const rectangle *leaves, int64_t count,
                                    spi_error *error);
