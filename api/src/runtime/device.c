/* The public functions for devices, memory and streams. */
#include "array.h"
#include "context.h"
#include "place.h"
#include "sized.h"

void geodet_device_info_init(geodet_device_info *info, size_t size) {
    static const geodet_device_info blank = {0};
    sized_init(info, size, &blank, sizeof blank);
}

static geodet_status describe(int32_t device, geodet_device_info *info, spi_error *error) {
    SPI_TRY(sized_check(info, "info", error));
    place at;
    SPI_TRY(place_open(device, NULL, &at, error));
    geodet_device_info ours = {.size = sizeof ours};
    SPI_TRY(at.table->describe(device, &ours, error));
    sized_write(info, &ours, sizeof ours);
    return GEODET_OK;
}

geodet_status geodet_device_describe(int32_t device, geodet_device_info *info) {
    RETURN_PUBLISHED(describe, device, info);
}

static geodet_status allocate(geodet_array *array, spi_error *error) {
    REQUIRE(array);
    array->data = NULL;
    int64_t bytes = 0;
    SPI_TRY(array_measure(array, "array", &bytes, error));
    place at;
    SPI_TRY(place_open(array->device, NULL, &at, error));
    return place_allocate(&at, bytes, "array", &array->data);
}

geodet_status geodet_array_allocate(geodet_array *array) {
    RETURN_PUBLISHED(allocate, array);
}

void geodet_array_free(geodet_array *array) {
    spi_error ignored;
    place at;
    if (!array || !array->data || place_open(array->device, NULL, &at, &ignored) != GEODET_OK)
        return;
    place_release(&at, array->data);
    array->data = NULL;
}

static geodet_status copy(const geodet_array *source, const geodet_array *destination, void *stream,
                          spi_error *error) {
    int64_t bytes = 0;
    SPI_TRY(array_check(source, "source", &bytes, error));
    SPI_TRY(array_check(destination, "destination", &bytes, error));
    SPI_TRY(array_expect_dtype(destination, "destination", source->dtype, error));
    const shape whole = array_leading(source, 0);
    SPI_TRY(array_expect_shape(destination, "destination", &whole, error));
    if (bytes_overlap(source->data, bytes, destination->data, bytes))
        return FAIL_ARGUMENT(error, "destination overlaps source");
    const bool from_host = source->device == GEODET_HOST;
    place from;
    place to;
    SPI_TRY(place_open(source->device, stream, &from, error));
    SPI_TRY(place_open(destination->device, from_host ? stream : NULL, &to, error));
    if (bytes == 0)
        return GEODET_OK;
    SPI_TRY(place_refuse_capture(from_host ? &to : &from, "a copy"));
    SPI_TRY(place_check_pointer(&from, source->data, "source"));
    SPI_TRY(place_check_pointer(&to, destination->data, "destination"));
    return place_copy(&to, destination->data, &from, source->data, bytes);
}

geodet_status geodet_array_copy(const geodet_array *source, const geodet_array *destination,
                                void *stream) {
    RETURN_PUBLISHED(copy, source, destination, stream);
}

static geodet_status create_stream(int32_t device, void **stream, spi_error *error) {
    REQUIRE(stream);
    *stream = NULL;
    place at;
    SPI_TRY(place_open(device, NULL, &at, error));
    return at.table->stream_create(stream, &at.call);
}

geodet_status geodet_stream_create(int32_t device, void **stream) {
    RETURN_PUBLISHED(create_stream, device, stream);
}

static geodet_status synchronize(int32_t device, void *stream, spi_error *error) {
    place at;
    SPI_TRY(place_open(device, stream, &at, error));
    SPI_TRY(place_refuse_capture(&at, "waiting for a stream"));
    return at.table->synchronize(&at.call);
}

geodet_status geodet_stream_synchronize(int32_t device, void *stream) {
    RETURN_PUBLISHED(synchronize, device, stream);
}

static geodet_status collect_faults(geodet_context *context, int32_t device, void *stream,
                                    spi_error *error) {
    REQUIRE(context);
    SPI_TRY(synchronize(device, stream, error));
    return fault_log_report(context_faults(context), error);
}

geodet_status geodet_context_synchronize(geodet_context *context, int32_t device, void *stream) {
    RETURN_PUBLISHED(collect_faults, context, device, stream);
}

void geodet_stream_destroy(int32_t device, void *stream) {
    spi_error ignored;
    place at;
    if (stream && place_open(device, stream, &at, &ignored) == GEODET_OK)
        at.table->stream_destroy(&at.call);
}
