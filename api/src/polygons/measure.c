/* Areas, centroids and boxes, as an operation. */
#include "outlines.h"

enum { AREAS, CENTROIDS, BOXES, VERTICES };

static geodet_status run(const operation *op, const runner *on, void *const *data,
                         const spi_call *call) {
    spi_measuring job = {*(const spi_polygons *)op->arguments, data[AREAS], data[CENTROIDS],
                         data[BOXES]};
    job.polygons.vertices = data[VERTICES];
    return polygons_of(&on->engine)->measure(&job, call);
}

static geodet_status size_workspace(const operation *op, runner *on, spi_error *error) {
    (void)error;
    on->workspace_bytes = polygons_of(&on->engine)->workspace_bytes(op->arguments);
    return GEODET_OK;
}

static geodet_status measure(geodet_context *context, const geodet_polygons *polygons,
                             const geodet_array *const outputs[], const geodet_call *options,
                             outlines *read, spi_error *error) {
    static const operation_methods methods = {.run = run, .prepare_reference = size_workspace};
    static const char *const names[] = {"areas", "centroids", "boxes"};
    geodet_call call;
    place home;
    SPI_TRY(call_read_without_workspace(options, &call, error));
    SPI_TRY(outlines_read(context, polygons, NULL, &call, read, &home, error));
    operation op = {.methods = &methods,
                    .arguments = &read->polygons,
                    .context = context,
                    .runner.engine = read->engine,
                    .device = home.call.device,
                    .more_outputs = 2,
                    .items = 1,
                    .kind = GEODET_OPERATION_POLYGONS};
    const int64_t count = read->polygons.count;
    const shape shapes[] = {{1, {count}}, {2, {count, 2}}, {2, {count, 4}}};
    for (int i = AREAS; i <= BOXES; i++) {
        SPI_TRY(operation_add(&op, names[i], outputs[i], error));
        SPI_TRY(array_expect_dtype(outputs[i], names[i], GEODET_FLOAT64, error));
        SPI_TRY(array_expect_shape(outputs[i], names[i], &shapes[i], error));
    }
    SPI_TRY(operation_add(&op, "vertices", polygons->vertices, error));
    SPI_TRY(size_workspace(&op, &op.runner, error));
    return operation_run(&op, &call, error);
}

geodet_status geodet_polygon_measure(geodet_context *context, const geodet_polygons *polygons,
                                     const geodet_array *areas, const geodet_array *centroids,
                                     const geodet_array *boxes, const geodet_call *call) {
    spi_error error;
    outlines read = {0};
    const geodet_array *const outputs[] = {areas, centroids, boxes};
    const geodet_status status = measure(context, polygons, outputs, call, &read, &error);
    number_lists_free(&read.lists);
    return error_publish(__func__, status, &error);
}
