// Every kernel takes one struct, and is launched through here.
#pragma once

#include "runtime/runtime.h"
#include "runtime/sizes.h"

#include <climits>
#include <cuda_runtime.h>

#define DEVICE_INLINE __device__ __forceinline__

constexpr int WARP = 32;
constexpr unsigned ALL_LANES = 0xffffffffU;

// For `overlaps`, see overlap.cuh.
template <typename Job>
cudaError_t launch(void (*kernel)(Job), int64_t blocks, dim3 threads, cudaStream_t stream, Job job,
                   int64_t shared_bytes = 0, [[maybe_unused]] bool overlaps = false) {
    if (blocks > INT_MAX)
        return cudaErrorInvalidConfiguration;
    cudaLaunchConfig_t config = {};
    config.gridDim = dim3(unsigned(blocks));
    config.blockDim = threads;
    config.dynamicSmemBytes = size_t(shared_bytes);
    config.stream = stream;
#ifdef __CUDACC__
    cudaLaunchAttribute early_start = {};
    early_start.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early_start.val.programmaticStreamSerializationAllowed = 1;
    config.attrs = &early_start;
    config.numAttrs = overlaps ? 1 : 0;
#endif
    return cudaLaunchKernelEx(&config, kernel, job);
}

// CUB reads the runtime's last error, which an earlier failure may have left.
inline void clear_last_error() {
    (void)cudaGetLastError();
}

inline cudaStream_t stream_of(const spi_call *call) {
    return static_cast<cudaStream_t>(call->stream);
}

// The body of a slot: runs `queue` on the call's device, with its stream. `action` names a failure.
template <typename Queue>
geodet_status on_device(const spi_call *call, const char *action, Queue queue) {
    CUDA_RETURN_ON_DEVICE(call, action, queue(stream_of(call)));
}

constexpr int ITEM_THREADS = 256;

// At least one thread for each item, of which there may be none.
template <typename Job>
cudaError_t launch_items(void (*kernel)(Job), int64_t items, cudaStream_t stream, Job job) {
    return items == 0 ? cudaSuccess
                      : launch(kernel, divide_up(items, ITEM_THREADS), ITEM_THREADS, stream, job);
}

DEVICE_INLINE int64_t item_number() {
    return int64_t(blockIdx.x) * ITEM_THREADS + threadIdx.x;
}

constexpr int CACHE_LINE = 128;

// Starts to bring a line into the first cache, with no register to wait for.
DEVICE_INLINE void prefetch([[maybe_unused]] const void *address) {
#ifdef __CUDA_ARCH__
    asm volatile("prefetch.global.L1 [%0];" : : "l"(address));
#endif
}

// A thread's warp within its block. The shuffle shows the compiler that all lanes agree, so that
// it adds no code for divergence to what depends on it.
DEVICE_INLINE int uniform_warp() {
    const int warp = int(threadIdx.x) / WARP;
    return int(__shfl_sync(ALL_LANES, warp, 0));
}

// Splits a block's number into indices, fastest first.
class BlockIndex {
  public:
    DEVICE_INLINE explicit BlockIndex(unsigned number = blockIdx.x) : rest_(number) {}
    DEVICE_INLINE int take(int extent) {
        const unsigned index = rest_ % unsigned(extent);
        rest_ /= unsigned(extent);
        return int(index);
    }
    DEVICE_INLINE int rest() const { return int(rest_); }

  private:
    unsigned rest_;
};
