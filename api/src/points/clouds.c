#include "clouds.h"

#include "call.h"

#include <string.h>

geodet_status number_lists_open(const geodet_call *call, number_lists *lists, spi_error *error) {
    geodet_call read;
    SPI_TRY(call_read(call, &read, error));
    lists->stream = read.stream;
    return GEODET_OK;
}

void number_lists_free(number_lists *lists) {
    const place host = place_host(NULL);
    while (lists->count > 0)
        place_release(&host, lists->lists[--lists->count]);
}

geodet_status index_expect_dtype(const geodet_array *index, const char *name, spi_error *error) {
    if (index->dtype == GEODET_INT32 || index->dtype == GEODET_INT64)
        return GEODET_OK;
    return FAIL_ARGUMENT(error, "%s has dtype %s, expected int32 or int64", name,
                         geodet_dtype_name(index->dtype));
}

geodet_status number_lists_add(number_lists *lists, const geodet_array *array, const char *name,
                               int64_t count, int64_t **list, spi_error *error) {
    int64_t bytes = 0;
    if (array) {
        SPI_TRY(array_check(array, name, &bytes, error));
        SPI_TRY(index_expect_dtype(array, name, error));
        SPI_TRY(array_expect_shape(array, name, &(shape){1, {count}}, error));
    }
    const place host = place_host(error);
    void *memory = NULL;
    SPI_TRY(place_allocate(&host, (count + 1) * (int64_t)sizeof **list, name, &memory));
    *list = lists->lists[lists->count++] = memory;
    if (bytes == 0)
        return GEODET_OK;
    place source;
    SPI_TRY(place_open(array->device, lists->stream, &source, error));
    SPI_TRY(place_check_pointer(&source, array->data, name));
    SPI_TRY(place_refuse_capture(&source, "reading offsets from a GPU"));
    SPI_TRY(place_copy(&host, memory, &source, array->data, bytes));
    /* Widened from the end, in place. */
    for (int64_t i = count - 1; i >= 0 && array->dtype == GEODET_INT32; i--) {
        int32_t narrow = 0;
        memcpy(&narrow, (char *)memory + 4 * i, sizeof narrow);
        (*list)[i] = narrow;
    }
    return GEODET_OK;
}

geodet_status offsets_read(number_lists *lists, const geodet_array *offsets, const char *name,
                           int64_t rows, const char *what, int64_t *parts, int64_t **list,
                           spi_error *error) {
    if (offsets && (offsets->ndim != 1 || offsets->shape[0] < 1 || offsets->shape[0] > INT32_MAX))
        return FAIL_ARGUMENT(error, "%s has the wrong shape, expected [clouds + 1]", name);
    const int64_t own = offsets ? offsets->shape[0] - 1 : 1;
    if (*parts >= 0 && own != *parts)
        return FAIL_ARGUMENT(error, "%s gives %" PRId64 " clouds, but the points have %" PRId64,
                             name, own, *parts);
    *parts = own;
    SPI_TRY(number_lists_add(lists, offsets, name, own + 1, list, error));
    int64_t *at = *list;
    if (!offsets) {
        at[0] = 0;
        at[1] = rows;
    }
    if (at[0] != 0)
        return FAIL_ARGUMENT(error, "%s starts at %" PRId64 ", expected a leading 0", name, at[0]);
    for (int64_t i = 1; i <= own; i++)
        if (at[i] < at[i - 1])
            return FAIL_ARGUMENT(error,
                                 "%s falls from %" PRId64 " to %" PRId64 " at entry %" PRId64, name,
                                 at[i - 1], at[i], i);
    if (at[own] != rows)
        return FAIL_ARGUMENT(error, "%s ends at %" PRId64 ", but %s has %" PRId64 " rows", name,
                             at[own], what, rows);
    return GEODET_OK;
}

geodet_status clouds_read(number_lists *lists, const geodet_clouds *given, const spi_clouds *like,
                          spi_clouds *clouds, spi_error *error) {
    const char *name = like ? "queries" : "points";
    if (!given)
        return FAIL_ARGUMENT(error, "clouds is null");
    const geodet_array *points = given->points;
    int64_t bytes = 0;
    SPI_TRY(array_check(points, name, &bytes, error));
    SPI_TRY(like ? array_expect_dtype(points, name, like->precision, error)
                 : dtype_expect_precision(points->dtype, name, error));
    const int64_t rows = points->ndim > 0 ? points->shape[0] : 0;
    const int32_t dims = like ? like->dims : points->ndim == 2 && points->shape[1] == 2 ? 2 : 3;
    SPI_TRY(array_expect_shape(points, name, &(shape){2, {rows, dims}}, error));
    if (rows > INT32_MAX - 1024)
        return SPI_FAIL(error, GEODET_ERROR_UNSUPPORTED,
                        "%s has %" PRId64 " rows, expected at most %d", name, rows,
                        INT32_MAX - 1024);
    int64_t count = like ? like->count : -1;
    int64_t *offsets = NULL;
    SPI_TRY(offsets_read(lists, given->offsets, like ? "query_offsets" : "offsets", rows, name,
                         &count, &offsets, error));
    *clouds = (spi_clouds){points->data, offsets, count, rows, dims, points->dtype};
    return GEODET_OK;
}

geodet_status points_choose(const geodet_context *context, int32_t device, engine *chosen,
                            spi_error *error) {
    SPI_TRY(context_choose_with(context, device, "cpu", chosen, error));
    if (points_of(chosen))
        return GEODET_OK;
    return SPI_FAIL(error, GEODET_ERROR_UNSUPPORTED, "back end \"%s\" has no operations on points",
                    chosen->plugin->name);
}

int64_t points_structure_bytes(const engine *on, const spi_clouds *clouds) {
    return workspace_part(points_of(on)->structure_bytes(clouds));
}

spi_call points_after_structure(const engine *on, const spi_clouds *clouds, const spi_call *call) {
    spi_call rest = *call;
    if (rest.workspace)
        rest.workspace = (char *)rest.workspace + points_structure_bytes(on, clouds);
    return rest;
}

static geodet_status size_workspace(geodet_context *context, int32_t device,
                                    const spi_clouds *clouds, int64_t query_rows, int64_t *bytes,
                                    spi_error *error) {
    REQUIRE(context);
    REQUIRE(bytes);
    SPI_TRY(dtype_expect_precision(clouds->precision, "precision", error));
    if ((clouds->count | clouds->rows | query_rows) & ~(int64_t)INT32_MAX)
        return FAIL_ARGUMENT(error,
                             "clouds, rows and query_rows are %" PRId64 ", %" PRId64 " and %" PRId64
                             ", expected 0 to 2^31 - 1",
                             clouds->count, clouds->rows, query_rows);
    engine on;
    SPI_TRY(points_choose(context, device, &on, error));
    *bytes = on.device != device
                 ? 0
                 : workspace_with_slack(points_structure_bytes(&on, clouds) +
                                        points_of(&on)->workspace_bytes(clouds, query_rows));
    return GEODET_OK;
}

geodet_status geodet_points_workspace_bytes(geodet_context *context, int32_t device,
                                            geodet_dtype precision, int64_t clouds, int64_t rows,
                                            int64_t query_rows, int64_t *bytes) {
    spi_error error;
    const spi_clouds sizes = {.count = clouds, .rows = rows, .dims = 3, .precision = precision};
    return error_publish(
        __func__, size_workspace(context, device, &sizes, query_rows, bytes, &error), &error);
}
