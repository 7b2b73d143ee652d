/* The kernels for tiles. Each `load` brings a file's kernels onto the current device. */
#ifndef GEODET_CUDA_RANKS_KERNELS_H
#define GEODET_CUDA_RANKS_KERNELS_H

#include "spi_ranks.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

cudaError_t tiles_combine(const spi_tile_combination *job, cudaStream_t stream);
cudaError_t tiles_load_combine(void);

cudaError_t tiles_copy(const spi_tile_move *job, cudaStream_t stream);
cudaError_t tiles_encode(const spi_tile_move *job, cudaStream_t stream);
cudaError_t tiles_decode(const spi_tile_move *job, cudaStream_t stream);
cudaError_t tiles_load_moves(void);

#ifdef __cplusplus
}
#endif
#endif
