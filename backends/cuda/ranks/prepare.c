#include "kernels.h"
#include "runtime/runtime.h"

#include <stdatomic.h>

/* CUDA loads a kernel at its first launch, and that can wait for all that runs on the device. */
static cudaError_t load_kernels(int32_t device) {
    static _Atomic uint64_t loaded;
    const uint64_t bit = device < 64 ? (uint64_t)1 << device : 0;
    if (atomic_load(&loaded) & bit)
        return cudaSuccess;
    cudaError_t result = tiles_load_combine();
    if (result == cudaSuccess)
        result = tiles_load_moves();
    if (result == cudaSuccess)
        atomic_fetch_or(&loaded, bit);
    return result;
}

geodet_status ranks_prepare(const spi_call *call) {
    CUDA_RETURN_ON_DEVICE(call, "loading the kernels for tiles", load_kernels(call->device));
}
