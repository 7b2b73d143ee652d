#include "tile.h"

#include "runtime/array.h"

tile_label tile_name(int64_t index) {
    tile_label label;
    (void)snprintf(label.text, sizeof label.text, "tiles[%" PRId64 "]", index);
    return label;
}

geodet_status reduction_check(geodet_reduction reduction, spi_error *error) {
    if ((unsigned)reduction <= GEODET_REDUCTION_MAX)
        return GEODET_OK;
    if (reduction == GEODET_REDUCTION_PRODUCT)
        return FAIL_ARGUMENT(error, "reduction is 4, a product, expected a sum, mean, min or max");
    return FAIL_ARGUMENT(error, "reduction is %d, expected a geodet_reduction", (int)reduction);
}

const char *reduction_name(geodet_reduction reduction) {
    static const char *const names[] = {"sum", "mean", "min", "max"};
    return names[reduction];
}

geodet_status tile_measure(const geodet_tile *given, const char *name, spi_tile *tile,
                           spi_error *error) {
    if (!given)
        return FAIL_ARGUMENT(error, "%s is null", name);
    const geodet_array *array = &given->array;
    int64_t bytes = 0;
    SPI_TRY(array_measure(array, name, &bytes, error));
    if (!dtype_is_reducible(array->dtype))
        return FAIL_ARGUMENT(error, "%s has dtype %s, expected a real or integer one", name,
                             geodet_dtype_name(array->dtype));
    if (array->ndim != 2)
        return FAIL_ARGUMENT(error, "%s has ndim %" PRId64 ", expected 2", name, array->ndim);
    *tile = (spi_tile){NULL, array->shape[0], array->shape[1], array->shape[1]};
    return GEODET_OK;
}

geodet_status tile_expect_kind(const geodet_tile *given, const char *name, tile_kind kind,
                               spi_error *error) {
    SPI_TRY(array_expect_dtype(&given->array, name, kind.dtype, error));
    if (given->array.device == kind.device)
        return GEODET_OK;
    return FAIL_ARGUMENT(error, "%s is on %s, expected %s: a call's tiles share one device", name,
                         device_name(given->array.device).text, device_name(kind.device).text);
}

geodet_status tile_read(const geodet_tile *given, const char *name, geodet_dtype dtype,
                        const spi_tile *like, const place *home, spi_tile *tile) {
    spi_error *error = home->call.error;
    const shape expected = {2, {like->rows, like->columns}};
    int64_t bytes = 0;
    SPI_TRY(tile_measure(given, name, tile, error));
    SPI_TRY(tile_expect_kind(given, name, (tile_kind){dtype, home->call.device}, error));
    SPI_TRY(array_expect_shape(&given->array, name, &expected, error));
    SPI_TRY(array_check(&given->array, name, &bytes, error));
    if (given->row_stride < tile->columns)
        return FAIL_ARGUMENT(error, "%s has row_stride %" PRId64 ", expected at least %" PRId64,
                             name, given->row_stride, tile->columns);
    if (bytes == 0)
        return GEODET_OK;
    tile->data = given->array.data;
    if (tile->rows > 1)
        tile->row_stride = given->row_stride;
    if (__builtin_mul_overflow(tile->rows * geodet_dtype_bytes(dtype), tile->row_stride, &bytes))
        return FAIL_ARGUMENT(error, "%s has row_stride %" PRId64 ", whose rows overflow 64 bits",
                             name, given->row_stride);
    return place_check_pointer(home, tile->data, name);
}

bool tiles_are_same(const spi_tile *a, const spi_tile *b) {
    return a->data == b->data && a->rows == b->rows && a->columns == b->columns &&
           a->row_stride == b->row_stride;
}

/* Whether `width` bytes, `offset` past the start of a tile of bytes, touch one of its rows. */
static bool meets_a_row(const spi_tile *tile, int64_t offset, int64_t width) {
    const int64_t first_not_before =
        offset < tile->columns ? 0 : (offset - tile->columns) / tile->row_stride + 1;
    return first_not_before < tile->rows && first_not_before * tile->row_stride - offset < width;
}

static bool byte_tiles_overlap(spi_tile a, spi_tile b) {
    if (b.row_stride == 0 || !bytes_overlap(a.data, tile_span(&a), b.data, tile_span(&b)))
        return false;
    const int64_t offset = (int64_t)((uintptr_t)a.data - (uintptr_t)b.data);
    if (a.row_stride == b.row_stride) {
        /* Every row of a lies as its last does, against rows of b that go on that much further. */
        b.rows += a.rows - 1;
        return meets_a_row(&b, offset + (a.rows - 1) * a.row_stride, a.columns);
    }
    for (int64_t row = 0; row < a.rows; row++)
        if (meets_a_row(&b, offset + row * a.row_stride, a.columns))
            return true;
    return false;
}

static spi_tile in_bytes(const spi_tile *tile, int64_t size) {
    return (spi_tile){tile->data, tile->rows, tile->columns * size, tile->row_stride * size};
}

bool tiles_overlap(const spi_tile *a, const spi_tile *b, int64_t size) {
    return byte_tiles_overlap(in_bytes(a, size), in_bytes(b, size));
}

bool tile_overlaps_bytes(const spi_tile *tile, int64_t size, void *data, int64_t bytes) {
    return byte_tiles_overlap((spi_tile){data, 1, bytes, bytes}, in_bytes(tile, size));
}

/* A stretch is at most three rectangles: the end of a row, whole rows, and the start of a row. */
geodet_status tile_move(geodet_status (*entry)(const spi_tile_move *, const spi_call *),
                        spi_tile_move job, const spi_tile *tile, stretch part, direction way,
                        void *flat, geodet_dtype flat_dtype, const spi_call *call) {
    for (int64_t done = 0; done < part.count;) {
        const int64_t left = part.count - done;
        const int64_t row = (part.first + done) / tile->columns;
        const int64_t column = (part.first + done) % tile->columns;
        const spi_tile window = {(char *)tile->data + (row * tile->row_stride + column) *
                                                          geodet_dtype_bytes(job.dtype),
                                 column == 0 ? most(left / tile->columns, 1) : 1,
                                 least(left, tile->columns - column), tile->row_stride};
        const spi_tile packed =
            tile_packed(&window, (char *)flat + done * geodet_dtype_bytes(flat_dtype));
        job.from = way == TO_FLAT ? window : packed;
        job.to = way == TO_FLAT ? packed : window;
        SPI_TRY(entry(&job, call));
        done += tile_elements(&window);
    }
    return GEODET_OK;
}
