#include "place.h"

#include "host.h"
#include "plugin.h"

place place_host(spi_error *error) {
    return (place){&host_device, {.device = GEODET_HOST, .error = error}};
}

geodet_status place_open(int32_t device, void *stream, place *opened, spi_error *error) {
    if (device < GEODET_HOST)
        return FAIL_ARGUMENT(error, "device is %d, expected GEODET_HOST or a CUDA ordinal", device);
    if (device == GEODET_HOST) {
        *opened = place_host(error);
        return GEODET_OK;
    }
    const plugin *cuda = NULL;
    SPI_TRY(plugin_find("cuda", &cuda, error));
    SPI_TRY(plugin_expect_device(cuda, device, error));
    *opened = (place){cuda->backend->device, {.device = device, .stream = stream, .error = error}};
    return GEODET_OK;
}

static geodet_status allocate(const place *at, int64_t bytes, const char *purpose, bool queued,
                              void **data) {
    *data = NULL;
    if (bytes == 0)
        return GEODET_OK;
    const geodet_status status =
        (queued ? at->table->allocate_queued : at->table->allocate)(bytes, data, &at->call);
    if (status != GEODET_OK) {
        *data = NULL;
        error_prefix(at->call.error, purpose);
    }
    return status;
}

geodet_status place_allocate(const place *at, int64_t bytes, const char *purpose, void **data) {
    return allocate(at, bytes, purpose, false, data);
}

geodet_status place_allocate_queued(const place *at, int64_t bytes, const char *purpose,
                                    void **data) {
    return allocate(at, bytes, purpose, true, data);
}

geodet_status place_check_pointer(const place *at, const void *data, const char *name) {
    const geodet_status status = at->table->check_pointer(data, &at->call);
    if (status != GEODET_OK)
        error_prefix(at->call.error, name);
    return status;
}

static void release(const place *at, void *data, bool queued) {
    if (!data)
        return;
    /* Memory is also released on the way out of a failure, whose message must survive. */
    spi_error ignored;
    spi_call call = at->call;
    call.error = &ignored;
    (queued ? at->table->release_queued : at->table->release)(data, &call);
}

void place_release(const place *at, void *data) {
    release(at, data, false);
}

void place_release_queued(const place *at, void *data) {
    release(at, data, true);
}

geodet_status place_copy(const place *to, void *destination, const place *from, const void *source,
                         int64_t bytes) {
    const place *mover = from->call.device == GEODET_HOST ? to : from;
    return bytes ? mover->table->copy(destination, source, bytes, &mover->call) : GEODET_OK;
}

geodet_status place_refuse_capture(const place *at, const char *action) {
    bool capturing = false;
    SPI_TRY(at->table->is_capturing(&capturing, &at->call));
    if (capturing)
        return SPI_FAIL(at->call.error, GEODET_ERROR_CAPTURE,
                        "%s synchronises, but the stream is being captured", action);
    return GEODET_OK;
}

device_label device_name(int32_t device) {
    device_label label = {"the host"};
    if (device != GEODET_HOST)
        (void)snprintf(label.text, sizeof label.text, "cuda:%d", device);
    return label;
}
