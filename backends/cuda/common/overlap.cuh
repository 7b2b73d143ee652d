// Lets independent kernels of one stream run side by side, which hides the start of each and the
// tail of the last. It is CUDA's programmatic dependent launch, from compute capability 9.0.
#pragma once

#include "launch.cuh"

// Each of those kernels starts with this,
DEVICE_INLINE void let_next_start() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// and ends with this, since what follows them waits only for the last.
DEVICE_INLINE void wait_for_previous() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

// Graphs can hold such a launch only from CUDA 12.3. Code compiled for an older GPU lacks the two
// instructions, whatever it runs on.
template <typename Job>
cudaError_t can_overlap([[maybe_unused]] void (*kernel)(Job), bool *can) {
    *can = false;
#if defined(__CUDACC__) && CUDART_VERSION >= 12030
    cudaFuncAttributes attributes = {};
    int driver = 0;
    RETURN_IF_FAILED(cudaFuncGetAttributes(&attributes, kernel));
    RETURN_IF_FAILED(cudaDriverGetVersion(&driver));
    *can = attributes.ptxVersion >= 90 && driver >= 12030;
#endif
    return cudaSuccess;
}
