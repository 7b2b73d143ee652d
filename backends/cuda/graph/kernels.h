#ifndef GEODET_CUDA_GRAPH_KERNELS_H
#define GEODET_CUDA_GRAPH_KERNELS_H

#include "spi_pairs.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

cudaError_t graph_count(const spi_graph *job, const spi_call *call);
cudaError_t graph_list(const spi_graph *job, const spi_call *call);

#ifdef __cplusplus
}
#endif
#endif
