/* Areas, centroids and boxes, or which rings are holes, as an operation. */
#include "ring_trees.h"

enum { AREAS, CENTROIDS, BOXES, SIZES };

static geodet_status run(const operation *op, const runner *on, void *const *data,
                         const spi_call *call) {
    spi_measuring job = {.polygons = *(const spi_polygons *)op->arguments};
    job.polygons.vertices = data[op->count - 1];
    if (op->more_outputs == 0) {
        job.holes = data[OUTPUT];
    } else {
        job.areas = data[AREAS];
        job.centroids = data[CENTROIDS];
        job.boxes = data[BOXES];
    }
    return polygons_of(&on->engine)->measure(&job, call);
}

static geodet_status size_workspace(const operation *op, runner *on, spi_error *error) {
    (void)error;
    on->workspace_bytes = polygons_of(&on->engine)->workspace_bytes(op->arguments);
    return GEODET_OK;
}

static geodet_status add_output(operation *op, const char *name, const geodet_array *array,
                                geodet_dtype dtype, shape expected, spi_error *error) {
    SPI_TRY(operation_add(op, name, array, error));
    SPI_TRY(array_expect_dtype(array, name, dtype, error));
    return array_expect_shape(array, name, &expected, error);
}

static geodet_status add_sizes(operation *op, const geodet_array *const sizes[SIZES], int64_t count,
                               spi_error *error) {
    static const char *const names[] = {"areas", "centroids", "boxes"};
    const shape shapes[] = {{1, {count}}, {2, {count, 2}}, {2, {count, 4}}};
    op->more_outputs = SIZES - 1;
    for (int i = 0; i < SIZES; i++)
        SPI_TRY(add_output(op, names[i], sizes[i], GEODET_FLOAT64, shapes[i], error));
    return GEODET_OK;
}

/* It finds the `holes` if `sizes` is null. */
static geodet_status measure(geodet_context *context, const geodet_polygons *polygons,
                             const geodet_array *const *sizes, const geodet_array *holes,
                             const geodet_call *options, outlines *read, spi_error *error) {
    static const operation_methods methods = {.run = run, .prepare_reference = size_workspace};
    geodet_call call;
    place home;
    SPI_TRY(call_read_without_workspace(options, &call, error));
    SPI_TRY(outlines_read(context, polygons, NULL, &call, read, &home, error));
    operation op = {.methods = &methods,
                    .arguments = &read->polygons,
                    .context = context,
                    .runner.engine = read->engine,
                    .device = home.call.device,
                    .items = 1,
                    .kind = GEODET_OPERATION_POLYGONS};
    SPI_TRY(sizes ? add_sizes(&op, sizes, read->polygons.count, error)
                  : add_output(&op, "holes", holes, GEODET_BOOL, (shape){1, {read->polygons.rings}},
                               error));
    SPI_TRY(operation_add(&op, "vertices", polygons->vertices, error));
    SPI_TRY(ring_trees_grow(read, polygons->vertices, false, &home));
    SPI_TRY(size_workspace(&op, &op.runner, error));
    return operation_run(&op, &call, error);
}

geodet_status geodet_polygon_measure(geodet_context *context, const geodet_polygons *polygons,
                                     const geodet_array *areas, const geodet_array *centroids,
                                     const geodet_array *boxes, const geodet_call *call) {
    spi_error error;
    outlines read = {0};
    const geodet_array *const sizes[] = {areas, centroids, boxes};
    const geodet_status status = measure(context, polygons, sizes, NULL, call, &read, &error);
    outlines_free(&read);
    return error_publish(__func__, status, &error);
}

geodet_status geodet_polygon_holes(geodet_context *context, const geodet_polygons *polygons,
                                   const geodet_array *holes, const geodet_call *call) {
    spi_error error;
    outlines read = {0};
    const geodet_status status = measure(context, polygons, NULL, holes, call, &read, &error);
    outlines_free(&read);
    return error_publish(__func__, status, &error);
}
