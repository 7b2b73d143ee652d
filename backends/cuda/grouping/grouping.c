#include "grouping.h"

#include "../runtime.h"
#include "kernels.h"

static geodet_status group(const spi_gathering *job, const spi_call *call) {
    CUDA_RETURN_ON_DEVICE(call, "grouping", grouping_group(job, call));
}

static geodet_status subtract(const spi_gathering *job, const spi_call *call) {
    CUDA_RETURN_ON_DEVICE(call, "subtracting", grouping_subtract(job, call));
}

static geodet_status aggregate(const spi_aggregation *job, const spi_call *call) {
    CUDA_RETURN_ON_DEVICE(call, "aggregating", grouping_aggregate(job, call));
}

static geodet_status value_gradient(const spi_aggregation *job, const spi_call *call) {
    CUDA_RETURN_ON_DEVICE(call, "launching the values' gradient",
                          grouping_value_gradient(job, call));
}

static geodet_status weight_gradient(const spi_aggregation *job, const spi_call *call) {
    CUDA_RETURN_ON_DEVICE(call, "launching the weights' gradient",
                          grouping_weight_gradient(job, call));
}

static geodet_status interpolation_weights(const spi_weighting *job, const spi_call *call) {
    CUDA_RETURN_ON_DEVICE(call, "weighting distances", grouping_interpolation_weights(job, call));
}

const spi_grouping_table cuda_grouping_table = {
    group, subtract, aggregate, value_gradient, weight_gradient, interpolation_weights};
