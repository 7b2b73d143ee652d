#include "device.h"

#include "hardware.h"
#include "pageable.h"
#include "pool.h"
#include "runtime.h"

#include <inttypes.h>

static geodet_status describe(int32_t device, geodet_device_info *info, spi_error *error) {
    struct cudaDeviceProp properties;
    SPI_TRY(cuda_status(cudaGetDeviceProperties(&properties, device), "reading the GPU", error));
    snprintf(info->name, sizeof info->name, "%s", properties.name);
    info->memory_bytes = (int64_t)properties.totalGlobalMem;
    info->compute_major = properties.major;
    info->compute_minor = properties.minor;
    info->multicast = cuda_has_multicast(device);
    return cuda_read_rates(device, info, error);
}

static cudaError_t read_capture(bool *capturing, cudaStream_t stream) {
    enum cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    const cudaError_t result = cudaStreamIsCapturing(stream, &status);
    /* The legacy stream joins the capture of any stream that waits for it. */
    const bool implicit = result == cudaErrorStreamCaptureImplicit;
    *capturing = implicit || status != cudaStreamCaptureStatusNone;
    return implicit ? cudaSuccess : result;
}

static geodet_status is_capturing(bool *capturing, const spi_call *call) {
    CUDA_RETURN_ON_DEVICE(call, "reading the stream", read_capture(capturing, call->stream));
}

/* A kernel that met such a pointer would leave the whole CUDA context unusable. */
static geodet_status check_pointer(const void *data, const spi_call *call) {
    const int32_t device = cuda_pointer_device(data);
    if (device == call->device || device == CUDA_ANYWHERE)
        return GEODET_OK;
    if (device != GEODET_HOST)
        return SPI_FAIL(call->error, GEODET_ERROR_ARGUMENT, "its memory is on cuda:%d", device);
    /* Memory that a graph allocates does not exist until the graph runs. */
    bool capturing = false;
    SPI_TRY(is_capturing(&capturing, call));
    if (capturing)
        return GEODET_OK;
    return SPI_FAIL(call->error, GEODET_ERROR_ARGUMENT, "its memory is on the host, or freed");
}

static geodet_status allocate_memory(int64_t bytes, void **data, bool queued,
                                     const spi_call *call) {
    cuda_scope scope;
    SPI_TRY(cuda_enter(call->device, &scope, call->error));
    const cudaError_t result =
        queued ? pool_allocate(data, (size_t)bytes, call->stream) : cudaMalloc(data, (size_t)bytes);
    size_t available = 0;
    size_t total = 0;
    if (result == cudaErrorMemoryAllocation)
        (void)cudaMemGetInfo(&available, &total);
    cuda_leave(&scope);
    if (result == cudaErrorMemoryAllocation)
        return SPI_FAIL(call->error, GEODET_ERROR_MEMORY,
                        "%" PRId64 " bytes do not fit on cuda:%d, which has %zu free of %zu", bytes,
                        call->device, available, total);
    return cuda_status(result, "allocating", call->error);
}

static geodet_status allocate(int64_t bytes, void **data, const spi_call *call) {
    return allocate_memory(bytes, data, false, call);
}

static geodet_status allocate_queued(int64_t bytes, void **data, const spi_call *call) {
    return allocate_memory(bytes, data, true, call);
}

/* Clean-up has nobody to report to, and must not replace the message of the failure it follows. */
static bool enter_quietly(const spi_call *call, cuda_scope *scope) {
    spi_error ignored;
    return cuda_enter(call->device, scope, &ignored) == GEODET_OK;
}

static void release(void *data, const spi_call *call) {
    cuda_scope scope;
    if (!enter_quietly(call, &scope))
        return;
    (void)cudaFree(data);
    cuda_leave(&scope);
}

static void release_queued(void *data, const spi_call *call) {
    cuda_scope scope;
    if (!enter_quietly(call, &scope))
        return;
    pool_release(data, call->stream);
    cuda_leave(&scope);
}

static geodet_status allocate_pinned(int64_t bytes, void **data, const spi_call *call) {
    CUDA_RETURN_ON_DEVICE(
        call, "allocating pinned memory",
        cudaHostAlloc(data, (size_t)bytes, cudaHostAllocPortable | cudaHostAllocMapped));
}

static void release_pinned(void *data, const spi_call *call) {
    cuda_scope scope;
    if (!enter_quietly(call, &scope))
        return;
    /* This waits for the device. cudaDeviceSynchronize would also end any stream's capture. */
    (void)cudaFreeHost(data);
    cuda_leave(&scope);
}

/* Between two GPUs, a plain copy fails on memory that is mapped on only one: that of a pool, or of
 * PyTorch's expandable segments. */
static bool are_peers(int32_t to, int32_t from) {
    return to >= 0 && from >= 0 && to != from;
}

static cudaError_t queue_copy(void *destination, const void *source, size_t bytes,
                              cudaStream_t stream) {
    const int32_t to = cuda_pointer_device(destination);
    const int32_t from = cuda_pointer_device(source);
    return are_peers(to, from)
               ? cudaMemcpyPeerAsync(destination, to, source, from, bytes, stream)
               : cudaMemcpyAsync(destination, source, bytes, cudaMemcpyDefault, stream);
}

static cudaError_t copy_and_wait(void *destination, const void *source, size_t bytes,
                                 cudaStream_t stream) {
    cudaError_t result = cudaSuccess;
    if (pageable_copy(destination, source, bytes, stream, &result))
        return result;
    RETURN_IF_FAILED(queue_copy(destination, source, bytes, stream));
    return cudaStreamSynchronize(stream);
}

static geodet_status copy(void *destination, const void *source, int64_t bytes,
                          const spi_call *call) {
    CUDA_RETURN_ON_DEVICE(call, "copying",
                          copy_and_wait(destination, source, (size_t)bytes, call->stream));
}

static cudaError_t queue_rows(const spi_rows *rows, cudaStream_t stream) {
    const size_t width = (size_t)rows->width;
    const size_t count = (size_t)rows->count;
    const struct cudaMemcpy3DPeerParms parameters = {
        .dstPtr = {rows->destination, (size_t)rows->destination_pitch, width, count},
        .dstDevice = cuda_pointer_device(rows->destination),
        .srcPtr = {(void *)rows->source, (size_t)rows->source_pitch, width, count},
        .srcDevice = cuda_pointer_device(rows->source),
        .extent = {width, count, 1}};
    if (are_peers(parameters.dstDevice, parameters.srcDevice))
        return cudaMemcpy3DPeerAsync(&parameters, stream);
    return cudaMemcpy2DAsync(parameters.dstPtr.ptr, parameters.dstPtr.pitch, parameters.srcPtr.ptr,
                             parameters.srcPtr.pitch, width, count, cudaMemcpyDefault, stream);
}

static cudaError_t copy_rows_and_wait(const spi_rows *rows, cudaStream_t stream) {
    /* CUDA refuses a larger pitch, and few such rows fit in memory. */
    const bool at_once = rows->destination_pitch <= INT32_MAX && rows->source_pitch <= INT32_MAX;
    cudaError_t result = at_once ? queue_rows(rows, stream) : cudaSuccess;
    for (int64_t row = 0; !at_once && row < rows->count && result == cudaSuccess; row++)
        result = queue_copy((char *)rows->destination + row * rows->destination_pitch,
                            (const char *)rows->source + row * rows->source_pitch,
                            (size_t)rows->width, stream);
    return result == cudaSuccess ? cudaStreamSynchronize(stream) : result;
}

static geodet_status copy_rows(const spi_rows *rows, const spi_call *call) {
    CUDA_RETURN_ON_DEVICE(call, "copying rows", copy_rows_and_wait(rows, call->stream));
}

static geodet_status copy_queued(void *destination, const void *source, int64_t bytes,
                                 const spi_call *call) {
    CUDA_RETURN_ON_DEVICE(
        call, "copying",
        cudaMemcpyAsync(destination, source, (size_t)bytes, cudaMemcpyDefault, call->stream));
}

static geodet_status stream_create(void **stream, const spi_call *call) {
    CUDA_RETURN_ON_DEVICE(call, "making a stream",
                          cudaStreamCreateWithFlags((cudaStream_t *)stream, cudaStreamNonBlocking));
}

static void stream_destroy(const spi_call *call) {
    cuda_scope scope;
    if (!enter_quietly(call, &scope))
        return;
    (void)cudaStreamDestroy(call->stream);
    cuda_leave(&scope);
}

static geodet_status synchronize(const spi_call *call) {
    CUDA_RETURN_ON_DEVICE(call, "waiting for the stream", cudaStreamSynchronize(call->stream));
}

static cudaError_t query_stream(bool *idle, cudaStream_t stream) {
    const cudaError_t result = cudaStreamQuery(stream);
    *idle = result == cudaSuccess;
    return result == cudaErrorNotReady ? cudaSuccess : result;
}

static geodet_status is_idle(bool *idle, const spi_call *call) {
    CUDA_RETURN_ON_DEVICE(call, "polling the stream", query_stream(idle, call->stream));
}

const spi_device_table cuda_device_table = {
    .count = cuda_count_devices,
    .describe = describe,
    .current = cuda_current_device,
    .check_pointer = check_pointer,
    .allocate = allocate,
    .release = release,
    .allocate_queued = allocate_queued,
    .release_queued = release_queued,
    .allocate_pinned = allocate_pinned,
    .release_pinned = release_pinned,
    .copy = copy,
    .copy_rows = copy_rows,
    .copy_queued = copy_queued,
    .stream_create = stream_create,
    .stream_destroy = stream_destroy,
    .synchronize = synchronize,
    .is_idle = is_idle,
    .is_capturing = is_capturing,
};
