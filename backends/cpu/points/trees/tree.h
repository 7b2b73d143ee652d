/* A balanced k-d tree for each cloud, all in one block. A tree's shape follows from its number of
 * leaves, so nothing in the block is a pointer. The build gives AXES, and points with fewer get
 * zeros, which change no bit. */
#pragma once

#include "points/rows/results.h"
#include "points/slot_bits.h"

#define NAME_WITH_AXES(name, axes) TYPED(tree_##name##_##axes)
#define EXPANDED_NAME(name, axes) NAME_WITH_AXES(name, axes)
#define OF_TREES(name) EXPANDED_NAME(name, AXES)

/* Unrolled, so that the loop around it can be of vectors. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares `axis` */
#define EACH_AXIS(axis) _Pragma("GCC unroll 16") for (int axis = 0; axis < AXES; axis++)

enum { LEAF_POINTS = 32, MOST_DEPTH = 32 };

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

static inline int64_t first_leaf(const spi_clouds *clouds, int64_t cloud) {
    return first_group(clouds, cloud, LEAF_POINTS);
}

static inline int64_t all_leaves(const spi_clouds *clouds) {
    return all_groups(clouds, LEAF_POINTS);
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

/* The finite ones. */
static inline int64_t points_under(const tree *kd_tree, branch at) {
    const int64_t room = (int64_t)at.leaves * LEAF_POINTS;
    const int64_t rest = *kd_tree->finite_points - (int64_t)at.first * LEAF_POINTS;
    return rest < room ? rest : room;
}

static inline point point_of_row(const spi_clouds *clouds, int64_t row) {
    point location = {.row = (int32_t)row};
    EACH_AXIS(axis)
    location.at[axis] = axis < clouds->dims ? row_at(clouds, row)[axis] : 0;
    return location;
}

static inline point point_of_leaf(const leaf *bucket, int slot) {
    point location = {.row = bucket->rows[slot]};
    EACH_AXIS(axis)
    location.at[axis] = bucket->at[axis][slot];
    return location;
}

static inline bool is_finite(const point *location) {
    bool finite = true;
    EACH_AXIS(axis)
    finite &= isfinite(location->at[axis]) != 0;
    return finite;
}

static inline real add_square(real sum, int axis, real step) {
    return axis == 0 ? step * step : sum + step * step;
}

static inline real squared_distance_to_slot(const point *from, const leaf *bucket, int slot) {
    real sum = 0;
    EACH_AXIS(axis)
    sum = add_square(sum, axis, from->at[axis] - bucket->at[axis][slot]);
    return sum;
}

/* The same formula, to the box's nearest place. Rounding keeps order at each of its steps, so no
 * point in the box gives less, and pruning needs no margin. */
static inline real squared_distance_to_box(const point *from, const box *to) {
    real sum = 0;
    EACH_AXIS(axis) {
        const real at = from->at[axis];
        sum = add_square(sum, axis, at - lesser(greater(at, to->low[axis]), to->high[axis]));
    }
    return sum;
}

/* Writes each slot's squared distance, and returns a bit for each that is up to `limit`. */
static inline uint32_t measure_leaf(const leaf *bucket, const point *from, real limit,
                                    real *restrict squared) {
    uint32_t near = 0;
#pragma omp simd reduction(| : near)
    for (int slot = 0; slot < LEAF_POINTS; slot++) {
        squared[slot] = squared_distance_to_slot(from, bucket, slot);
        near |= SLOT_BITS[slot] & -(uint32_t)(squared[slot] <= limit);
    }
    return near;
}

/* The parts of a point_method. */
geodet_status OF_TREES(build)(const spi_clouds *clouds, void *structure, const spi_call *call);
geodet_status OF_TREES(find_nearest)(const spi_search *job, const spi_call *call);
geodet_status OF_TREES(count)(const spi_search *job, int64_t *counts, const spi_call *call);
geodet_status OF_TREES(list)(const row_listing *job, const spi_call *call);
geodet_status OF_TREES(farthest)(const spi_sampling *job, void *structure, const spi_call *call);
int64_t OF_TREES(sampling_bytes)(const spi_clouds *clouds);
