#include "tree_nodes.h"

#include "nesting.h"

#include <float.h>
#include <math.h>

/* Within these sizes no formula of a distance overflows or underflows by enough to matter. */
static const double LARGEST_SIZE = 0x1p100;
static const double LEAST_GROWTH = 0x1p-100;

static double magnitude(const spi_tree_node *node) {
    return fmax(fmax(-node->low[0], -node->low[1]), fmax(node->high[0], node->high[1]));
}

/* Several times what rounding can move a distance or a projection by, within the node's box. */
static double rounding_margin(const spi_tree_node *node) {
    return 0x1p-46 * magnitude(node) + DBL_MIN;
}

static bool has_band(const spi_tree_node *node) {
    return node->normal[0] != 0 || node->normal[1] != 0;
}

/* Widens `range` by the least and the greatest of direction . p over the node's box. */
static void add_box_projection(const spi_tree_node *node, const double direction[2],
                               double range[2]) {
    for (int axis = 0; axis < 2; axis++) {
        const double ends[] = {direction[axis] * node->low[axis],
                               direction[axis] * node->high[axis]};
        range[0] += fmin(ends[0], ends[1]);
        range[1] += fmax(ends[0], ends[1]);
    }
}

/* A band along the ring's length, if that is much narrower than its box: a slanted strip's. */
static void fit_band(const spi_polygons *polygons, spi_tree_node *leaf) {
    const int64_t first = polygons->ring_offsets[leaf->ring];
    const int64_t end = polygons->ring_offsets[leaf->ring + 1];
    const vertex start = vertex_at(polygons, first);
    double normal[2] = {0};
    double length = 0;
    for (int64_t row = first; row < end; row++) {
        const vertex far = vertex_at(polygons, row);
        const double across[] = {start.at[1] - far.at[1], far.at[0] - start.at[0]};
        if (fabs(across[0]) + fabs(across[1]) <= length)
            continue;
        length = fabs(across[0]) + fabs(across[1]);
        normal[0] = across[0] / length;
        normal[1] = across[1] / length;
    }
    const double margin = leaf->clearance + rounding_margin(leaf);
    double band[] = {INFINITY, -INFINITY};
    for (int64_t row = first; row < end; row++) {
        const vertex next = vertex_at(polygons, row);
        const double along = normal[0] * next.at[0] + normal[1] * next.at[1];
        band[0] = along - margin < band[0] ? along - margin : band[0];
        band[1] = along + margin > band[1] ? along + margin : band[1];
    }
    double of_box[2] = {0};
    add_box_projection(leaf, normal, of_box);
    for (int i = 0; i < 2 && 4 * (band[1] - band[0]) < of_box[1] - of_box[0]; i++) {
        leaf->normal[i] = normal[i];
        leaf->band[i] = band[i];
    }
}

spi_tree_node node_of_ring(const spi_polygons *polygons, int64_t polygon, int64_t ring) {
    const double growth = polygons->grow ? polygons->grow[polygon] : 0;
    const extent box = ring_extent(polygons, ring);
    spi_tree_node leaf = {.innermost = -1,
                          .outermost = -1,
                          .holders = 1,
                          .size = 1,
                          .polygon = (int32_t)polygon,
                          .ring = (int32_t)ring};
    for (int axis = 0; axis < 2; axis++) {
        leaf.low[axis] = fmax(box.low[axis] - growth, -DBL_MAX);
        leaf.high[axis] = fmin(box.high[axis] + growth, DBL_MAX);
    }
    if (magnitude(&leaf) > LARGEST_SIZE || (growth > 0 && growth < LEAST_GROWTH))
        return leaf;
    leaf.clearance = growth > 0 ? 2 * growth + rounding_margin(&leaf) : 0;
    leaf.innermost = leaf.outermost = leaf.ring;
    fit_band(polygons, &leaf);
    return leaf;
}

/* With n the parent's normal and m the child's, n . p = m . p + (n - m) . p. */
static void cover_band(spi_tree_node *parent, const spi_tree_node *child) {
    const double *own = child->normal;
    const bool opposed = parent->normal[0] * own[0] + parent->normal[1] * own[1] < 0;
    const double sign = opposed ? -1 : 1;
    const double rest[] = {parent->normal[0] - sign * own[0], parent->normal[1] - sign * own[1]};
    double range[] = {sign * child->band[opposed], sign * child->band[!opposed]};
    add_box_projection(child, rest, range);
    parent->band[0] = fmin(parent->band[0], range[0] - rounding_margin(parent));
    parent->band[1] = fmax(parent->band[1], range[1] + rounding_margin(parent));
}

static bool nests_in(const spi_polygons *polygons, const spi_tree_node *inner,
                     const spi_tree_node *outer) {
    for (int axis = 0; axis < 2; axis++)
        if (inner->low[axis] + inner->clearance < outer->low[axis] ||
            inner->high[axis] - inner->clearance > outer->high[axis])
            return false;
    return inner->outermost >= 0 && outer->innermost >= 0 &&
           ring_is_within(polygons, inner->outermost, outer->innermost);
}

spi_tree_node node_above(const spi_polygons *polygons, const spi_tree_node *a,
                         const spi_tree_node *b) {
    spi_tree_node parent = {.innermost = -1,
                            .outermost = -1,
                            .holders = a->holders + b->holders,
                            .size = 1 + a->size + b->size,
                            .polygon = a->polygon < b->polygon ? a->polygon : b->polygon,
                            .ring = -1};
    for (int axis = 0; axis < 2; axis++) {
        parent.low[axis] = fmin(a->low[axis], b->low[axis]);
        parent.high[axis] = fmax(a->high[axis], b->high[axis]);
    }
    const double clearance = fmax(a->clearance, b->clearance);
    parent.clearance = clearance > 0 ? clearance + rounding_margin(&parent) : 0;
    if ((has_band(a) || has_band(b)) && magnitude(&parent) <= LARGEST_SIZE) {
        for (int i = 0; i < 2; i++) {
            parent.normal[i] = (has_band(a) ? a : b)->normal[i];
            parent.band[i] = i ? -INFINITY : INFINITY;
        }
        cover_band(&parent, a);
        cover_band(&parent, b);
    }
    if (nests_in(polygons, a, b)) {
        parent.innermost = a->innermost;
        parent.outermost = b->outermost;
    } else if (nests_in(polygons, b, a)) {
        parent.innermost = b->innermost;
        parent.outermost = a->outermost;
    }
    return parent;
}
