/* Nearest neighbours, as an operation. */
#include "index.h"
#include "runtime/sized.h"

#include <float.h>
#include <math.h>

enum { INDEX, DISTANCE, POINTS, QUERIES };

typedef struct search {
    spi_search job;
    spi_clouds queries;
} search;

static const geodet_knn_options default_options = {.max_distance = INFINITY, .include_self = 1};

void geodet_knn_options_init(geodet_knn_options *options, size_t size) {
    sized_init(options, size, &default_options, sizeof default_options);
}

/* The greatest number of the precision whose rounded root is below `distance`; -1 if none is.
 * Squares that underflow say too little, so all of them pass. */
static double squared_limit(double distance, geodet_dtype precision) {
    if (distance <= 0)
        return -1;
    const bool narrow = precision == GEODET_FLOAT32;
    /* From just above it, down a few units in the last place. */
    double squared = fmin(distance * distance * (1 + 8 * (narrow ? FLT_EPSILON : DBL_EPSILON)),
                          narrow ? FLT_MAX : DBL_MAX);
    squared = narrow ? (float)squared : squared;
    while (!((narrow ? sqrtf((float)squared) : sqrt(squared)) < distance))
        squared = narrow ? nextafterf((float)squared, 0) : nextafter(squared, 0);
    return fmax(squared, narrow ? FLT_MIN : DBL_MIN);
}

/* A runner's plan is a finished structure, if there is one. */
static void size_workspace(const search *request, runner *on) {
    const spi_clouds *clouds = &request->job.clouds;
    on->workspace_bytes = points_of(&on->engine)->workspace_bytes(clouds, request->queries.rows) +
                          (on->plan ? 0 : points_structure_part(&on->engine, clouds));
}

static geodet_status run(const operation *op, const runner *on, void *const *data,
                         const spi_call *call) {
    search request = *(const search *)op->arguments;
    request.job.index = data[INDEX];
    request.job.distance = data[DISTANCE];
    request.job.clouds.points = data[POINTS];
    if (op->count > QUERIES) {
        request.queries.points = data[QUERIES];
        request.job.queries = &request.queries;
    }
    const spi_points_table *points = points_of(&on->engine);
    request.job.structure = on->plan ? on->plan : call->workspace;
    if (on->plan)
        return points->search(&request.job, call);
    const spi_call rest = points_after_structure(&on->engine, &request.job.clouds, call);
    spi_call quiet = rest;
    quiet.progress = NULL;
    SPI_TRY(points->build(&request.job.clouds, call->workspace, &quiet));
    return points->search(&request.job, &rest);
}

static geodet_status prepare_reference(const operation *op, runner *reference, spi_error *error) {
    (void)error;
    size_workspace(op->arguments, reference);
    return GEODET_OK;
}

static const operation_methods methods = {.run = run, .prepare_reference = prepare_reference};

static geodet_status read_options(const geodet_knn_options *given, bool has_queries,
                                  spi_search *job, spi_error *error) {
    geodet_knn_options options = default_options;
    SPI_TRY(sized_read(&options, sizeof options, given, "options", error));
    if (!(options.max_distance >= 0))
        return FAIL_ARGUMENT(error, "max_distance is %g, expected 0 or more", options.max_distance);
    if (options.reserved != 0)
        return FAIL_ARGUMENT(error, "reserved is %d, expected 0", options.reserved);
    if (!options.include_self && has_queries)
        return FAIL_ARGUMENT(
            error, "include_self is false, but separate queries have no row of their own");
    job->max_distance = options.max_distance;
    job->squared_limit = squared_limit(options.max_distance, job->clouds.precision);
    job->include_self = options.include_self;
    return GEODET_OK;
}

/* `over` has its structure only if that is built. */
static geodet_status execute(const geodet_point_index *over, number_lists *lists,
                             const geodet_clouds *queries, const geodet_array *index,
                             const geodet_array *distance, const geodet_knn_options *options,
                             const geodet_call *call, spi_error *error) {
    search request = {.job.clouds = over->clouds};
    SPI_TRY(read_options(options, queries, &request.job, error));
    operation op = {.methods = &methods,
                    .arguments = &request,
                    .context = over->context,
                    .runner = {.engine = over->engine, .plan = over->structure},
                    .device = over->points.device,
                    .more_outputs = 1,
                    .records_faults = true,
                    .items = 1,
                    .kind = GEODET_OPERATION_KNN};
    SPI_TRY(operation_add(&op, "index", index, error));
    SPI_TRY(operation_add(&op, "distance", distance, error));
    SPI_TRY(operation_add(&op, "points", &over->points, error));
    if (queries) {
        SPI_TRY(clouds_read(lists, queries, &over->clouds, &request.queries, error));
        SPI_TRY(operation_add(&op, "queries", queries->points, error));
    }
    request.job.k = index->ndim == 2 ? index->shape[1] : 1;
    request.job.index_dtype = index->dtype;
    const shape results = {2, {queries ? request.queries.rows : over->clouds.rows, request.job.k}};
    SPI_TRY(index_expect_dtype(index, "index", error));
    SPI_TRY(array_expect_shape(index, "index", &results, error));
    SPI_TRY(array_expect_dtype(distance, "distance", over->clouds.precision, error));
    SPI_TRY(array_expect_shape(distance, "distance", &results, error));
    size_workspace(&request, &op.runner);
    return operation_run(&op, call, error);
}

static geodet_status describe_unbuilt(geodet_context *context, number_lists *lists,
                                      const geodet_clouds *clouds, geodet_point_index *unbuilt,
                                      spi_error *error) {
    REQUIRE(context);
    SPI_TRY(clouds_read(lists, clouds, NULL, &unbuilt->clouds, error));
    unbuilt->context = context;
    unbuilt->points = *clouds->points;
    return points_choose(context, unbuilt->points.device, &unbuilt->engine, error);
}

geodet_status geodet_knn(geodet_context *context, const geodet_clouds *clouds,
                         const geodet_clouds *queries, const geodet_array *index,
                         const geodet_array *distance, const geodet_knn_options *options,
                         const geodet_call *call) {
    spi_error error;
    number_lists lists = {0};
    geodet_point_index unbuilt = {0};
    geodet_status status = number_lists_open(call, &lists, &error);
    if (status == GEODET_OK)
        status = describe_unbuilt(context, &lists, clouds, &unbuilt, &error);
    if (status == GEODET_OK)
        status = execute(&unbuilt, &lists, queries, index, distance, options, call, &error);
    number_lists_free(&lists);
    return error_publish(__func__, status, &error);
}

geodet_status geodet_point_index_knn(const geodet_point_index *point_index,
                                     const geodet_clouds *queries, const geodet_array *index,
                                     const geodet_array *distance,
                                     const geodet_knn_options *options, const geodet_call *call) {
    spi_error error;
    if (!point_index)
        return error_publish(__func__, FAIL_ARGUMENT(&error, "point_index is null"), &error);
    number_lists lists = {0};
    geodet_status status = number_lists_open(call, &lists, &error);
    if (status == GEODET_OK)
        status = execute(point_index, &lists, queries, index, distance, options, call, &error);
    number_lists_free(&lists);
    return error_publish(__func__, status, &error);
}
