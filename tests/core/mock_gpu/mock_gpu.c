/* Two "GPUs" made of host memory and the reference, for one thread. They abort on what a real one
 * could get silently wrong: memory or a stream of another device, or a wait during a capture. */
#include "mock_stream.h"
#include "wrapping.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_BLOCKS = 64, MEMORY_BYTES = 16 << 20 };

static const spi_sphere_table *reference;

static struct {
    char *data;
    int64_t bytes;
    int32_t device;
} blocks[MOST_BLOCKS];

static void insist(bool condition, const char *rule) {
    if (condition)
        return;
    (void)fprintf(stderr, "mock GPU: %s\n", rule);
    abort();
}

__attribute__((destructor)) static void insist_on_no_leak(void) {
    for (int i = 0; i < MOST_BLOCKS; i++)
        insist(!blocks[i].data, "all memory is released");
}

static int32_t device_of(const void *data) {
    for (int i = 0; i < MOST_BLOCKS; i++)
        if ((uintptr_t)data - (uintptr_t)blocks[i].data < (uintptr_t)blocks[i].bytes)
            return blocks[i].device;
    return GEODET_HOST;
}

static mock_stream *stream_of(const spi_call *call) {
    static mock_stream defaults[MOCK_DEVICES] = {{.device = 0}, {.device = 1}};
    insist(call->device >= 0 && call->device < MOCK_DEVICES, "the device exists");
    mock_stream *stream = call->stream ? call->stream : &defaults[call->device];
    insist(stream->device == call->device, "a stream stays on its device");
    return stream;
}

static geodet_status synchronize(const spi_call *call) {
    insist(!stream_of(call)->capturing, "nothing waits during a capture");
    stream_of(call)->waits++;
    return GEODET_OK;
}

static geodet_status count(int32_t *devices, spi_error *error) {
    (void)error;
    *devices = MOCK_DEVICES;
    return GEODET_OK;
}

static geodet_status describe(int32_t device, geodet_device_info *info, spi_error *error) {
    (void)error;
    (void)snprintf(info->name, sizeof info->name, "mock %d", device);
    info->memory_bytes = MEMORY_BYTES;
    return GEODET_OK;
}

static int32_t current(void) {
    return MOCK_CURRENT_DEVICE;
}

static geodet_status check_pointer(const void *data, const spi_call *call) {
    if (device_of(data) == call->device)
        return GEODET_OK;
    return SPI_FAIL(call->error, GEODET_ERROR_ARGUMENT, "it is on device %d", device_of(data));
}

static geodet_status allocate(int64_t bytes, void **data, const spi_call *call) {
    insist(bytes > 0, "sizes are above 0");
    stream_of(call)->allocations++;
    int vacant = 0;
    int64_t total = bytes;
    for (int i = 0; i < MOST_BLOCKS; i++) {
        total += blocks[i].device == call->device ? blocks[i].bytes : 0;
        vacant = blocks[i].data ? vacant : i;
    }
    if (total > MEMORY_BYTES || blocks[vacant].data ||
        posix_memalign(data, SPI_WORKSPACE_ALIGNMENT, (size_t)bytes) != 0)
        return SPI_FAIL(call->error, GEODET_ERROR_MEMORY, "the mock is full");
    blocks[vacant].data = *data;
    blocks[vacant].bytes = bytes;
    blocks[vacant].device = call->device;
    return GEODET_OK;
}

static void release(void *data, const spi_call *call) {
    insist(device_of(data) == stream_of(call)->device, "memory is released on its device");
    for (int i = 0; i < MOST_BLOCKS; i++)
        if (blocks[i].data == data)
            memset(&blocks[i], 0, sizeof blocks[i]);
    free(data);
}

static geodet_status copy(void *destination, const void *source, int64_t bytes,
                          const spi_call *call) {
    insist(bytes > 0, "sizes are above 0");
    insist(device_of(source) == call->device || device_of(destination) == call->device,
           "a copy runs at one of its ends");
    memcpy(destination, source, (size_t)bytes);
    return synchronize(call);
}

static geodet_status stream_create(void **stream, const spi_call *call) {
    mock_stream *made = malloc(sizeof *made);
    insist(made, "there is memory for a stream");
    *made = (mock_stream){.device = call->device};
    *stream = made;
    return GEODET_OK;
}

static void stream_destroy(const spi_call *call) {
    free(call->stream);
}

static geodet_status is_capturing(bool *capturing, const spi_call *call) {
    *capturing = stream_of(call)->capturing;
    return GEODET_OK;
}

static void insist_on_device(const void *data, const spi_call *call) {
    insist(!data || device_of(data) == stream_of(call)->device, "operands are on the device");
}

static void note_transform(const spi_transform *job, const spi_call *call) {
    insist_on_device(job->input, call);
    insist_on_device(job->output, call);
    insist_on_device(call->workspace, call);
    insist((uintptr_t)call->workspace % SPI_WORKSPACE_ALIGNMENT == 0, "workspace is aligned");
    stream_of(call)->transforms++;
    stream_of(call)->last_output = job->output;
}

static geodet_status synthesis(const void *plan, const spi_transform *job, const spi_call *call) {
    note_transform(job, call);
    return reference->synthesis(plan, job, call);
}

static geodet_status adjoint(const void *plan, const spi_transform *job, const spi_call *call) {
    note_transform(job, call);
    return reference->adjoint(plan, job, call);
}

static geodet_status combine(const spi_combination *job, const spi_call *call) {
    insist(job->x_precision == job->precision, "only a back end that widens mixes precisions");
    insist_on_device(job->x, call);
    insist_on_device(job->keep, call);
    insist_on_device(job->y, call);
    insist_on_device(job->output, call);
    return reference->combine(job, call);
}

static geodet_status spectrum(const spi_spectrum *job, const spi_call *call) {
    insist_on_device(job->a, call);
    insist_on_device(job->b, call);
    insist_on_device(job->output, call);
    return reference->spectrum(job, call);
}

static geodet_status copy_rows(const spi_rows *rows, const spi_call *call) {
    for (int64_t row = 0; row < rows->count; row++)
        SPI_TRY(copy((char *)rows->destination + row * rows->destination_pitch,
                     (const char *)rows->source + row * rows->source_pitch, rows->width, call));
    return GEODET_OK;
}

static geodet_status is_idle(bool *idle, const spi_call *call) {
    *idle = !stream_of(call)->capturing;
    return GEODET_OK;
}

const spi_backend *geodet_backend_entry(void) {
    static const spi_device_table device = {.count = count,
                                            .describe = describe,
                                            .current = current,
                                            .check_pointer = check_pointer,
                                            .allocate = allocate,
                                            .release = release,
                                            .allocate_queued = allocate,
                                            .release_queued = release,
                                            .allocate_pinned = allocate,
                                            .release_pinned = release,
                                            .copy = copy,
                                            .copy_rows = copy_rows,
                                            .copy_queued = copy,
                                            .is_idle = is_idle,
                                            .stream_create = stream_create,
                                            .stream_destroy = stream_destroy,
                                            .synchronize = synchronize,
                                            .is_capturing = is_capturing};
    static spi_sphere_table sphere;
    static const spi_backend backend = {
        .version = SPI_VERSION, .description = "mock GPUs", .device = &device, .sphere = &sphere};
    reference = load_reference();
    if (!reference)
        return NULL;
    sphere = *reference;
    sphere.widens = false;
    sphere.synthesis = synthesis;
    sphere.adjoint = adjoint;
    sphere.combine = combine;
    sphere.spectrum = spectrum;
    return &backend;
}
