#include "cells.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { QUADRANTS = 4 };

static int32_t *link_to(cell_tree *it, const cell *target) {
    return target->parent < 0 ? &it->root : &it->nodes[target->parent].links[target->quadrant];
}

static int32_t leaf_link(int64_t leaf) {
    return (int32_t)(SPI_QUAD_LEAF - leaf);
}

/* Adding 0 turns -0 into +0. */
static double next_above(double x) {
    return nextafter(x, INFINITY) + 0;
}

static rectangle root_around(const rectangle *box) {
    const double width = fmax(box->high[0] - box->low[0], box->high[1] - box->low[1]);
    rectangle root = *box;
    for (int axis = 0; axis < 2; axis++)
        root.high[axis] = fmax(box->low[axis] + width, next_above(box->high[axis]));
    return root;
}

static double middle_of(const rectangle *extent, int axis) {
    const double low = extent->low[axis];
    const double middle = low / 2 + fmin(extent->high[axis], DBL_MAX) / 2;
    return middle > low ? middle + 0 : next_above(low);
}

static int quadrant_of(const double at[2], const double middle[2]) {
    return (at[0] >= middle[0]) + 2 * (at[1] >= middle[1]);
}

static rectangle quarter(rectangle extent, const double middle[2], int quadrant) {
    for (int axis = 0; axis < 2; axis++)
        (quadrant >> axis & 1 ? extent.low : extent.high)[axis] = middle[axis];
    return extent;
}

/* Opens four cells at the first level that parts the points in `box`. The links skip those above
 * it, where all take the same turn. */
static void cut(cell_tree *it, const cell *whole, const rectangle *box) {
    const int32_t number = (int32_t)it->node_count++;
    spi_quad_node *node = &it->nodes[number];
    rectangle extent = whole->extent;
    for (;;) {
        for (int axis = 0; axis < 2; axis++)
            node->middle[axis] = middle_of(&extent, axis);
        const int quadrant = quadrant_of(box->low, node->middle);
        if (quadrant != quadrant_of(box->high, node->middle))
            break;
        extent = quarter(extent, node->middle, quadrant);
    }
    *link_to(it, whole) = number;
    for (int quadrant = 0; quadrant < QUADRANTS; quadrant++) {
        node->links[quadrant] = leaf_link(it->open_count);
        it->open[it->open_count++] =
            (cell){quarter(extent, node->middle, quadrant), number, quadrant};
    }
}

static bool needs_cut(int64_t count, const rectangle *box, int64_t leaf_size) {
    return count > leaf_size && (box->low[0] < box->high[0] || box->low[1] < box->high[1]);
}

/* `*grown` is null if there is nothing to hold. */
static geodet_status grow(const void *list, int64_t count, int64_t more, size_t size, void **grown,
                          spi_error *error) {
    const place host = place_host(error);
    SPI_TRY(place_allocate(&host, (count + more) * (int64_t)size, "the quadtree", grown));
    if (count > 0)
        memcpy(*grown, list, (size_t)count * size);
    return GEODET_OK;
}

/* A copy of `old` with room for a round's results, and with no open cell yet. */
static geodet_status make_room(const cell_tree *old, int64_t cuts, cell_tree *next,
                               spi_error *error) {
    if (QUADRANTS * cuts > INT32_MAX)
        return SPI_FAIL(error, GEODET_ERROR_UNSUPPORTED,
                        "a level of the quadtree has %" PRId64
                        " cells, expected fewer than 2^31: raise leaf_size",
                        QUADRANTS * cuts);
    void *lists[3] = {0};
    geodet_status status =
        grow(old->nodes, old->node_count, cuts, sizeof *old->nodes, &lists[0], error);
    if (status == GEODET_OK)
        status = grow(NULL, 0, QUADRANTS * cuts, sizeof(cell), &lists[1], error);
    if (status == GEODET_OK)
        status = grow(old->closed, old->closed_count, old->open_count - cuts, sizeof(cell),
                      &lists[2], error);
    *next =
        (cell_tree){lists[0], old->node_count, old->root, lists[1], 0, lists[2], old->closed_count};
    return status;
}

geodet_status cell_tree_start(cell_tree *it, spi_error *error) {
    void *open = NULL;
    SPI_TRY(grow(NULL, 0, 1, sizeof(cell), &open, error));
    *it = (cell_tree){.root = leaf_link(0), .open = open, .open_count = 1};
    it->open[0] = (cell){.parent = SPI_QUAD_NOTHING};
    return GEODET_OK;
}

geodet_status cell_tree_advance(cell_tree *it, const int64_t *counts, const rectangle *boxes,
                                int64_t leaf_size, spi_error *error) {
    int64_t cuts = 0;
    for (int64_t i = 0; i < it->open_count; i++)
        cuts += needs_cut(counts[i], &boxes[i], leaf_size);
    cell_tree old = *it;
    *it = (cell_tree){0};
    const geodet_status status = make_room(&old, cuts, it, error);
    for (int64_t i = 0; status == GEODET_OK && i < old.open_count; i++) {
        cell *each = &old.open[i];
        if (each->parent < 0)
            each->extent = root_around(&boxes[i]);
        *link_to(it, each) = SPI_QUAD_NOTHING;
        if (needs_cut(counts[i], &boxes[i], leaf_size))
            cut(it, each, &boxes[i]);
        else if (counts[i] > 0)
            it->closed[it->closed_count++] = *each;
    }
    cell_tree_free(&old);
    return status;
}

/* Gives the leaves under a link the numbers from `first` on, and returns the next. A node's entry
 * of `numbers` changes from its count of leaves to the first of them. */
static int32_t number_from(const cell_tree *it, int32_t *link, int32_t first, int32_t *numbers,
                           rectangle *leaves) {
    if (*link == SPI_QUAD_NOTHING)
        return first;
    if (*link >= 0) {
        const int32_t count = numbers[*link];
        numbers[*link] = first;
        return first + count;
    }
    leaves[first] = it->closed[SPI_QUAD_LEAF - *link].extent;
    *link = leaf_link(first);
    return first + 1;
}

geodet_status cell_tree_finish(cell_tree *it, rectangle *leaves, spi_error *error) {
    void *memory = NULL;
    SPI_TRY(grow(NULL, 0, it->node_count + 1, sizeof(int32_t), &memory, error));
    int32_t *numbers = memory;
    for (int64_t i = 0; i < it->closed_count; i++)
        *link_to(it, &it->closed[i]) = leaf_link(i);
    for (int64_t node = it->node_count - 1; node >= 0; node--) {
        numbers[node] = 0;
        for (int quadrant = 0; quadrant < QUADRANTS; quadrant++) {
            const int32_t link = it->nodes[node].links[quadrant];
            numbers[node] += link >= 0 ? numbers[link] : link != SPI_QUAD_NOTHING;
        }
    }
    (void)number_from(it, &it->root, 0, numbers, leaves);
    for (int64_t node = 0; node < it->node_count; node++) {
        int32_t next = numbers[node];
        for (int quadrant = 0; quadrant < QUADRANTS; quadrant++)
            next = number_from(it, &it->nodes[node].links[quadrant], next, numbers, leaves);
    }
    const place host = place_host(error);
    place_release(&host, memory);
    return GEODET_OK;
}

void cell_tree_free(cell_tree *it) {
    const place host = place_host(NULL);
    place_release(&host, it->nodes);
    place_release(&host, it->open);
    place_release(&host, it->closed);
}
