/* Building the trees: each node halves its leaves across its box's longest side. */
#include "team.h"
#include "tree.h"

enum { LEAVES_WORTH_A_TASK = 64, BLOCK = 128, FEW = 36 };

static point nowhere(int32_t row) {
    point location = {.row = row};
    for (int axis = 0; axis < AXES; axis++)
        location.at[axis] = NAN;
    return location;
}

/* Returns how many are finite. */
static int32_t gather(const spi_clouds *clouds, int64_t cloud, point *points) {
    const int64_t first = clouds->offsets[cloud];
    const int64_t rows = clouds->offsets[cloud + 1] - first;
    int32_t finite = 0;
    int64_t others = rows;
    for (int64_t row = first; row < first + rows; row++) {
        const point location = point_of_row(clouds, row);
        if (is_finite(&location))
            points[finite++] = location;
        else
            points[--others] = nowhere(location.row);
    }
    for (int64_t i = rows; i % LEAF_POINTS != 0; i++)
        points[i] = nowhere(NO_ROW);
    return finite;
}

static box box_around(const point *points, int64_t count) {
    box extent = {.least_row = INT32_MAX};
    for (int axis = 0; axis < AXES; axis++) {
        extent.low[axis] = INFINITY;
        extent.high[axis] = -INFINITY;
    }
    for (int64_t i = 0; i < count; i++) {
        for (int axis = 0; axis < AXES; axis++) {
            extent.low[axis] = lesser(extent.low[axis], points[i].at[axis]);
            extent.high[axis] = greater(extent.high[axis], points[i].at[axis]);
        }
        extent.least_row = points[i].row < extent.least_row ? points[i].row : extent.least_row;
    }
    return extent;
}

static int longest_axis(const box *extent) {
    int longest = 0;
    for (int axis = 1; axis < AXES; axis++)
        if (extent->high[axis] - extent->low[axis] > extent->high[longest] - extent->low[longest])
            longest = axis;
    return longest;
}

/* An integer in the order of (coordinate, row). Rows make all places distinct, and put the lowest
 * of coincident points in the same few leaves, where a search finds them at once. */
static ranking place_along(const point *location, int axis) {
    return (ranking)ordered_bits(location->at[axis]) << REAL_BITS | (uint32_t)location->row;
}

static inline void swap(point *a, point *b) {
    const point kept = *a;
    *a = *b;
    *b = kept;
}

/* The points of one end's block that belong at the other end, by their distance from that end. */
typedef struct strays {
    uint8_t depths[BLOCK];
    int count;
    int swapped;
    int length;
} strays;

static inline void find_strays(strays *outliers, const point *end, int step, int axis,
                               ranking place) {
    int count = 0;
    for (int depth = 0; depth < outliers->length; depth++, end += step) {
        outliers->depths[count] = (uint8_t)depth;
        count += (place_along(end, axis) < place) == (step < 0);
    }
    outliers->count = count;
    outliers->swapped = 0;
}

/* Returns how many are below `place`, and now come first. No branch depends on a comparison, which
 * could not be predicted (Edelkamp and Weiss, BlockQuicksort, 2016). */
static int64_t partition(point *points, int64_t count, int axis, ranking place) {
    point *low = points;
    point *high = points + count;
    strays left = {.length = 0};
    strays right = {.length = 0};
    for (;;) {
        const int64_t unseen = high - low - left.length - right.length;
        if (unseen == 0)
            break;
        const int64_t share = left.length || right.length ? unseen : (unseen + 1) / 2;
        if (left.length == 0) {
            left.length = (int)(share < BLOCK ? share : BLOCK);
            find_strays(&left, low, 1, axis, place);
        } else {
            right.length = (int)(share < BLOCK ? share : BLOCK);
            find_strays(&right, high - 1, -1, axis, place);
        }
        while (left.swapped < left.count && right.swapped < right.count)
            swap(low + left.depths[left.swapped++], high - 1 - right.depths[right.swapped++]);
        if (left.swapped == left.count) {
            low += left.length;
            left.length = 0;
        }
        if (right.swapped == right.count) {
            high -= right.length;
            right.length = 0;
        }
    }
    /* At most one block is left, and it is all that is between the two sides. */
    while (left.swapped < left.count)
        swap(low + left.depths[--left.count], --high);
    const bool from_right = right.swapped < right.count;
    while (right.swapped < right.count)
        swap(high - 1 - right.depths[--right.count], low++);
    return (from_right ? low : high) - points;
}

/* Every step swaps, which is the faster way for a few. */
static int64_t partition_few(point *points, int64_t count, int axis, ranking place) {
    int64_t below = 0;
    for (int64_t i = 0; i < count; i++) {
        const bool is_below = place_along(&points[i], axis) < place;
        swap(&points[i], &points[below]);
        below += is_below;
    }
    return below;
}

/* Puts the point of rank `wanted` in its place, with the lower ones before it. Each pivot has about
 * that rank in a sample, which is drawn at random so that no regular order of input is slow. */
/* NOLINTNEXTLINE(misc-no-recursion): each sample is about the root of the last */
static void select_rank(point *points, int64_t count, int axis, int64_t wanted, uint64_t *random) {
    while (count > 1) {
        const int64_t sample = count < FEW ? 1 : (int64_t)sqrtf((float)count) / 2;
        for (int64_t i = 0; i < sample; i++) {
            *random = *random * 6364136223846793005U + 1442695040888963407U;
            swap(&points[i], &points[(*random >> 32) * (uint64_t)count >> 32]);
        }
        /* A little towards the middle, so that the wanted one ends in the smaller part. */
        const int64_t rank = (wanted * sample / count * 7 + sample / 2) / 8;
        select_rank(points, sample, axis, rank, random);
        swap(&points[rank], &points[count - 1]);
        const ranking place = place_along(&points[count - 1], axis);
        const int64_t at =
            (count < FEW ? partition_few : partition)(points, count - 1, axis, place);
        swap(&points[at], &points[count - 1]);
        if (at == wanted)
            return;
        const int64_t skipped = at < wanted ? at + 1 : 0;
        count = at < wanted ? count - skipped : at;
        points += skipped;
        wanted -= skipped;
    }
}

/* From points to columns, which vector instructions can read. */
static void transpose(leaf *bucket) {
    point points[LEAF_POINTS];
    memcpy(points, bucket, sizeof points);
    for (int slot = 0; slot < LEAF_POINTS; slot++) {
        for (int axis = 0; axis < AXES; axis++)
            bucket->at[axis][slot] = points[slot].at[axis];
        bucket->rows[slot] = points[slot].row;
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): a balanced tree is under 32 deep */
static void split(tree kd_tree, branch at) {
    point *points = (point *)(kd_tree.leaves + at.first);
    const int64_t count = points_under(&kd_tree, at);
    kd_tree.boxes[at.node] = box_around(points, count);
    if (at.leaves == 1) {
        transpose(kd_tree.leaves + at.first);
        return;
    }
    const branch left = left_of(at);
    uint64_t random = (uint64_t)points->row;
    select_rank(points, count, longest_axis(&kd_tree.boxes[at.node]),
                (int64_t)left.leaves * LEAF_POINTS, &random);
    if (left.leaves < LEAVES_WORTH_A_TASK) {
        split(kd_tree, left);
    } else {
#pragma omp task firstprivate(kd_tree, left)
        split(kd_tree, left);
    }
    split(kd_tree, right_of(at));
}

geodet_status OF_TREES(build)(const spi_clouds *clouds, void *structure, const spi_call *call) {
    (void)call;
#pragma omp parallel for schedule(dynamic) num_threads(team_size(clouds->rows))
    for (int64_t cloud = 0; cloud < clouds->count; cloud++) {
        const tree kd_tree = tree_of(clouds, structure, cloud);
        *kd_tree.finite_points = gather(clouds, cloud, (point *)kd_tree.leaves);
        const branch root = root_of(&kd_tree);
        const int32_t leaves = leaves_for(clouds->offsets[cloud + 1] - clouds->offsets[cloud]);
        for (int32_t outside = root.leaves; outside < leaves; outside++)
            transpose(kd_tree.leaves + outside);
        if (root.leaves > 0)
            split(kd_tree, root);
    }
    return GEODET_OK;
}
