/* Building the trees: each node halves its leaves across its box's longest side. */
#include "team.h"
#include "tree.h"

enum { LEAVES_WORTH_A_TASK = 64 };

/* Returns how many are finite. */
static int32_t gather(const spi_clouds *clouds, int64_t cloud, point *points) {
    const int64_t first = clouds->offsets[cloud];
    const int64_t rows = clouds->offsets[cloud + 1] - first;
    int32_t finite = 0;
    int64_t others = rows;
    for (int64_t row = first; row < first + rows; row++) {
        const point it = point_of_row(clouds, row);
        if (is_finite(&it))
            points[finite++] = it;
        else
            points[--others] = (point){{NAN, NAN, NAN}, it.row};
    }
    for (int64_t i = rows; i % LEAF_POINTS != 0; i++)
        points[i] = (point){{NAN, NAN, NAN}, NO_ROW};
    return finite;
}

static box box_around(const point *points, int64_t count) {
    box it = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}, INT32_MAX};
    for (int64_t i = 0; i < count; i++) {
        for (int axis = 0; axis < AXES; axis++) {
            it.low[axis] = lesser(it.low[axis], points[i].at[axis]);
            it.high[axis] = greater(it.high[axis], points[i].at[axis]);
        }
        it.least_row = points[i].row < it.least_row ? points[i].row : it.least_row;
    }
    return it;
}

static int longest_axis(const box *it) {
    int longest = 0;
    for (int axis = 1; axis < AXES; axis++)
        if (it->high[axis] - it->low[axis] > it->high[longest] - it->low[longest])
            longest = axis;
    return longest;
}

/* An integer in the order of (coordinate, row). Rows make all places distinct, and put the lowest
 * of coincident points in the same few leaves, where a search finds them at once. */
static ranking place_along(const point *it, int axis) {
    const real unsigned_zero = it->at[axis] + 0;
    real_bits bits = 0;
    memcpy(&bits, &unsigned_zero, sizeof bits);
    const real_bits sign = (real_bits)1 << (REAL_BITS - 1);
    bits ^= -(bits >> (REAL_BITS - 1)) | sign;
    return (ranking)bits << REAL_BITS | (uint32_t)it->row;
}

/* The median of three points, drawn at random so that no regular order of input is slow. */
static int64_t choose_pivot(const point *points, int64_t count, int axis, uint64_t *random) {
    int64_t drawn[3];
    ranking places[3];
    for (int i = 0; i < 3; i++) {
        *random = *random * 6364136223846793005U + 1442695040888963407U;
        drawn[i] = (int64_t)((*random >> 32) * (uint64_t)count >> 32);
        places[i] = place_along(&points[drawn[i]], axis);
    }
    const bool rises = places[0] < places[1];
    return drawn[rises == (places[1] < places[2]) ? 1 : rises == (places[0] < places[2]) ? 2 : 0];
}

/* Returns the pivot's new position. Every step swaps, as a branch could not be predicted. */
static int64_t partition(point *points, int64_t count, int axis, int64_t pivot) {
    const point chosen = points[pivot];
    const ranking place = place_along(&points[pivot], axis);
    points[pivot] = points[count - 1];
    int64_t below = 0;
    for (int64_t i = 0; i < count - 1; i++) {
        const bool is_below = place_along(&points[i], axis) < place;
        const point moved = points[i];
        points[i] = points[below];
        points[below] = moved;
        below += is_below;
    }
    points[count - 1] = points[below];
    points[below] = chosen;
    return below;
}

/* Brings the `wanted` lowest to the front. */
static void select_lowest(point *points, int64_t count, int axis, int64_t wanted) {
    uint64_t random = (uint64_t)points->row;
    while (wanted > 0 && wanted < count) {
        const int64_t at =
            partition(points, count, axis, choose_pivot(points, count, axis, &random));
        if (at >= wanted) {
            count = at;
        } else {
            points += at + 1;
            count -= at + 1;
            wanted -= at + 1;
        }
    }
}

/* From points to columns, which vector instructions can read. */
static void transpose(leaf *it) {
    point points[LEAF_POINTS];
    memcpy(points, it, sizeof points);
    for (int slot = 0; slot < LEAF_POINTS; slot++) {
        for (int axis = 0; axis < AXES; axis++)
            it->at[axis][slot] = points[slot].at[axis];
        it->rows[slot] = points[slot].row;
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): a balanced tree is under 32 deep */
static void split(tree it, branch at) {
    point *points = (point *)(it.leaves + at.first);
    const int64_t room = (int64_t)at.leaves * LEAF_POINTS;
    const int64_t rest = *it.finite_points - (int64_t)at.first * LEAF_POINTS;
    const int64_t count = rest < room ? rest : room;
    it.boxes[at.node] = box_around(points, count);
    if (at.leaves == 1) {
        transpose(it.leaves + at.first);
        return;
    }
    const branch left = left_of(at);
    select_lowest(points, count, longest_axis(&it.boxes[at.node]),
                  (int64_t)left.leaves * LEAF_POINTS);
    if (left.leaves < LEAVES_WORTH_A_TASK) {
        split(it, left);
    } else {
#pragma omp task firstprivate(it, left)
        split(it, left);
    }
    split(it, right_of(at));
}

geodet_status TYPED(trees_build)(const spi_clouds *clouds, void *structure, const spi_call *call) {
    (void)call;
#pragma omp parallel for schedule(dynamic) num_threads(team_size(clouds->rows))
    for (int64_t cloud = 0; cloud < clouds->count; cloud++) {
        const tree it = tree_of(clouds, structure, cloud);
        *it.finite_points = gather(clouds, cloud, (point *)it.leaves);
        const branch root = root_of(&it);
        const int32_t leaves = leaves_for(clouds->offsets[cloud + 1] - clouds->offsets[cloud]);
        for (int32_t outside = root.leaves; outside < leaves; outside++)
            transpose(it.leaves + outside);
        if (root.leaves > 0)
            split(it, root);
    }
    return GEODET_OK;
}
