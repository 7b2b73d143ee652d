#ifndef GEODET_CUDA_PIXELS_KERNELS_H
#define GEODET_CUDA_PIXELS_KERNELS_H

#include "spi_pixels.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

cudaError_t pixels_reorder(const spi_pixel_move *given, cudaStream_t stream);
cudaError_t pixels_resize(const spi_pixel_move *given, cudaStream_t stream);
cudaError_t pixels_centres(const spi_directions *job, const spi_call *call);
cudaError_t pixels_locate(const spi_directions *job, cudaStream_t stream);
cudaError_t pixels_latlon_centres(const spi_directions *job, cudaStream_t stream);
cudaError_t pixels_latlon_locate(const spi_directions *job, cudaStream_t stream);

#ifdef __cplusplus
}
#endif
#endif
