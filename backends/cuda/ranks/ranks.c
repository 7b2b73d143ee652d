#include "ranks.h"

#include "../runtime.h"
#include "kernels.h"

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

static geodet_status prepare(const spi_call *call) {
    CUDA_RETURN_ON_DEVICE(call, "loading the kernels for tiles", load_kernels(call->device));
}

static geodet_status combine(const spi_tile_combination *job, const spi_call *call) {
    CUDA_RETURN_ON_DEVICE(call, "combining tiles", tiles_combine(job, call->stream));
}

static geodet_status copy(const spi_tile_move *job, const spi_call *call) {
    CUDA_RETURN_ON_DEVICE(call, "packing a tile", tiles_copy(job, call->stream));
}

static geodet_status encode(const spi_tile_move *job, const spi_call *call) {
    CUDA_RETURN_ON_DEVICE(call, "encoding a tile", tiles_encode(job, call->stream));
}

static geodet_status decode(const spi_tile_move *job, const spi_call *call) {
    CUDA_RETURN_ON_DEVICE(call, "decoding a tile", tiles_decode(job, call->stream));
}

const spi_ranks_table cuda_ranks_table = {
    .prepare = prepare, .combine = combine, .copy = copy, .encode = encode, .decode = decode};
