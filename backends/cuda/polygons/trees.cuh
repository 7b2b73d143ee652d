// Walking the trees of spi_ring_trees.h.
#pragma once

#include "locate.cuh"

enum class Place { OUTSIDE, INSIDE, UNDECIDED }; // against one ring, the last is on or near it

// Null if it has no tree.
DEVICE_INLINE const spi_tree_node *tree_of(const spi_polygons &lists, int64_t polygon) {
    const spi_ring_trees &trees = lists.trees;
    return trees.roots && trees.roots[polygon] >= 0 ? trees.nodes + trees.roots[polygon] : nullptr;
}

// Not inlined: a walk asks in several places, and each copy would hold the exact side's code.
template <typename Real, typename Wide>
__device__ __attribute__((noinline)) Place place_in_ring(const outlines &all, Point point,
                                                         double grow, int64_t ring) {
    Locator<Real, Wide> locator(all, {Wide(point.x), Wide(point.y)}, grow);
    locator.walk_ring(int(all.lists.ring_offsets[ring]), int(all.lists.ring_offsets[ring + 1]));
    return locator.touches() ? Place::UNDECIDED : locator.inside() ? Place::INSIDE : Place::OUTSIDE;
}

// Where a finite point is against all the rings under a node.
template <typename Real, typename Wide>
DEVICE_INLINE Place place_in_node(const outlines &all, const spi_tree_node &node, Point point) {
    const Rectangle<double> box = {{node.low[0], node.low[1]}, {node.high[0], node.high[1]}};
    if (!box.holds(point))
        return Place::OUTSIDE;
    const double along = dot({node.normal[0], node.normal[1]}, point);
    if (along < node.band[0] || along > node.band[1])
        return Place::OUTSIDE;
    if (node.innermost < 0 || node.size < SPI_LEAST_NEST)
        return Place::UNDECIDED;
    const Place innermost = place_in_ring<Real, Wide>(all, point, node.clearance, node.innermost);
    if (innermost != Place::OUTSIDE)
        return innermost;
    return place_in_ring<Real, Wide>(all, point, node.clearance, node.outermost) == Place::OUTSIDE
               ? Place::OUTSIDE
               : Place::UNDECIDED;
}

DEVICE_INLINE int first_ring_under(const spi_tree_node *node) {
    while (node->size > 1)
        node++;
    return node->ring;
}

// With an `owner` other than -1, the point counts as outside unless that is the first ring that it
// is in, on or near.
template <typename Real, typename Wide>
DEVICE_INLINE Place place_in_tree(const outlines &all, const spi_tree_node *root, Point point,
                                  double grow, int owner) {
    bool inside = false;
    for (const spi_tree_node *node = root; node < root + root->size;) {
        Place place = place_in_node<Real, Wide>(all, *node, point);
        if (place == Place::UNDECIDED && node->size > 1) {
            node++;
            continue;
        }
        if (place == Place::UNDECIDED)
            place = place_in_ring<Real, Wide>(all, point, grow, node->ring);
        if (place != Place::OUTSIDE) {
            if (owner >= 0 && first_ring_under(node) != owner)
                return Place::OUTSIDE;
            if (place == Place::UNDECIDED)
                return place;
            owner = -1;
            inside ^= node->holders % 2 == 1;
        }
        node += node->size;
    }
    return inside ? Place::INSIDE : Place::OUTSIDE;
}
