/* A balanced k-d tree for each cloud, all in one block. A tree's shape follows from its number of
 * leaves, so nothing in the block is a pointer. 2-D points get a z of 0, which changes no bit. */
#pragma once

#include "integers.h"
#include "real.h"
#include "spi_points.h"

enum { LEAF_POINTS = 32, AXES = 3, NO_ROW = -1 };

typedef struct point {
    real at[AXES];
    int32_t row;
} point;

/* A cloud's finite points come first. The others follow as NaNs, which pass no comparison, and NaNs
 * of NO_ROW fill the last leaf. */
typedef struct leaf {
    _Alignas(LEAF_POINTS * sizeof(real)) real at[AXES][LEAF_POINTS];
    int32_t rows[LEAF_POINTS];
} leaf;

/* A leaf is made in the place where its points were sorted. */
_Static_assert(sizeof(leaf) == LEAF_POINTS * sizeof(point), "a leaf is as large as its points");

/* Around the finite points under a node. */
typedef struct box {
    real low[AXES];
    real high[AXES];
    int32_t least_row;
} box;

typedef struct tree {
    leaf *leaves;
    box *boxes; /* of the nodes, each before its children */
    int32_t *finite_points;
} tree;

/* A node and the leaves under it. */
typedef struct branch {
    int32_t node;
    int32_t first;
    int32_t leaves;
} branch;

static inline int32_t leaves_for(int64_t points) {
    return (int32_t)((points + LEAF_POINTS - 1) / LEAF_POINTS);
}

/* One spare leaf for each cloud lets its place follow from its offset alone. */
static inline int64_t first_leaf(const spi_clouds *clouds, int64_t cloud) {
    return clouds->offsets[cloud] / LEAF_POINTS + cloud;
}

static inline int64_t all_leaves(const spi_clouds *clouds) {
    return clouds->rows / LEAF_POINTS + clouds->count;
}

static inline int64_t trees_bytes(const spi_clouds *clouds) {
    return all_leaves(clouds) * (int64_t)(sizeof(leaf) + 2 * sizeof(box)) +
           clouds->count * (int64_t)sizeof(int32_t);
}

static inline tree tree_of(const spi_clouds *clouds, const void *structure, int64_t cloud) {
    leaf *leaves = (leaf *)structure;
    box *boxes = (box *)(leaves + all_leaves(clouds));
    int32_t *counts = (int32_t *)(boxes + 2 * all_leaves(clouds));
    const int64_t first = first_leaf(clouds, cloud);
    return (tree){leaves + first, boxes + 2 * first, counts + cloud};
}

/* It has no leaves, and no box, if no point is finite. */
static inline branch root_of(const tree *kd_tree) {
    return (branch){0, 0, leaves_for(*kd_tree->finite_points)};
}

static inline branch left_of(branch parent) {
    return (branch){parent.node + 1, parent.first, parent.leaves / 2};
}

static inline branch right_of(branch parent) {
    const int32_t half = parent.leaves / 2;
    return (branch){parent.node + 2 * half, parent.first + half, parent.leaves - half};
}

static inline point point_of_row(const spi_clouds *clouds, int64_t row) {
    const real *at = (const real *)clouds->points + row * clouds->dims;
    return (point){{at[0], at[1], clouds->dims == AXES ? at[2] : 0}, (int32_t)row};
}

static inline point point_of_leaf(const leaf *bucket, int slot) {
    return (point){{bucket->at[0][slot], bucket->at[1][slot], bucket->at[2][slot]},
                   bucket->rows[slot]};
}

static inline bool is_finite(const point *location) {
    return isfinite(location->at[0]) && isfinite(location->at[1]) && isfinite(location->at[2]);
}

static inline real squared_distance(const point *from, real x, real y, real z) {
    const real dx = from->at[0] - x;
    const real dy = from->at[1] - y;
    const real dz = from->at[2] - z;
    return (dx * dx + dy * dy) + dz * dz;
}

/* The same formula, to the box's nearest place. Rounding keeps order at each of its steps, so no
 * point in the box gives less, and pruning needs no margin. */
static inline real squared_distance_to_box(const point *from, const box *to) {
    real at[AXES];
    for (int axis = 0; axis < AXES; axis++)
        at[axis] = lesser(greater(from->at[axis], to->low[axis]), to->high[axis]);
    return squared_distance(from, at[0], at[1], at[2]);
}

DECLARE_TYPED(points_build);
