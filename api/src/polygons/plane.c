#include "plane.h"

geodet_status plane_check(const geodet_array *points, const char *name, spi_error *error) {
    int64_t bytes = 0;
    SPI_TRY(array_check(points, name, &bytes, error));
    SPI_TRY(dtype_expect_precision(points->dtype, name, error));
    const int64_t rows = points->ndim > 0 ? points->shape[0] : 0;
    SPI_TRY(array_expect_shape(points, name, &(shape){2, {rows, 2}}, error));
    if (rows > INT32_MAX)
        return SPI_FAIL(error, GEODET_ERROR_UNSUPPORTED,
                        "%s has %" PRId64 " rows, expected fewer than 2^31", name, rows);
    return GEODET_OK;
}

geodet_status plane_add_labels(operation *op, int64_t rows, const geodet_array *labels,
                               spi_error *error) {
    SPI_TRY(operation_add(op, "labels", labels, error));
    SPI_TRY(index_expect_dtype(labels, "labels", error));
    return array_expect_shape(labels, "labels", &(shape){1, {rows}}, error);
}
