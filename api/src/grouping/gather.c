/* Grouping and subtraction, as operations. */
#include "neighbours.h"

enum { CENTRES = FIRST_OTHER, POINTS = FIRST_OTHER, QUERIES };

static geodet_status run_group(const operation *op, const runner *on, void *const *data,
                               const spi_call *call) {
    spi_gathering job = *(const spi_gathering *)op->arguments;
    SPI_TRY(neighbours_bind(op, data, call, &job.of));
    job.output = data[OUTPUT];
    if (job.dims > 0) {
        job.points = data[POINTS];
        job.queries = data[QUERIES];
    }
    return grouping_of(&on->engine)->group(&job, call);
}

static geodet_status run_subtract(const operation *op, const runner *on, void *const *data,
                                  const spi_call *call) {
    spi_gathering job = *(const spi_gathering *)op->arguments;
    SPI_TRY(neighbours_bind(op, data, call, &job.of));
    job.output = data[OUTPUT];
    job.centres = data[CENTRES];
    return grouping_of(&on->engine)->subtract(&job, call);
}

static geodet_status add_coordinates(operation *op, const geodet_array *points,
                                     const geodet_array *queries, spi_gathering *job,
                                     spi_error *error) {
    REQUIRE(points);
    SPI_TRY(operation_add(op, "points", points, error));
    SPI_TRY(dtype_expect_precision(points->dtype, "the dtype of points", error));
    SPI_TRY(matrix_expect(points, "points", "rows, 2 or 3", error));
    const int64_t dims = points->shape[1];
    if (dims != 2 && dims != 3)
        return FAIL_ARGUMENT(error, "points has %" PRId64 " coordinates, expected 2 or 3", dims);
    SPI_TRY(array_expect_shape(points, "points", &(shape){2, {job->of.rows, dims}}, error));
    job->dims = (int32_t)dims;
    job->precision = points->dtype;
    return operation_add_like(op, "queries", queries, points->dtype,
                              &(shape){2, {job->of.queries, dims}}, error);
}

static geodet_status group(geodet_context *context, const geodet_array *index,
                           const geodet_array *features, const geodet_array *points,
                           const geodet_array *queries, const geodet_array *grouped,
                           const geodet_call *call, spi_error *error) {
    static const operation_methods methods = {.run = run_group};
    spi_gathering job = {.precision = GEODET_FLOAT32};
    const spi_neighbours *of = &job.of;
    operation op = {.methods = &methods, .arguments = &job};
    SPI_TRY(neighbours_open(&op, context, "grouped", grouped, index, features, &job.of, error));
    if (points || queries)
        SPI_TRY(add_coordinates(&op, points, queries, &job, error));
    const shape rows = {3, {of->queries, of->k, job.dims + of->channels}};
    SPI_TRY(output_expect(&op, of->dtype, &rows, error));
    return neighbours_run(&op, of, call, error);
}

geodet_status geodet_group(geodet_context *context, const geodet_array *index,
                           const geodet_array *features, const geodet_array *points,
                           const geodet_array *queries, const geodet_array *grouped,
                           const geodet_call *call) {
    RETURN_PUBLISHED(group, context, index, features, points, queries, grouped, call);
}

static geodet_status subtract(geodet_context *context, const geodet_array *index,
                              const geodet_array *centres, const geodet_array *features,
                              const geodet_array *differences, const geodet_call *call,
                              spi_error *error) {
    static const operation_methods methods = {.run = run_subtract};
    spi_gathering job = {.precision = GEODET_FLOAT32};
    const spi_neighbours *of = &job.of;
    operation op = {.methods = &methods, .arguments = &job};
    SPI_TRY(
        neighbours_open(&op, context, "differences", differences, index, features, &job.of, error));
    SPI_TRY(operation_add_like(&op, "centres", centres, of->dtype,
                               &(shape){2, {of->queries, of->channels}}, error));
    SPI_TRY(output_expect(&op, of->dtype, &(shape){3, {of->queries, of->k, of->channels}}, error));
    return neighbours_run(&op, of, call, error);
}

geodet_status geodet_subtract(geodet_context *context, const geodet_array *index,
                              const geodet_array *centres, const geodet_array *features,
                              const geodet_array *differences, const geodet_call *call) {
    RETURN_PUBLISHED(subtract, context, index, centres, features, differences, call);
}
