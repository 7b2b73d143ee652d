/* Memory in stream order, from the device's pool. Some virtual GPUs have none: there it is plain
 * memory, whose release waits for the device, so a graph cannot hold it. */
#pragma once

#include "runtime.h"

static inline cudaError_t pool_allocate(void **data, size_t bytes, cudaStream_t stream) {
    const cudaError_t result = cudaMallocAsync(data, bytes, stream);
    if (result != cudaErrorNotSupported)
        return result;
    enum cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    RETURN_IF_FAILED(cudaStreamIsCapturing(stream, &status));
    return status == cudaStreamCaptureStatusNone ? cudaMalloc(data, bytes)
                                                 : cudaErrorStreamCaptureUnsupported;
}

static inline void pool_release(void *data, cudaStream_t stream) {
    if (cudaFreeAsync(data, stream) == cudaErrorNotSupported)
        (void)cudaFree(data);
}
