/* The pairs within a radius, as two operations. */
#include "dispatch/pairs.h"
#include "runtime/sized.h"
#include "runtime/sizes.h"
#include "search.h"

static const geodet_within_options default_options = {.limit = INT64_MAX, .include_self = 1};

void geodet_within_options_init(geodet_within_options *options, size_t size) {
    sized_init(options, size, &default_options, sizeof default_options);
}

static geodet_status run_count(const operation *op, const runner *on, void *const *data,
                               const spi_call *call) {
    if (search_query_rows(op->arguments) == 0)
        return zero_offset_write(&on->engine, data[OUTPUT], call);
    ready_search ready;
    SPI_TRY(search_prepare(op, on, data, call, &ready));
    const spi_within job = {.search = ready.job, .offsets = data[OUTPUT]};
    return points_of(&on->engine)->within_count(&job, &ready.call);
}

static geodet_status run_list(const operation *op, const runner *on, void *const *data,
                              const spi_call *call) {
    const spi_pairs pairs = pairs_of(op, data);
    ready_search ready;
    SPI_TRY(search_prepare(op, on, data, call, &ready));
    ready.job.index_dtype = pairs.dtype;
    ready.job.index = pairs.first;
    ready.job.distance = pairs.second;
    const spi_within job = {ready.job, pairs.offsets, pairs.total};
    SPI_TRY(points_of(&on->engine)->within_list(&job, &ready.call));
    return search_finish(op, on, &ready, pairs.total);
}

/* The arguments that a count and a listing share. */
typedef struct question {
    geodet_context *context;
    const geodet_clouds *clouds;
    const geodet_clouds *queries;
    double radius;
    const geodet_array *offsets;
    const geodet_within_options *options;
    const geodet_call *call;
} question;

/* An operation, and all that it points to. */
typedef struct within {
    operation op;
    search_request request;
    geodet_point_index unbuilt;
    number_lists lists;
} within;

static geodet_status begin(const question *asked, within *state, spi_error *error) {
    geodet_within_options options = default_options;
    SPI_TRY(sized_read(&options, sizeof options, asked->options, "options", error));
    if (options.limit < 0)
        return FAIL_ARGUMENT(error, "limit is %" PRId64 ", expected 0 or more", options.limit);
    const search_rule rule = {.reach_name = "radius",
                              .reach = asked->radius,
                              .metric = options.metric,
                              .include_self = options.include_self,
                              .by_row = true};
    SPI_TRY(number_lists_open(asked->call, &state->lists, error));
    SPI_TRY(index_describe_unbuilt(asked->context, &state->lists, asked->clouds, &state->unbuilt,
                                   error));
    SPI_TRY(search_begin(&state->unbuilt, &state->lists, asked->queries, &rule, &state->request,
                         &state->op, error));
    state->request.job.k = least(options.limit, INT32_MAX);
    state->request.job.index_dtype = GEODET_INT64;
    return GEODET_OK;
}

static geodet_status count(const question *asked, within *state, int64_t *total, spi_error *error) {
    SPI_TRY(begin(asked, state, error));
    operation *op = &state->op;
    SPI_TRY(pairs_add_offsets(op, asked->offsets, search_query_rows(&state->request), error));
    SPI_TRY(search_add_inputs(op, error));
    return pairs_run_count_in_workspace(op, asked->call, total, error);
}

static geodet_status list(const question *asked, within *state, const operand outputs[2],
                          spi_error *error) {
    SPI_TRY(begin(asked, state, error));
    operation *op = &state->op;
    SPI_TRY(pairs_add_rows_and_values(op, outputs, state->unbuilt.clouds.precision, asked->offsets,
                                      search_query_rows(&state->request), error));
    SPI_TRY(search_add_inputs(op, error));
    return operation_run(op, asked->call, error);
}

geodet_status geodet_within_count(geodet_context *context, const geodet_clouds *clouds,
                                  const geodet_clouds *queries, double radius,
                                  const geodet_array *offsets, int64_t *total,
                                  const geodet_within_options *options, const geodet_call *call) {
    static const operation_methods methods = {.run = run_count,
                                              .prepare_reference = search_size_workspace};
    const question asked = {context, clouds, queries, radius, offsets, options, call};
    within state = {.op.methods = &methods};
    spi_error error;
    const geodet_status status = count(&asked, &state, total, &error);
    number_lists_free(&state.lists);
    return error_publish(__func__, status, &error);
}

geodet_status geodet_within_list(geodet_context *context, const geodet_clouds *clouds,
                                 const geodet_clouds *queries, double radius,
                                 const geodet_array *offsets, const geodet_array *index,
                                 const geodet_array *distance, const geodet_within_options *options,
                                 const geodet_call *call) {
    static const operation_methods methods = {.run = run_list,
                                              .prepare_reference = search_size_workspace};
    const question asked = {context, clouds, queries, radius, offsets, options, call};
    const operand outputs[] = {{.name = "index", .array = index},
                               {.name = "distance", .array = distance}};
    within state = {.op.methods = &methods};
    spi_error error;
    const geodet_status status = list(&asked, &state, outputs, &error);
    number_lists_free(&state.lists);
    return error_publish(__func__, status, &error);
}
