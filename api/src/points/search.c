/* A search's workspace holds the unit rows of the points and of the queries, then the structure,
 * and then what the back end asks for. A runner's plan is a finished structure, if there is one. */
#include "search.h"

#include "reach.h"
#include "runtime/sizes.h"

static geodet_status check_metric(geodet_metric metric, spi_error *error) {
    if (metric != GEODET_METRIC_EUCLIDEAN && metric != GEODET_METRIC_COSINE)
        return FAIL_ARGUMENT(error, "metric is %d, expected a geodet_metric", (int)metric);
    return GEODET_OK;
}

static int64_t unit_rows_part(const spi_clouds *like, int64_t rows) {
    return workspace_part(rows * like->dims * geodet_dtype_bytes(like->precision));
}

static int64_t workspace_bytes(const runner *on, const spi_clouds *clouds, int64_t query_rows,
                               geodet_metric metric) {
    int64_t bytes = points_of(&on->engine)->workspace_bytes(clouds, query_rows);
    if (!on->plan)
        bytes += points_structure_part(&on->engine, clouds);
    if (metric == GEODET_METRIC_COSINE)
        bytes += unit_rows_part(clouds, clouds->rows) + unit_rows_part(clouds, query_rows);
    return most(bytes, zero_offset_workspace_bytes(&on->engine));
}

geodet_status search_size_workspace(const operation *op, runner *on, spi_error *error) {
    (void)error;
    const search_request *request = op->arguments;
    on->workspace_bytes =
        workspace_bytes(on, &request->job.clouds, request->queries.rows, request->metric);
    return GEODET_OK;
}

geodet_status search_begin(const geodet_point_index *over, number_lists *lists,
                           const geodet_clouds *queries, const search_rule *rule,
                           search_request *request, operation *op, spi_error *error) {
    if (!(rule->reach >= 0))
        return FAIL_ARGUMENT(error, "%s is %g, expected 0 or more", rule->reach_name, rule->reach);
    SPI_TRY(check_metric(rule->metric, error));
    if (!rule->include_self && queries)
        return FAIL_ARGUMENT(
            error, "include_self is false, but separate queries have no row of their own");
    const geodet_dtype precision = over->clouds.precision;
    const bool cosine = rule->metric == GEODET_METRIC_COSINE;
    const double reach = cosine ? chord_limit(rule->reach, precision) : rule->reach;
    *request = (search_request){.job = {.clouds = over->clouds,
                                        .max_distance = reach,
                                        .squared_limit = squared_limit(reach, precision),
                                        .include_self = rule->include_self,
                                        .by_row = rule->by_row},
                                .metric = rule->metric,
                                .point_array = &over->points,
                                .query_array = queries ? queries->points : NULL};
    if (queries)
        SPI_TRY(clouds_read(lists, queries, &over->clouds, &request->queries, error));
    op->arguments = request;
    op->context = over->context;
    op->runner = (runner){.engine = over->engine, .plan = cosine ? NULL : over->structure};
    op->device = over->points.device;
    op->records_faults = true;
    op->items = 1;
    op->kind = GEODET_OPERATION_KNN;
    return search_size_workspace(op, &op->runner, error);
}

geodet_status search_add_inputs(operation *op, spi_error *error) {
    const search_request *request = op->arguments;
    SPI_TRY(operation_add(op, "points", request->point_array, error));
    return request->query_array ? operation_add(op, "queries", request->query_array, error)
                                : GEODET_OK;
}

/* They take the start of the call's workspace, and the place of the clouds' points. */
static geodet_status make_unit_rows(const engine *on, spi_clouds *clouds, spi_call *call) {
    if (clouds->rows == 0)
        return GEODET_OK;
    const spi_real_rows rows = {clouds->points, call->workspace, clouds->rows, clouds->dims,
                                clouds->precision};
    clouds->points = rows.output;
    call->workspace = (char *)call->workspace + unit_rows_part(clouds, clouds->rows);
    return points_of(on)->unit_rows(&rows, call);
}

geodet_status search_prepare(const operation *op, const runner *on, void *const *data,
                             const spi_call *call, ready_search *ready) {
    const search_request *request = op->arguments;
    *ready = (ready_search){request->job, request->queries, *call};
    spi_clouds *clouds = &ready->job.clouds;
    clouds->points = data[op->count - (request->query_array ? 2 : 1)];
    if (request->query_array) {
        ready->queries.points = data[op->count - 1];
        ready->job.queries = &ready->queries;
    }
    ready->job.structure = on->plan;
    if (on->plan)
        return GEODET_OK;
    ready->call.progress = NULL;
    if (request->metric == GEODET_METRIC_COSINE) {
        SPI_TRY(make_unit_rows(&on->engine, clouds, &ready->call));
        SPI_TRY(make_unit_rows(&on->engine, &ready->queries, &ready->call));
    }
    void *structure = ready->call.workspace;
    ready->job.structure = structure;
    ready->call = points_after_structure(&on->engine, clouds, &ready->call);
    SPI_TRY(points_of(&on->engine)->build(clouds, structure, &ready->call));
    ready->call.progress = call->progress;
    return GEODET_OK;
}

geodet_status search_finish(const operation *op, const runner *on, const ready_search *ready,
                            int64_t count) {
    if (((const search_request *)op->arguments)->metric != GEODET_METRIC_COSINE)
        return GEODET_OK;
    const spi_search *job = &ready->job;
    const spi_real_rows chords = {job->distance, job->distance, count, 1, job->clouds.precision};
    spi_call quiet = ready->call;
    quiet.progress = NULL;
    return points_of(&on->engine)->halve_squares(&chords, &quiet);
}

static geodet_status measure(geodet_context *context, int32_t device, const cloud_sizes *sizes,
                             geodet_metric metric, int64_t *bytes, spi_error *error) {
    REQUIRE(context);
    REQUIRE(bytes);
    spi_clouds clouds;
    SPI_TRY(clouds_of_sizes(sizes, &clouds, error));
    SPI_TRY(check_metric(metric, error));
    runner on = {0};
    SPI_TRY(points_choose(context, device, &on.engine, error));
    *bytes = on.engine.device != device
                 ? 0
                 : workspace_with_slack(workspace_bytes(&on, &clouds, sizes->query_rows, metric));
    return GEODET_OK;
}

geodet_status geodet_search_workspace_bytes(geodet_context *context, int32_t device,
                                            geodet_dtype precision, int64_t clouds, int64_t rows,
                                            int64_t query_rows, int64_t dimensions,
                                            geodet_metric metric, int64_t *bytes) {
    const cloud_sizes sizes = {precision, clouds, rows, query_rows, dimensions};
    RETURN_PUBLISHED(measure, context, device, &sizes, metric, bytes);
}

geodet_status geodet_point_workspace_bytes(geodet_context *context, int32_t device,
                                           geodet_dtype precision, int64_t clouds, int64_t rows,
                                           int64_t query_rows, int64_t *bytes) {
    const cloud_sizes sizes = {precision, clouds, rows, query_rows, 3};
    RETURN_PUBLISHED(measure, context, device, &sizes, GEODET_METRIC_EUCLIDEAN, bytes);
}
