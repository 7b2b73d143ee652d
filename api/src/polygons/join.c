/* Labels, counts and pairs, as operations. Their last operands are the points and the vertices.
 * The reference needs no structure, so check mode makes none for it. */
#include "index.h"

typedef struct query {
    const geodet_polygon_index *index;
    const geodet_array *points;
    geodet_predicate predicate;
} query;

static spi_join job_of(const operation *op, const runner *on, void *const *data, spi_pairs pairs) {
    const query *request = op->arguments;
    spi_join job = {request->index->outlines.polygons, on->plan,
                    plane_points(request->points, data[op->count - 2]),
                    request->predicate == GEODET_PREDICATE_INTERSECTS, pairs};
    job.polygons.vertices = data[op->count - 1];
    return job;
}

static geodet_status run_label(const operation *op, const runner *on, void *const *data,
                               const spi_call *call) {
    const spi_pairs labels = {.dtype = op->operands[OUTPUT].array->dtype, .first = data[OUTPUT]};
    const spi_join job = job_of(op, on, data, labels);
    return polygons_of(&on->engine)->label(&job, call);
}

static geodet_status run_count(const operation *op, const runner *on, void *const *data,
                               const spi_call *call) {
    const spi_join job = job_of(op, on, data, (spi_pairs){.offsets = data[OUTPUT]});
    return polygons_of(&on->engine)->count(&job, call);
}

static geodet_status run_list(const operation *op, const runner *on, void *const *data,
                              const spi_call *call) {
    const spi_join job = job_of(op, on, data, pairs_of(op, data));
    return polygons_of(&on->engine)->list(&job, call);
}

static geodet_status size_count(const operation *op, runner *on, spi_error *error) {
    (void)error;
    const query *request = op->arguments;
    on->workspace_bytes =
        polygons_of(&on->engine)->count_workspace_bytes(request->points->shape[0]);
    return GEODET_OK;
}

static geodet_status begin(const query *request, const operation_methods *methods, operation *op,
                           spi_error *error) {
    const geodet_polygon_index *polygon_index = request->index;
    REQUIRE(polygon_index);
    if (request->predicate != GEODET_PREDICATE_CONTAINS &&
        request->predicate != GEODET_PREDICATE_INTERSECTS)
        return FAIL_ARGUMENT(error, "predicate is %d, expected a geodet_predicate",
                             (int)request->predicate);
    *op = (operation){
        .methods = methods,
        .arguments = request,
        .context = polygon_index->context,
        .runner = {.engine = polygon_index->outlines.engine, .plan = polygon_index->structure},
        .device = polygon_index->vertices.device,
        .items = 1,
        .kind = GEODET_OPERATION_POLYGONS};
    return plane_check(request->points, "points", error);
}

static geodet_status add_inputs(operation *op, const query *request, spi_error *error) {
    SPI_TRY(operation_add(op, "points", request->points, error));
    return operation_add(op, "vertices", &request->index->vertices, error);
}

static geodet_status label(const query *request, const geodet_array *labels,
                           const geodet_call *call, spi_error *error) {
    static const operation_methods methods = {.run = run_label};
    operation op;
    SPI_TRY(begin(request, &methods, &op, error));
    SPI_TRY(plane_add_labels(&op, request->points->shape[0], labels, error));
    SPI_TRY(add_inputs(&op, request, error));
    return operation_run(&op, call, error);
}

static geodet_status count(const query *request, const geodet_array *offsets, int64_t *total,
                           const geodet_call *call, spi_error *error) {
    static const operation_methods methods = {.run = run_count, .prepare_reference = size_count};
    operation op;
    SPI_TRY(begin(request, &methods, &op, error));
    SPI_TRY(pairs_add_offsets(&op, offsets, request->points->shape[0], error));
    SPI_TRY(add_inputs(&op, request, error));
    SPI_TRY(size_count(&op, &op.runner, error));
    return pairs_run_count(&op, call, total, error);
}

static geodet_status list(const query *request, const geodet_array *offsets,
                          const operand outputs[2], const geodet_call *call, spi_error *error) {
    static const operation_methods methods = {.run = run_list};
    operation op;
    SPI_TRY(begin(request, &methods, &op, error));
    SPI_TRY(pairs_add_lists(&op, outputs, offsets, request->points->shape[0], error));
    SPI_TRY(add_inputs(&op, request, error));
    return operation_run(&op, call, error);
}

geodet_status geodet_polygon_label(const geodet_polygon_index *polygon_index,
                                   const geodet_array *points, geodet_predicate predicate,
                                   const geodet_array *labels, const geodet_call *call) {
    const query request = {polygon_index, points, predicate};
    RETURN_PUBLISHED(label, &request, labels, call);
}

geodet_status geodet_polygon_count(const geodet_polygon_index *polygon_index,
                                   const geodet_array *points, geodet_predicate predicate,
                                   const geodet_array *offsets, int64_t *total,
                                   const geodet_call *call) {
    const query request = {polygon_index, points, predicate};
    RETURN_PUBLISHED(count, &request, offsets, total, call);
}

geodet_status geodet_polygon_pairs(const geodet_polygon_index *polygon_index,
                                   const geodet_array *points, geodet_predicate predicate,
                                   const geodet_array *offsets, const geodet_array *point_rows,
                                   const geodet_array *polygon_rows, const geodet_call *call) {
    const query request = {polygon_index, points, predicate};
    const operand outputs[] = {{"point_rows", point_rows, 0}, {"polygon_rows", polygon_rows, 0}};
    RETURN_PUBLISHED(list, &request, offsets, outputs, call);
}
