/* The edges of a neighbour graph, as two operations. */
#include "clouds.h"
#include "dispatch/pairs.h"

/* The index is the last operand. */
static spi_graph job_of(const operation *op, void *const *data, spi_pairs edges) {
    const geodet_array *index = op->operands[op->count - 1].array;
    return (spi_graph){data[op->count - 1], index->shape[0], index->shape[1], index->dtype, edges};
}

static geodet_status run_count(const operation *op, const runner *on, void *const *data,
                               const spi_call *call) {
    const spi_graph job = job_of(op, data, (spi_pairs){.offsets = data[OUTPUT]});
    return points_of(&on->engine)->graph_count(&job, call);
}

static geodet_status run_list(const operation *op, const runner *on, void *const *data,
                              const spi_call *call) {
    const spi_graph job = job_of(op, data, pairs_of(op, data));
    return points_of(&on->engine)->graph_list(&job, call);
}

static geodet_status size_count(const operation *op, runner *on, spi_error *error) {
    (void)error;
    const int64_t queries = op->operands[FIRST_INPUT].array->shape[0];
    on->workspace_bytes = points_of(&on->engine)->graph_workspace_bytes(queries);
    return GEODET_OK;
}

static geodet_status begin(geodet_context *context, const geodet_array *index, operation *op,
                           spi_error *error) {
    REQUIRE(context);
    int64_t bytes = 0;
    SPI_TRY(array_check(index, "index", &bytes, error));
    SPI_TRY(index_expect_dtype(index, "index", error));
    if (index->ndim != 2)
        return FAIL_ARGUMENT(error, "index has %" PRId64 " axes, expected 2: [queries, k]",
                             index->ndim);
    if (index->shape[0] > INT32_MAX || index->shape[0] * index->shape[1] > INT32_MAX)
        return SPI_FAIL(error, GEODET_ERROR_UNSUPPORTED,
                        "index has shape [%" PRId64 ", %" PRId64
                        "], expected fewer than 2^31 rows and elements",
                        index->shape[0], index->shape[1]);
    op->context = context;
    op->device = index->device;
    op->items = 1;
    op->kind = GEODET_OPERATION_GROUPING;
    return points_choose(context, index->device, &op->runner.engine, error);
}

static geodet_status count(geodet_context *context, const geodet_array *index,
                           const geodet_array *offsets, int64_t *total, const geodet_call *call,
                           spi_error *error) {
    static const operation_methods methods = {.run = run_count, .prepare_reference = size_count};
    operation op = {.methods = &methods};
    SPI_TRY(begin(context, index, &op, error));
    SPI_TRY(pairs_add_offsets(&op, offsets, index->shape[0], error));
    SPI_TRY(operation_add(&op, "index", index, error));
    SPI_TRY(size_count(&op, &op.runner, error));
    return pairs_run_count(&op, call, total, error);
}

static geodet_status list(geodet_context *context, const geodet_array *index,
                          const geodet_array *offsets, const operand outputs[2],
                          const geodet_call *call, spi_error *error) {
    static const operation_methods methods = {.run = run_list};
    operation op = {.methods = &methods};
    SPI_TRY(begin(context, index, &op, error));
    SPI_TRY(pairs_add_lists(&op, outputs, offsets, index->shape[0], error));
    SPI_TRY(operation_add(&op, "index", index, error));
    return operation_run(&op, call, error);
}

geodet_status geodet_graph_count(geodet_context *context, const geodet_array *index,
                                 const geodet_array *offsets, int64_t *total,
                                 const geodet_call *call) {
    RETURN_PUBLISHED(count, context, index, offsets, total, call);
}

geodet_status geodet_graph_edges(geodet_context *context, const geodet_array *index,
                                 const geodet_array *offsets, const geodet_array *query_rows,
                                 const geodet_array *point_rows, const geodet_call *call) {
    const operand outputs[] = {{"query_rows", query_rows, 0}, {"point_rows", point_rows, 0}};
    RETURN_PUBLISHED(list, context, index, offsets, outputs, call);
}
