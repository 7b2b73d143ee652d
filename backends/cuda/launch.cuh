// Every kernel takes one struct, and is launched through here.
#ifndef GEODET_CUDA_LAUNCH_CUH
#define GEODET_CUDA_LAUNCH_CUH

#include "sizes.h"

#include <climits>
#include <cuda_runtime.h>

#define DEVICE_INLINE __device__ __forceinline__

constexpr int WARP = 32;
constexpr unsigned ALL_LANES = 0xffffffffU;

template <typename Job>
cudaError_t launch(void (*kernel)(Job), int64_t blocks, dim3 threads, cudaStream_t stream, Job job,
                   int64_t shared_bytes = 0) {
    if (blocks > INT_MAX)
        return cudaErrorInvalidConfiguration;
    cudaLaunchConfig_t config = {};
    config.gridDim = dim3(unsigned(blocks));
    config.blockDim = threads;
    config.dynamicSmemBytes = size_t(shared_bytes);
    config.stream = stream;
    return cudaLaunchKernelEx(&config, kernel, job);
}

// Splits a block's number into indices, fastest first.
class BlockIndex {
  public:
    DEVICE_INLINE BlockIndex() : rest_(blockIdx.x) {}
    DEVICE_INLINE int take(int extent) {
        const unsigned index = rest_ % unsigned(extent);
        rest_ /= unsigned(extent);
        return int(index);
    }
    DEVICE_INLINE int rest() const { return int(rest_); }

  private:
    unsigned rest_;
};

#endif
