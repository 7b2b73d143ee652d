/* Nearest neighbours, as an operation. */
#include "runtime/sized.h"
#include "search.h"

#include <math.h>

enum { INDEX, DISTANCE };

static const geodet_knn_options default_options = {.max_distance = INFINITY, .include_self = 1};

void geodet_knn_options_init(geodet_knn_options *options, size_t size) {
    sized_init(options, size, &default_options, sizeof default_options);
}

static geodet_status run(const operation *op, const runner *on, void *const *data,
                         const spi_call *call) {
    ready_search ready;
    SPI_TRY(search_prepare(op, on, data, call, &ready));
    ready.job.index = data[INDEX];
    ready.job.distance = data[DISTANCE];
    SPI_TRY(points_of(&on->engine)->search(&ready.job, &ready.call));
    return search_finish(op, on, &ready, op->operands[INDEX].array->shape[0] * ready.job.k);
}

static const operation_methods methods = {.run = run, .prepare_reference = search_size_workspace};

static geodet_status read_options(const geodet_knn_options *given, search_rule *rule,
                                  spi_error *error) {
    geodet_knn_options options = default_options;
    SPI_TRY(sized_read(&options, sizeof options, given, "options", error));
    if (options.reserved != 0)
        return FAIL_ARGUMENT(error, "reserved is %d, expected 0", options.reserved);
    *rule = (search_rule){.reach_name = "max_distance",
                          .reach = options.max_distance,
                          .metric = options.metric,
                          .include_self = options.include_self,
                          .by_row = options.by_row};
    return GEODET_OK;
}

static geodet_status execute(const geodet_point_index *over, number_lists *lists,
                             const geodet_clouds *queries, const geodet_array *index,
                             const geodet_array *distance, const geodet_knn_options *options,
                             const geodet_call *call, spi_error *error) {
    search_rule rule;
    SPI_TRY(read_options(options, &rule, error));
    search_request request;
    operation op = {.methods = &methods, .more_outputs = 1};
    SPI_TRY(search_begin(over, lists, queries, &rule, &request, &op, error));
    SPI_TRY(operation_add(&op, "index", index, error));
    SPI_TRY(operation_add(&op, "distance", distance, error));
    SPI_TRY(search_add_inputs(&op, error));
    request.job.k = index->ndim == 2 ? index->shape[1] : 1;
    request.job.index_dtype = index->dtype;
    const shape results = {2, {search_query_rows(&request), request.job.k}};
    SPI_TRY(index_expect_dtype(index, "index", error));
    SPI_TRY(array_expect_shape(index, "index", &results, error));
    SPI_TRY(array_expect_dtype(distance, "distance", over->clouds.precision, error));
    SPI_TRY(array_expect_shape(distance, "distance", &results, error));
    return operation_run(&op, call, error);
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
        status = index_describe_unbuilt(context, &lists, clouds, &unbuilt, &error);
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
