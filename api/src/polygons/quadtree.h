/* A finished quadtree, and what the operations on one share. */
#pragma once

#include "plane.h"

/* Its arrays are on the device of the points that it was made from. */
struct geodet_quadtree {
    geodet_context *context;
    engine engine;
    geodet_array nodes;
    geodet_array rectangles;
    int32_t root;
};

/* With no operand yet. */
static inline operation quadtree_operation(const geodet_quadtree *tree,
                                           const operation_methods *methods,
                                           const void *arguments) {
    return (operation){.methods = methods,
                       .arguments = arguments,
                       .context = tree->context,
                       .runner.engine = tree->engine,
                       .device = tree->nodes.device,
                       .items = 1,
                       .kind = GEODET_OPERATION_QUADTREE};
}
