#include "number_lists.h"

#include "call.h"
#include "place.h"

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

/* Room for `count` numbers of 8 bytes, which starts with the bytes of `array` if there is one. */
static geodet_status fetch(number_lists *lists, const geodet_array *array, const char *name,
                           int64_t count, void **memory, spi_error *error) {
    if (array)
        SPI_TRY(array_expect_shape(array, name, &(shape){1, {count}}, error));
    const place host = place_host(error);
    SPI_TRY(place_allocate(&host, (count + 1) * 8, name, memory));
    lists->lists[lists->count++] = *memory;
    if (!array || count == 0)
        return GEODET_OK;
    place source;
    SPI_TRY(place_open(array->device, lists->stream, &source, error));
    SPI_TRY(place_check_pointer(&source, array->data, name));
    SPI_TRY(place_refuse_capture(&source, "reading offsets from a GPU"));
    return place_copy(&host, *memory, &source, array->data,
                      count * geodet_dtype_bytes(array->dtype));
}

geodet_status number_lists_add(number_lists *lists, const geodet_array *array, const char *name,
                               int64_t count, int64_t **list, spi_error *error) {
    int64_t bytes = 0;
    if (array) {
        SPI_TRY(array_check(array, name, &bytes, error));
        SPI_TRY(index_expect_dtype(array, name, error));
    }
    void *memory = NULL;
    SPI_TRY(fetch(lists, array, name, count, &memory, error));
    *list = memory;
    if (bytes == 0)
        return GEODET_OK;
    /* Widened from the end, in place. */
    for (int64_t i = count - 1; i >= 0 && array->dtype == GEODET_INT32; i--) {
        int32_t narrow = 0;
        memcpy(&narrow, (char *)memory + 4 * i, sizeof narrow);
        (*list)[i] = narrow;
    }
    return GEODET_OK;
}

geodet_status number_lists_add_reals(number_lists *lists, const geodet_array *array,
                                     const char *name, int64_t count, double **list,
                                     spi_error *error) {
    int64_t bytes = 0;
    SPI_TRY(array_check(array, name, &bytes, error));
    SPI_TRY(dtype_expect_precision(array->dtype, name, error));
    void *memory = NULL;
    SPI_TRY(fetch(lists, array, name, count, &memory, error));
    *list = memory;
    for (int64_t i = count - 1; i >= 0 && array->dtype == GEODET_FLOAT32; i--) {
        float narrow = 0;
        memcpy(&narrow, (char *)memory + 4 * i, sizeof narrow);
        (*list)[i] = narrow;
    }
    return GEODET_OK;
}

geodet_status offsets_check(const int64_t *offsets, int64_t parts, const char *name, int64_t end,
                            const char *what, const char *units, spi_error *error) {
    if (offsets[0] != 0)
        return FAIL_ARGUMENT(error, "%s starts at %" PRId64 ", expected a leading 0", name,
                             offsets[0]);
    for (int64_t i = 1; i <= parts; i++)
        if (offsets[i] < offsets[i - 1])
            return FAIL_ARGUMENT(error,
                                 "%s falls from %" PRId64 " to %" PRId64 " at entry %" PRId64, name,
                                 offsets[i - 1], offsets[i], i);
    if (offsets[parts] != end)
        return FAIL_ARGUMENT(error, "%s ends at %" PRId64 ", but %s has %" PRId64 " %s", name,
                             offsets[parts], what, end, units);
    return GEODET_OK;
}
