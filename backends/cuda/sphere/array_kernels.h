/* The operations of the sphere family that need no plan. */
#ifndef GEODET_CUDA_ARRAY_KERNELS_H
#define GEODET_CUDA_ARRAY_KERNELS_H

#include "spi_sphere.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

cudaError_t sphere_combine(const spi_combination *job, cudaStream_t stream);
cudaError_t sphere_filter(const spi_filter *job, cudaStream_t stream);
cudaError_t sphere_random(const spi_random *job, cudaStream_t stream);
cudaError_t sphere_spectrum(const spi_spectrum *job, cudaStream_t stream);

#ifdef __cplusplus
}
#endif
#endif
