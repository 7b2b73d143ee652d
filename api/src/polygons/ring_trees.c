#include "ring_trees.h"

#include "tree_nodes.h"

#include <math.h>

enum { SIDES = 4 };

/* The host memory of one growing. */
typedef struct forest {
    spi_polygons polygons; /* with the vertices on the host */
    bool crowded;
    void *vertex_copy;
    spi_tree_node *nodes; /* and after them the roots */
    int32_t *roots;
    int64_t planted;
    spi_tree_node *leaves; /* of the tree that is growing */
    int32_t *order;        /* of those */
    uint64_t random;
} forest;

static int64_t first_ring(const spi_polygons *polygons, int64_t polygon) {
    return polygons->polygon_offsets ? polygons->polygon_offsets[polygon] : polygon;
}

/* The rings that its tree has room for: none if it needs no tree. */
static int64_t rings_in_tree(const forest *trees, int64_t polygon) {
    const spi_polygons *polygons = &trees->polygons;
    const int64_t rings = first_ring(polygons, polygon + 1) - first_ring(polygons, polygon);
    return trees->crowded || rings > SPI_FEW_RINGS ? rings : 0;
}

static double side_of(const spi_tree_node *node, int side) {
    return side < 2 ? node->low[side] : node->high[side - 2];
}

/* Sides, and not centres, also tell concentric boxes apart, and put them in order of size. */
static int most_spread_side(const forest *trees, const int32_t *order, int64_t count) {
    double least[SIDES] = {INFINITY, INFINITY, INFINITY, INFINITY};
    double most[SIDES] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY};
    for (int64_t i = 0; i < count; i++) {
        for (int side = 0; side < SIDES; side++) {
            const double at = side_of(&trees->leaves[order[i]], side);
            least[side] = at < least[side] ? at : least[side];
            most[side] = at > most[side] ? at : most[side];
        }
    }
    int best = 0;
    for (int side = 1; side < SIDES; side++)
        best = most[side] - least[side] > most[best] - least[best] ? side : best;
    return best;
}

/* Hoare's selection, with random pivots so that no order of the input is slow. */
static void split_at_median(forest *trees, int32_t *order, int64_t count) {
    const int side = most_spread_side(trees, order, count);
    for (int64_t first = 0, last = count - 1; first < last;) {
        trees->random = trees->random * 6364136223846793005U + 1442695040888963407U;
        const int64_t drawn = first + (int64_t)(trees->random >> 33) % (last - first + 1);
        const double pivot = side_of(&trees->leaves[order[drawn]], side);
        int64_t up = first;
        int64_t down = last;
        while (up <= down) {
            while (side_of(&trees->leaves[order[up]], side) < pivot)
                up++;
            while (side_of(&trees->leaves[order[down]], side) > pivot)
                down--;
            if (up > down)
                break;
            const int32_t moved = order[up];
            order[up++] = order[down];
            order[down--] = moved;
        }
        first = down < count / 2 ? up : first;
        last = up > count / 2 ? down : last;
    }
}

static int32_t lowest_polygon(const forest *trees, const int32_t *order, int64_t count) {
    int32_t lowest = INT32_MAX;
    for (int64_t i = 0; i < count; i++)
        if (trees->leaves[order[i]].polygon < lowest)
            lowest = trees->leaves[order[i]].polygon;
    return lowest;
}

/* NOLINTNEXTLINE(misc-no-recursion): each level halves the leaves */
static spi_tree_node *branch(forest *trees, int32_t *order, int64_t count) {
    spi_tree_node *node = &trees->nodes[trees->planted++];
    if (count == 1) {
        *node = trees->leaves[*order];
        return node;
    }
    split_at_median(trees, order, count);
    int32_t *const halves[] = {order, order + count / 2};
    const int64_t counts[] = {count / 2, count - count / 2};
    const bool swaps =
        lowest_polygon(trees, halves[1], counts[1]) < lowest_polygon(trees, halves[0], counts[0]);
    const spi_tree_node *first = branch(trees, halves[swaps], counts[swaps]);
    const spi_tree_node *second = branch(trees, halves[!swaps], counts[!swaps]);
    *node = node_above(&trees->polygons, first, second);
    return node;
}

/* Gives the root of a tree of the first `count` leaves, or -1 for none. */
static int32_t plant(forest *trees, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        trees->order[i] = (int32_t)i;
    return count > 0 ? (int32_t)(branch(trees, trees->order, count) - trees->nodes) : -1;
}

static int32_t plant_polygon(forest *trees, int64_t polygon) {
    const spi_polygons *polygons = &trees->polygons;
    const int64_t first = first_ring(polygons, polygon);
    int64_t count = 0;
    for (int64_t ring = first; ring < first + rings_in_tree(trees, polygon); ring++)
        if (polygons->ring_offsets[ring] < polygons->ring_offsets[ring + 1])
            trees->leaves[count++] = node_of_ring(polygons, polygon, ring);
    return plant(trees, count);
}

static double box_area(const spi_tree_node *node) {
    return (node->high[0] - node->low[0]) * (node->high[1] - node->low[1]);
}

static bool is_scattered(const spi_tree_node *root) {
    double covered = 0;
    for (const spi_tree_node *node = root; node < root + root->size; node++)
        covered += node->size == 1 ? box_area(node) : 0;
    return 2 * covered < box_area(root);
}

static int32_t plant_all(forest *trees) {
    spi_tree_node *leaf = trees->leaves;
    for (int64_t polygon = 0; polygon < trees->polygons.count; polygon++) {
        if (trees->roots[polygon] < 0)
            continue;
        const spi_tree_node *root = &trees->nodes[trees->roots[polygon]];
        if (!is_scattered(root)) {
            *leaf = *root;
            leaf->holders %= 2;
            leaf->size = 1;
            leaf++->ring = -1;
            continue;
        }
        for (const spi_tree_node *node = root; node < root + root->size; node++) {
            if (node->size > 1)
                continue;
            *leaf = *node;
            leaf->innermost = leaf->outermost = -1; /* one ring does not say who holds a point */
            leaf++;
        }
    }
    return plant(trees, leaf - trees->leaves);
}

static geodet_status allocate(forest *trees, int64_t rings, const place *host) {
    const int64_t nodes = (trees->crowded ? 4 : 2) * rings;
    const int64_t size = sizeof(spi_tree_node);
    if (nodes > INT32_MAX)
        return SPI_FAIL(host->call.error, GEODET_ERROR_UNSUPPORTED,
                        "%" PRId64 " rings are crowded together, expected fewer than 2^29", rings);
    void *memory = NULL;
    SPI_TRY(place_allocate(host, nodes * size + 4 * trees->polygons.count, "ring trees", &memory));
    trees->nodes = memory;
    trees->roots = (int32_t *)(trees->nodes + nodes);
    SPI_TRY(place_allocate(host, rings * (size + 4), "ring trees", &memory));
    trees->leaves = memory;
    trees->order = (int32_t *)(trees->leaves + rings);
    return GEODET_OK;
}

static geodet_status grow(forest *trees, int64_t rings, const geodet_array *vertices,
                          const place *home, outlines *read) {
    const place host = place_host(home->call.error);
    if (vertices->device != GEODET_HOST) {
        SPI_TRY(place_allocate(&host, plane_bytes(vertices), "vertices", &trees->vertex_copy));
        SPI_TRY(place_copy(&host, trees->vertex_copy, home, vertices->data, plane_bytes(vertices)));
    }
    trees->polygons.vertices = trees->vertex_copy ? trees->vertex_copy : vertices->data;
    SPI_TRY(allocate(trees, rings, &host));
    for (int64_t polygon = 0; polygon < trees->polygons.count; polygon++)
        trees->roots[polygon] = plant_polygon(trees, polygon);
    const int32_t all = trees->crowded ? plant_all(trees) : -1;

    place work = engine_place(&read->engine, home->call.error);
    work.call.stream = work.call.device == home->call.device ? home->call.stream : NULL;
    const int64_t node_bytes = trees->planted * (int64_t)sizeof(spi_tree_node);
    const int64_t root_bytes = 4 * trees->polygons.count;
    SPI_TRY(place_allocate(&work, node_bytes + root_bytes, "ring trees", &read->tree_memory));
    spi_tree_node *nodes = read->tree_memory;
    int32_t *roots = (int32_t *)(nodes + trees->planted);
    read->polygons.trees = (spi_ring_trees){nodes, roots, all < 0 ? NULL : nodes + all};
    SPI_TRY(place_copy(&work, nodes, &host, trees->nodes, node_bytes));
    return place_copy(&work, roots, &host, trees->roots, root_bytes);
}

geodet_status ring_trees_grow(outlines *read, const geodet_array *vertices, bool crowded,
                              const place *home) {
    forest trees = {.polygons = read->polygons, .crowded = crowded};
    if (!crowded && trees.polygons.rings <= SPI_FEW_RINGS)
        return GEODET_OK;
    int64_t rings = 0;
    for (int64_t i = 0; (crowded || trees.polygons.polygon_offsets) && i < trees.polygons.count;
         i++)
        rings += rings_in_tree(&trees, i);
    if (rings == 0)
        return GEODET_OK;
    const geodet_status status = grow(&trees, rings, vertices, home, read);
    const place host = place_host(NULL);
    place_release(&host, trees.vertex_copy);
    place_release(&host, trees.nodes);
    place_release(&host, trees.leaves);
    return status;
}
