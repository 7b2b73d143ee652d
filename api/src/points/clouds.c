#include "clouds.h"

enum { MOST_DIMENSIONS = 65536 };

geodet_status numbers_read(number_lists *lists, const geodet_array *array, const char *name,
                           int64_t count, int32_t device, int64_t **list, spi_unread *unread,
                           spi_error *error) {
    bool capturing = false;
    place at;
    if (array && array->device == device && device != GEODET_HOST) {
        SPI_TRY(place_open(device, lists->stream, &at, error));
        SPI_TRY(at.table->is_capturing(&capturing, &at.call));
    }
    if (!capturing)
        return number_lists_add(lists, array, name, count, list, error);
    int64_t bytes = 0;
    SPI_TRY(array_check(array, name, &bytes, error));
    SPI_TRY(index_expect_dtype(array, name, error));
    SPI_TRY(array_expect_shape(array, name, &(shape){1, {count}}, error));
    *list = NULL;
    *unread = (spi_unread){array->data, array->dtype};
    return bytes > 0 ? place_check_pointer(&at, array->data, name) : GEODET_OK;
}

geodet_status offsets_read(number_lists *lists, const geodet_array *offsets, const char *name,
                           const geodet_array *divided, const char *what, spi_clouds *parts,
                           spi_error *error) {
    if (offsets && (offsets->ndim != 1 || offsets->shape[0] < 1 || offsets->shape[0] > INT32_MAX))
        return FAIL_ARGUMENT(error, "%s has the wrong shape, expected [clouds + 1]", name);
    const int64_t own = offsets ? offsets->shape[0] - 1 : 1;
    if (parts->count >= 0 && own != parts->count)
        return FAIL_ARGUMENT(error, "%s gives %" PRId64 " clouds, but the points have %" PRId64,
                             name, own, parts->count);
    parts->count = own;
    parts->rows = divided->shape[0];
    int64_t *at = NULL;
    /* With no part, there is no kernel to check that there are no rows. */
    SPI_TRY(numbers_read(lists, offsets, name, own + 1, own > 0 ? divided->device : GEODET_HOST,
                         &at, &parts->unread_offsets, error));
    parts->offsets = at;
    if (at && !offsets) {
        at[0] = 0;
        at[1] = parts->rows;
    }
    return at ? offsets_check(at, own, name, parts->rows, what, "rows", error) : GEODET_OK;
}

static geodet_status check_dimensions(int64_t dims, spi_error *error) {
    if (dims < 1 || dims > MOST_DIMENSIONS)
        return FAIL_ARGUMENT(error, "the points have %" PRId64 " dimensions, expected 1 to %d",
                             dims, MOST_DIMENSIONS);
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
    if (points->ndim != 2)
        return FAIL_ARGUMENT(error, "%s has %" PRId64 " axes, expected 2: [rows, dimensions]", name,
                             points->ndim);
    const int64_t rows = points->shape[0];
    const int64_t dims = like ? like->dims : points->shape[1];
    SPI_TRY(array_expect_shape(points, name, &(shape){2, {rows, dims}}, error));
    SPI_TRY(check_dimensions(dims, error));
    if (rows > INT32_MAX - 1024)
        return SPI_FAIL(error, GEODET_ERROR_UNSUPPORTED,
                        "%s has %" PRId64 " rows, expected at most %d", name, rows,
                        INT32_MAX - 1024);
    *clouds = (spi_clouds){.points = points->data,
                           .count = like ? like->count : -1,
                           .dims = (int32_t)dims,
                           .precision = points->dtype};
    return offsets_read(lists, given->offsets, like ? "query_offsets" : "offsets", points, name,
                        clouds, error);
}

int64_t points_structure_part(const engine *on, const spi_clouds *clouds) {
    return workspace_part(points_of(on)->structure_bytes(clouds));
}

spi_call points_after_structure(const engine *on, const spi_clouds *clouds, const spi_call *call) {
    spi_call rest = *call;
    if (rest.workspace)
        rest.workspace = (char *)rest.workspace + points_structure_part(on, clouds);
    return rest;
}

geodet_status clouds_of_sizes(const cloud_sizes *sizes, spi_clouds *clouds, spi_error *error) {
    SPI_TRY(dtype_expect_precision(sizes->precision, "precision", error));
    if ((sizes->clouds | sizes->rows | sizes->query_rows) & ~(int64_t)INT32_MAX)
        return FAIL_ARGUMENT(error,
                             "clouds, rows and query_rows are %" PRId64 ", %" PRId64 " and %" PRId64
                             ", expected 0 to 2^31 - 1",
                             sizes->clouds, sizes->rows, sizes->query_rows);
    SPI_TRY(check_dimensions(sizes->dims, error));
    *clouds = (spi_clouds){.count = sizes->clouds,
                           .rows = sizes->rows,
                           .dims = (int32_t)sizes->dims,
                           .precision = sizes->precision};
    return GEODET_OK;
}

/* A graph with no queries has just that offset, and unlike a copy its count can be captured. */
int64_t zero_offset_workspace_bytes(const engine *on) {
    return points_of(on)->graph_workspace_bytes(0);
}

geodet_status zero_offset_write(const engine *on, int64_t *offset, const spi_call *call) {
    spi_graph empty = {.index_dtype = GEODET_INT64};
    empty.edges.offsets = offset;
    return points_of(on)->graph_count(&empty, call);
}
