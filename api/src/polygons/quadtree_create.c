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
    const growth *builder = op->arguments;
    const spi_census job = {{plane_points(builder->points, data[POINTS]), data[NODES],
                             builder->cells.root, builder->cells.pieces},
                            data[COUNTS],
                            data[BOXES]};
    return polygons_of(&on->engine)->census(&job, call);
}

static geodet_status size_census(const operation *op, runner *on, spi_error *error) {
    (void)error;
    const growth *builder = op->arguments;
    on->workspace_bytes = polygons_of(&on->engine)->census_workspace_bytes(builder->cells.pieces);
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

static geodet_status take_census(growth *builder, round_layout layout, char *there, char *here) {
    static const operation_methods methods = {.run = run_census, .prepare_reference = size_census};
    spi_error *error = builder->home.call.error;
    const int32_t device = builder->home.call.device;
    const int64_t pieces = builder->cells.pieces;
    const geodet_array boxes = {there, GEODET_FLOAT64, device, 2, {pieces, 4}};
    const geodet_array counts = {there + layout.counts_at, GEODET_INT64, device, 1, {pieces}};
    const geodet_array nodes =
        node_array(there + layout.nodes_at, device, builder->cells.node_count);
    SPI_TRY(place_copy(&builder->home, nodes.data, &builder->host, builder->cells.nodes,
                       layout.node_bytes));
    operation op = quadtree_operation(builder->tree, &methods, builder);
    op.more_outputs = 1;
    SPI_TRY(operation_add(&op, "the cells' counts", &counts, error));
    SPI_TRY(operation_add(&op, "the cells' boxes", &boxes, error));
    SPI_TRY(operation_add(&op, "points", builder->points, error));
    SPI_TRY(operation_add(&op, "the nodes", &nodes, error));
    SPI_TRY(size_census(&op, &op.runner, error));
    SPI_TRY(operation_run(&op, &builder->call, error));
    SPI_TRY(place_copy(&builder->host, here, &builder->home, there,
                       layout.counts_at + pieces * (int64_t)sizeof(int64_t)));
    return cell_tree_advance(&builder->cells, (const int64_t *)(here + layout.counts_at),
                             (const rectangle *)here, error);
}

static geodet_status run_round(growth *builder) {
    const int64_t pieces = builder->cells.pieces;
    round_layout layout = {.counts_at = pieces * (int64_t)sizeof(rectangle),
                           .node_bytes =
                               builder->cells.node_count * (int64_t)sizeof(spi_quad_node)};
    layout.nodes_at = workspace_part(layout.counts_at + pieces * (int64_t)sizeof(int64_t));
    void *here = NULL;
    void *there = NULL;
    SPI_TRY(place_allocate(&builder->host, layout.nodes_at, "the census", &here));
    geodet_status status = place_allocate_queued(
        &builder->home, layout.nodes_at + layout.node_bytes, "the census", &there);
    if (status == GEODET_OK)
        status = take_census(builder, layout, there, here);
    place_release_queued(&builder->home, there);
    place_release(&builder->host, here);
    return status;
}

static geodet_status keep(const growth *builder, geodet_array *array, const void *data) {
    int64_t bytes = 0;
    SPI_TRY(array_measure(array, "the quadtree", &bytes, builder->home.call.error));
    SPI_TRY(place_allocate(&builder->home, bytes, "the quadtree", &array->data));
    return place_copy(&builder->home, array->data, &builder->host, data, bytes);
}

/* Gives the tree its copies of the nodes and the leaves. */
static geodet_status finish(growth *builder, int64_t count) {
    geodet_quadtree *tree = builder->tree;
    const int32_t device = builder->home.call.device;
    tree->root = builder->cells.root;
    tree->nodes = node_array(NULL, device, builder->cells.node_count);
    tree->rectangles = (geodet_array){NULL, GEODET_FLOAT64, device, 2, {count, 4}};
    SPI_TRY(keep(builder, &tree->rectangles, builder->leaves));
    return keep(builder, &tree->nodes, builder->cells.nodes);
}

static geodet_status start(growth *builder, geodet_context *context, int32_t device,
                           const geodet_call *call, spi_error *error) {
    REQUIRE(context);
    SPI_TRY(call_read_without_workspace(call, &builder->call, error));
    builder->call.progress = NULL; /* the number of rounds is not known */
    SPI_TRY(place_open(device, builder->call.stream, &builder->home, error));
    SPI_TRY(place_refuse_capture(&builder->home, "making a quadtree"));
    builder->tree = calloc(1, sizeof *builder->tree);
    if (!builder->tree)
        return SPI_FAIL(error, GEODET_ERROR_MEMORY, "the host has no memory for a quadtree");
    builder->tree->context = context_retain(context);
    builder->tree->nodes.device = device;
    return polygons_choose(context, device, &builder->tree->engine, error);
}

static geodet_status grow(growth *builder, geodet_context *context, const geodet_call *call,
                          spi_error *error) {
    SPI_TRY(plane_check(builder->points, "points", error));
    if (builder->leaf_size < 1)
        return FAIL_ARGUMENT(error, "leaf_size is %" PRId64 ", expected 1 or more",
                             builder->leaf_size);
    SPI_TRY(start(builder, context, builder->points->device, call, error));
    builder->cells = cell_tree_start(builder->leaf_size);
    while (builder->cells.pieces > 0)
        SPI_TRY(run_round(builder));
    const int64_t count = builder->cells.closed.count;
    SPI_TRY(place_allocate(&builder->host, count * (int64_t)sizeof(rectangle), "leaves",
                           &builder->leaves));
    SPI_TRY(cell_tree_finish(&builder->cells, builder->leaves, error));
    return finish(builder, count);
}

static geodet_status restore(growth *builder, geodet_context *context, const geodet_array *leaves,
                             const geodet_call *call, spi_error *error) {
    int64_t bytes = 0;
    SPI_TRY(array_check(leaves, "leaves", &bytes, error));
    const int64_t count = leaves->ndim > 0 ? leaves->shape[0] : 1;
    SPI_TRY(array_expect(leaves, "leaves", GEODET_FLOAT64, &(shape){2, {count, 4}}, error));
    if (count > INT32_MAX)
        return FAIL_ARGUMENT(error, "leaves has %" PRId64 " rows, expected fewer than 2^31", count);
    SPI_TRY(start(builder, context, leaves->device, call, error));
    if (count > 0)
        SPI_TRY(place_check_pointer(&builder->home, leaves->data, "leaves"));
    SPI_TRY(place_allocate(&builder->host, bytes, "leaves", &builder->leaves));
    SPI_TRY(place_copy(&builder->host, builder->leaves, &builder->home, leaves->data, bytes));
    SPI_TRY(cell_tree_from_leaves(&builder->cells, builder->leaves, count, error));
    return finish(builder, count);
}

/* Frees what only the making needed, and the tree too after a failure. */
static geodet_status hand_over(growth *builder, geodet_status status, geodet_quadtree **quadtree) {
    cell_tree_free(&builder->cells);
    place_release(&builder->host, builder->leaves);
    *quadtree = status == GEODET_OK ? builder->tree : NULL;
    if (status != GEODET_OK)
        geodet_quadtree_destroy(builder->tree);
    return status;
}

geodet_status geodet_quadtree_create(geodet_context *context, const geodet_array *points,
                                     int64_t leaf_size, const geodet_call *call,
                                     geodet_quadtree **quadtree) {
    spi_error error;
    if (!quadtree)
        return error_publish(__func__, FAIL_ARGUMENT(&error, "quadtree is null"), &error);
    growth builder = {.points = points, .leaf_size = leaf_size, .host = place_host(&error)};
    const geodet_status status = grow(&builder, context, call, &error);
    return error_publish(__func__, hand_over(&builder, status, quadtree), &error);
}

geodet_status geodet_quadtree_create_from_leaves(geodet_context *context,
                                                 const geodet_array *leaves,
                                                 const geodet_call *call,
                                                 geodet_quadtree **quadtree) {
    spi_error error;
    if (!quadtree)
        return error_publish(__func__, FAIL_ARGUMENT(&error, "quadtree is null"), &error);
    growth builder = {.host = place_host(&error)};
    const geodet_status status = restore(&builder, context, leaves, call, &error);
    return error_publish(__func__, hand_over(&builder, status, quadtree), &error);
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
