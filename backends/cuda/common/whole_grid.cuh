// Kernels whose blocks all run at once, so that they can wait for one another. The stand-in runs
// blocks one after another, and so has one.
#pragma once

#include "launch.cuh"

#ifdef __CUDACC__
#include <cooperative_groups.h>
#endif

// One on each multiprocessor always fits.
inline int most_blocks_at_once([[maybe_unused]] int multiprocessors) {
#ifdef __CUDACC__
    return multiprocessors;
#else
    return 1;
#endif
}

template <typename Job>
cudaError_t launch_at_once(void (*kernel)(Job), int blocks, int threads, cudaStream_t stream,
                           Job job) {
#ifdef __CUDACC__
    void *arguments[] = {&job};
    return cudaLaunchCooperativeKernel(kernel, blocks, threads, arguments, 0, stream);
#else
    return launch(kernel, blocks, threads, stream, job);
#endif
}

// Afterwards each thread sees what every other wrote before.
DEVICE_INLINE void wait_for_grid() {
#ifdef __CUDACC__
    cooperative_groups::this_grid().sync();
#else
    __syncthreads();
#endif
}
