/* A quadtree's leaves, and the operation that finds each point's. */
#include "quadtree.h"

/* The inputs follow one output or two. */
enum { POINTS, NODES, RECTANGLES, INPUTS };

typedef struct labelling {
    const geodet_quadtree *tree;
    const geodet_array *points;
    double margin;
} labelling;

static geodet_status run(const operation *op, const runner *on, void *const *data,
                         const spi_call *call) {
    const labelling *request = op->arguments;
    void *const *inputs = data + op->count - INPUTS;
    const spi_leaf_labels job = {.descent = {plane_points(request->points, inputs[POINTS]),
                                             inputs[NODES], request->tree->root,
                                             request->tree->rectangles.shape[0]},
                                 .rectangles = inputs[RECTANGLES],
                                 .margin = request->margin,
                                 .label_dtype = op->operands[OUTPUT].array->dtype,
                                 .labels = data[OUTPUT],
                                 .interior = op->more_outputs ? data[OUTPUT + 1] : NULL};
    return polygons_of(&on->engine)->label_leaves(&job, call);
}

static geodet_status label(const labelling *request, const geodet_array *labels,
                           const geodet_array *interior, const geodet_call *call,
                           spi_error *error) {
    static const operation_methods methods = {.run = run};
    const geodet_quadtree *quadtree = request->tree;
    REQUIRE(quadtree);
    SPI_TRY(plane_check(request->points, "points", error));
    if (!(request->margin >= 0))
        return FAIL_ARGUMENT(error, "margin is %g, expected 0 or more", request->margin);
    const int64_t rows = request->points->shape[0];
    operation op = quadtree_operation(quadtree, &methods, request);
    SPI_TRY(plane_add_labels(&op, rows, labels, error));
    if (interior) {
        op.more_outputs = 1;
        SPI_TRY(operation_add(&op, "interior", interior, error));
        SPI_TRY(array_expect_dtype(interior, "interior", GEODET_BOOL, error));
        SPI_TRY(array_expect_shape(interior, "interior", &(shape){1, {rows}}, error));
    }
    SPI_TRY(operation_add(&op, "points", request->points, error));
    SPI_TRY(operation_add(&op, "the nodes", &quadtree->nodes, error));
    SPI_TRY(operation_add(&op, "the leaves", &quadtree->rectangles, error));
    return operation_run(&op, call, error);
}

geodet_status geodet_quadtree_label(const geodet_quadtree *quadtree, const geodet_array *points,
                                    double margin, const geodet_array *labels,
                                    const geodet_array *interior, const geodet_call *call) {
    const labelling request = {quadtree, points, margin};
    RETURN_PUBLISHED(label, &request, labels, interior, call);
}

static geodet_status describe(const geodet_quadtree *quadtree, geodet_array *rectangles,
                              spi_error *error) {
    REQUIRE(quadtree);
    REQUIRE(rectangles);
    *rectangles = quadtree->rectangles;
    return GEODET_OK;
}

geodet_status geodet_quadtree_leaves(const geodet_quadtree *quadtree, geodet_array *rectangles) {
    RETURN_PUBLISHED(describe, quadtree, rectangles);
}
