/* Making a quadtree. Each round's census is an operation of its own, to check mode too. */
#include "cuts.h"
#include "quadtree.h"

#include <stdlib.h>

enum { COUNTS, BOXES, POINTS, NODES };

typedef struct growth {
    geodet_quadtree *tree;
    const geodet_array *points;
    int64_t leaf_size;
    geodet_call call;
    place home;
    place host;
    cell_tree cells;
    void *leaves; /* on the host */
} growth;

static geodet_status run_census(const operation *op, const runner *on, void *const *data,
                                const spi_call *call) {
    const growth *it = op->arguments;
    const spi_census job = {
        {plane_points(it->points, data[POINTS]), data[NODES], it->cells.root, it->cells.pieces},
        data[COUNTS],
        data[BOXES]};
    return polygons_of(&on->engine)->census(&job, call);
}

static geodet_status size_census(const operation *op, runner *on, spi_error *error) {
    (void)error;
    const growth *it = op->arguments;
    on->workspace_bytes = polygons_of(&on->engine)->census_workspace_bytes(it->cells.pieces);
    return GEODET_OK;
}

static geodet_array node_array(void *data, int32_t device, int64_t count) {
    return (geodet_array){
        data, GEODET_INT64, device, 2, {count, sizeof(spi_quad_node) / sizeof(int64_t)}};
}

/* A round's memory holds the boxes, the counts and the nodes. All but the nodes come back. */
typedef struct round_layout {
    int64_t counts_at;
    int64_t nodes_at;
    int64_t node_bytes;
} round_layout;

static geodet_status take_census(growth *it, round_layout layout, char *there, char *here) {
    static const operation_methods methods = {.run = run_census, .prepare_reference = size_census};
    spi_error *error = it->home.call.error;
    const int32_t device = it->home.call.device;
    const int64_t pieces = it->cells.pieces;
    const geodet_array boxes = {there, GEODET_FLOAT64, device, 2, {pieces, 4}};
    const geodet_array counts = {there + layout.counts_at, GEODET_INT64, device, 1, {pieces}};
    const geodet_array nodes = node_array(there + layout.nodes_at, device, it->cells.node_count);
    SPI_TRY(place_copy(&it->home, nodes.data, &it->host, it->cells.nodes, layout.node_bytes));
    operation op = quadtree_operation(it->tree, &methods, it);
    op.more_outputs = 1;
    SPI_TRY(operation_add(&op, "the cells' counts", &counts, error));
    SPI_TRY(operation_add(&op, "the cells' boxes", &boxes, error));
    SPI_TRY(operation_add(&op, "points", it->points, error));
    SPI_TRY(operation_add(&op, "the nodes", &nodes, error));
    SPI_TRY(size_census(&op, &op.runner, error));
    SPI_TRY(operation_run(&op, &it->call, error));
    SPI_TRY(place_copy(&it->host, here, &it->home, there,
                       layout.counts_at + pieces * (int64_t)sizeof(int64_t)));
    return cell_tree_advance(&it->cells, (const int64_t *)(here + layout.counts_at),
                             (const rectangle *)here, error);
}

static geodet_status run_round(growth *it) {
    const int64_t pieces = it->cells.pieces;
    round_layout layout = {.counts_at = pieces * (int64_t)sizeof(rectangle),
                           .node_bytes = it->cells.node_count * (int64_t)sizeof(spi_quad_node)};
    layout.nodes_at = workspace_part(layout.counts_at + pieces * (int64_t)sizeof(int64_t));
    void *here = NULL;
    void *there = NULL;
    SPI_TRY(place_allocate(&it->host, layout.nodes_at, "the census", &here));
    geodet_status status =
        place_allocate_queued(&it->home, layout.nodes_at + layout.node_bytes, "the census", &there);
    if (status == GEODET_OK)
        status = take_census(it, layout, there, here);
    place_release_queued(&it->home, there);
    place_release(&it->host, here);
    return status;
}

static geodet_status keep(const growth *it, geodet_array *array, const void *data) {
    int64_t bytes = 0;
    SPI_TRY(array_measure(array, "the quadtree", &bytes, it->home.call.error));
    SPI_TRY(place_allocate(&it->home, bytes, "the quadtree", &array->data));
    return place_copy(&it->home, array->data, &it->host, data, bytes);
}

/* Gives the tree its copies of the nodes and the leaves. */
static geodet_status finish(growth *it, int64_t count) {
    geodet_quadtree *tree = it->tree;
    const int32_t device = it->home.call.device;
    tree->root = it->cells.root;
    tree->nodes = node_array(NULL, device, it->cells.node_count);
    tree->rectangles = (geodet_array){NULL, GEODET_FLOAT64, device, 2, {count, 4}};
    SPI_TRY(keep(it, &tree->rectangles, it->leaves));
    return keep(it, &tree->nodes, it->cells.nodes);
}

static geodet_status start(growth *it, geodet_context *context, int32_t device,
                           const geodet_call *call, spi_error *error) {
    REQUIRE(context);
    SPI_TRY(call_read_without_workspace(call, &it->call, error));
    it->call.progress = NULL; /* the number of rounds is not known */
    SPI_TRY(place_open(device, it->call.stream, &it->home, error));
    SPI_TRY(place_refuse_capture(&it->home, "making a quadtree"));
    it->tree = calloc(1, sizeof *it->tree);
    if (!it->tree)
        return SPI_FAIL(error, GEODET_ERROR_MEMORY, "the host has no memory for a quadtree");
    it->tree->context = context_retain(context);
    it->tree->nodes.device = device;
    return polygons_choose(context, device, &it->tree->engine, error);
}

static geodet_status grow(growth *it, geodet_context *context, const geodet_call *call,
                          spi_error *error) {
    SPI_TRY(plane_check(it->points, "points", error));
    if (it->leaf_size < 1)
        return FAIL_ARGUMENT(error, "leaf_size is %" PRId64 ", expected 1 or more", it->leaf_size);
    SPI_TRY(start(it, context, it->points->device, call, error));
    it->cells = cell_tree_start(it->leaf_size);
    while (it->cells.pieces > 0)
        SPI_TRY(run_round(it));
    const int64_t count = it->cells.closed.count;
    SPI_TRY(place_allocate(&it->host, count * (int64_t)sizeof(rectangle), "leaves", &it->leaves));
    SPI_TRY(cell_tree_finish(&it->cells, it->leaves, error));
    return finish(it, count);
}

static geodet_status restore(growth *it, geodet_context *context, const geodet_array *leaves,
                             const geodet_call *call, spi_error *error) {
    int64_t bytes = 0;
    SPI_TRY(array_check(leaves, "leaves", &bytes, error));
    const int64_t count = leaves->ndim > 0 ? leaves->shape[0] : 1;
    SPI_TRY(array_expect(leaves, "leaves", GEODET_FLOAT64, &(shape){2, {count, 4}}, error));
    if (count > INT32_MAX)
        return FAIL_ARGUMENT(error, "leaves has %" PRId64 " rows, expected fewer than 2^31", count);
    SPI_TRY(start(it, context, leaves->device, call, error));
    if (count > 0)
        SPI_TRY(place_check_pointer(&it->home, leaves->data, "leaves"));
    SPI_TRY(place_allocate(&it->host, bytes, "leaves", &it->leaves));
    SPI_TRY(place_copy(&it->host, it->leaves, &it->home, leaves->data, bytes));
    SPI_TRY(cell_tree_from_leaves(&it->cells, it->leaves, count, error));
    return finish(it, count);
}

/* Frees what only the making needed, and the tree too after a failure. */
static geodet_status hand_over(growth *it, geodet_status status, geodet_quadtree **quadtree) {
    cell_tree_free(&it->cells);
    place_release(&it->host, it->leaves);
    *quadtree = status == GEODET_OK ? it->tree : NULL;
    if (status != GEODET_OK)
        geodet_quadtree_destroy(it->tree);
    return status;
}

geodet_status geodet_quadtree_create(geodet_context *context, const geodet_array *points,
                                     int64_t leaf_size, const geodet_call *call,
                                     geodet_quadtree **quadtree) {
    spi_error error;
    if (!quadtree)
        return error_publish(__func__, FAIL_ARGUMENT(&error, "quadtree is null"), &error);
    growth it = {.points = points, .leaf_size = leaf_size, .host = place_host(&error)};
    const geodet_status status = grow(&it, context, call, &error);
    return error_publish(__func__, hand_over(&it, status, quadtree), &error);
}

geodet_status geodet_quadtree_create_from_leaves(geodet_context *context,
                                                 const geodet_array *leaves,
                                                 const geodet_call *call,
                                                 geodet_quadtree **quadtree) {
    spi_error error;
    if (!quadtree)
        return error_publish(__func__, FAIL_ARGUMENT(&error, "quadtree is null"), &error);
    growth it = {.host = place_host(&error)};
    const geodet_status status = restore(&it, context, leaves, call, &error);
    return error_publish(__func__, hand_over(&it, status, quadtree), &error);
}

void geodet_quadtree_destroy(geodet_quadtree *quadtree) {
    if (!quadtree)
        return;
    if (quadtree->nodes.data)
        geodet_array_free(&quadtree->nodes);
    if (quadtree->rectangles.data)
        geodet_array_free(&quadtree->rectangles);
    geodet_context_destroy(quadtree->context);
    free(quadtree);
}
