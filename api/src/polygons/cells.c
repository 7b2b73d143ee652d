#include "cells.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { QUADRANTS = 4, DEEPEST_TRIAL = 6 };

/* The points of some pieces. */
typedef struct tallies {
    const int64_t *counts;
    const rectangle *boxes;
} tallies;

static int32_t *link_to(cell_tree *tree, const cell *target) {
    return target->parent < 0 ? &tree->root : &tree->nodes[target->parent].links[target->quadrant];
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

static void cut(const rectangle *extent, double middle[2]) {
    for (int axis = 0; axis < 2; axis++) {
        const double low = extent->low[axis];
        const double halfway = low / 2 + fmin(extent->high[axis], DBL_MAX) / 2;
        middle[axis] = halfway > low ? halfway + 0 : next_above(low);
    }
}

static int quadrant_of(const double at[2], const double middle[2]) {
    return (at[0] >= middle[0]) + 2 * (at[1] >= middle[1]);
}

static rectangle quarter(rectangle extent, const double middle[2], int quadrant) {
    for (int axis = 0; axis < 2; axis++)
        (quadrant >> axis & 1 ? extent.low : extent.high)[axis] = middle[axis];
    return extent;
}

/* The one that holds all of the box, or -1. */
static int only_quadrant(const rectangle *box, const double middle[2]) {
    const int quadrant = quadrant_of(box->low, middle);
    return quadrant == quadrant_of(box->high, middle) ? quadrant : -1;
}

static int64_t pieces_at(int32_t depth) {
    return (int64_t)1 << 2 * depth;
}

/* Gives `*list` room for one more than `count`. A link must be able to number it. */
static geodet_status make_room(void **list, int64_t count, int64_t *room, size_t size,
                               spi_error *error) {
    if (count < *room)
        return GEODET_OK;
    if (count > INT32_MAX / QUADRANTS)
        return SPI_FAIL(error, GEODET_ERROR_UNSUPPORTED,
                        "the quadtree has %" PRId64 " cells, expected fewer: raise leaf_size",
                        count);
    const place host = place_host(error);
    const int64_t more = count < 64 ? 64 : 2 * count;
    void *grown = NULL;
    SPI_TRY(place_allocate(&host, more * (int64_t)size, "the quadtree", &grown));
    if (count > 0)
        memcpy(grown, *list, (size_t)count * size);
    place_release(&host, *list);
    *list = grown;
    *room = more;
    return GEODET_OK;
}

static geodet_status add_cell(cell_list *list, const cell *added, spi_error *error) {
    void *cells = list->cells;
    SPI_TRY(make_room(&cells, list->count, &list->room, sizeof *added, error));
    list->cells = cells;
    list->cells[list->count++] = *added;
    return GEODET_OK;
}

/* Links a new node in the cell's place, and gives the cell's four quarters. */
static geodet_status add_node(cell_tree *tree, const cell *whole, cell *quarters,
                              spi_error *error) {
    void *nodes = tree->nodes;
    SPI_TRY(make_room(&nodes, tree->node_count, &tree->node_room, sizeof *tree->nodes, error));
    tree->nodes = nodes;
    const int32_t number = (int32_t)tree->node_count++;
    double *middle = tree->nodes[number].middle;
    cut(&whole->extent, middle);
    *link_to(tree, whole) = number;
    for (int quadrant = 0; quadrant < QUADRANTS; quadrant++)
        quarters[quadrant] =
            (cell){quarter(whole->extent, middle, quadrant), number, quadrant, whole->depth - 1};
    return GEODET_OK;
}

static tallies after(tallies first, int64_t pieces) {
    return (tallies){first.counts + pieces, first.boxes + pieces};
}

static int64_t add_up(tallies own, int64_t pieces, rectangle *box) {
    int64_t count = 0;
    *box = own.boxes[0];
    for (int64_t piece = 0; piece < pieces; piece++) {
        count += own.counts[piece];
        for (int axis = 0; axis < 2; axis++) {
            box->low[axis] = fmin(box->low[axis], own.boxes[piece].low[axis]);
            box->high[axis] = fmax(box->high[axis], own.boxes[piece].high[axis]);
        }
    }
    return count;
}

/* Closes the cell, cuts it or, past its trial's depth, opens it. */
/* NOLINTNEXTLINE(misc-no-recursion): it is at most DEEPEST_TRIAL deep */
static geodet_status settle(cell_tree *tree, cell whole, tallies own, spi_error *error) {
    rectangle box;
    const int64_t count = add_up(own, pieces_at(whole.depth), &box);
    *link_to(tree, &whole) = SPI_QUAD_NOTHING;
    if (count == 0)
        return GEODET_OK;
    if (count <= tree->leaf_size || (box.low[0] == box.high[0] && box.low[1] == box.high[1]))
        return add_cell(&tree->closed, &whole, error);
    /* The links skip the levels where all the points take the same turn. */
    for (;;) {
        double middle[2];
        cut(&whole.extent, middle);
        const int quadrant = only_quadrant(&box, middle);
        if (quadrant < 0)
            break;
        whole.extent = quarter(whole.extent, middle, quadrant);
        if (whole.depth > 0)
            own = after(own, quadrant * pieces_at(--whole.depth));
    }
    if (whole.depth == 0) {
        while (whole.depth < DEEPEST_TRIAL && pieces_at(whole.depth) * tree->leaf_size < count)
            whole.depth++;
        return add_cell(&tree->open, &whole, error);
    }
    cell quarters[QUADRANTS];
    SPI_TRY(add_node(tree, &whole, quarters, error));
    for (int quadrant = 0; quadrant < QUADRANTS; quadrant++)
        SPI_TRY(settle(tree, quarters[quadrant], after(own, quadrant * pieces_at(whole.depth - 1)),
                       error));
    return GEODET_OK;
}

/* NOLINTNEXTLINE(misc-no-recursion): likewise */
static geodet_status cut_on_trial(cell_tree *tree, const cell *whole, spi_error *error) {
    if (whole->depth == 0) {
        *link_to(tree, whole) = leaf_link(tree->pieces++);
        return GEODET_OK;
    }
    cell quarters[QUADRANTS];
    SPI_TRY(add_node(tree, whole, quarters, error));
    for (int quadrant = 0; quadrant < QUADRANTS; quadrant++)
        SPI_TRY(cut_on_trial(tree, &quarters[quadrant], error));
    return GEODET_OK;
}

cell_tree cell_tree_start(int64_t leaf_size) {
    return (cell_tree){.root = leaf_link(0), .pieces = 1, .leaf_size = leaf_size};
}

geodet_status cell_tree_advance(cell_tree *tree, const int64_t *counts, const rectangle *boxes,
                                spi_error *error) {
    const cell_list tried = tree->open;
    tree->open = (cell_list){0};
    tree->node_count = tree->settled_nodes;
    tallies next = {counts, boxes};
    geodet_status status = GEODET_OK;
    if (tried.count == 0) /* the first census, which places the root */
        status = settle(tree, (cell){root_around(boxes), SPI_QUAD_NOTHING, 0, 0}, next, error);
    for (int64_t i = 0; i < tried.count && status == GEODET_OK; i++) {
        status = settle(tree, tried.cells[i], next, error);
        next = after(next, pieces_at(tried.cells[i].depth));
    }
    const place host = place_host(error);
    place_release(&host, tried.cells);
    SPI_TRY(status);
    tree->settled_nodes = tree->node_count;
    tree->pieces = 0;
    for (int64_t i = 0; i < tree->open.count; i++)
        SPI_TRY(cut_on_trial(tree, &tree->open.cells[i], error));
    return GEODET_OK;
}

/* Gives the leaves under a link the numbers from `first` on, and returns the next. A node's entry
 * of `numbers` changes from its count of leaves to the first of them. */
static int32_t number_from(const cell_tree *tree, int32_t *link, int32_t first, int32_t *numbers,
                           rectangle *leaves) {
    if (*link == SPI_QUAD_NOTHING)
        return first;
    if (*link >= 0) {
        const int32_t count = numbers[*link];
        numbers[*link] = first;
        return first + count;
    }
    leaves[first] = tree->closed.cells[SPI_QUAD_LEAF - *link].extent;
    *link = leaf_link(first);
    return first + 1;
}

geodet_status cell_tree_finish(cell_tree *tree, rectangle *leaves, spi_error *error) {
    void *memory = NULL;
    const place host = place_host(error);
    SPI_TRY(place_allocate(&host, (tree->node_count + 1) * (int64_t)sizeof(int32_t), "the quadtree",
                           &memory));
    int32_t *numbers = memory;
    for (int64_t i = 0; i < tree->closed.count; i++)
        *link_to(tree, &tree->closed.cells[i]) = leaf_link(i);
    for (int64_t node = tree->node_count - 1; node >= 0; node--) {
        numbers[node] = 0;
        for (int quadrant = 0; quadrant < QUADRANTS; quadrant++) {
            const int32_t link = tree->nodes[node].links[quadrant];
            numbers[node] += link >= 0 ? numbers[link] : link != SPI_QUAD_NOTHING;
        }
    }
    (void)number_from(tree, &tree->root, 0, numbers, leaves);
    for (int64_t node = 0; node < tree->node_count; node++) {
        int32_t next = numbers[node];
        for (int quadrant = 0; quadrant < QUADRANTS; quadrant++)
            next = number_from(tree, &tree->nodes[node].links[quadrant], next, numbers, leaves);
    }
    place_release(&host, memory);
    return GEODET_OK;
}

void cell_tree_free(cell_tree *tree) {
    const place host = place_host(NULL);
    place_release(&host, tree->nodes);
    place_release(&host, tree->open.cells);
    place_release(&host, tree->closed.cells);
}
