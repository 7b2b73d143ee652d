#ifndef GEODET_CUDA_GROUPING_KERNELS_H
#define GEODET_CUDA_GROUPING_KERNELS_H

#include "spi_grouping.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

cudaError_t grouping_group(const spi_gathering *job, const spi_call *call);
cudaError_t grouping_subtract(const spi_gathering *job, const spi_call *call);
cudaError_t grouping_aggregate(const spi_aggregation *job, const spi_call *call);
cudaError_t grouping_value_gradient(const spi_aggregation *job, const spi_call *call);
cudaError_t grouping_weight_gradient(const spi_aggregation *job, const spi_call *call);
cudaError_t grouping_interpolation_weights(const spi_weighting *job, const spi_call *call);

#ifdef __cplusplus
}
#endif
#endif
