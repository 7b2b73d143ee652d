#include "grouping.h"

#include "kernels.h"

static const grouping_kernels *const kernels[] = {[GEODET_FLOAT16] = &grouping_float16,
                                                  [GEODET_BFLOAT16] = &grouping_bfloat16,
                                                  [GEODET_FLOAT32] = &grouping_float32,
                                                  [GEODET_FLOAT64] = &grouping_float64};

static geodet_status each_query(range_task *task, const void *job, const spi_neighbours *of,
                                const spi_call *call) {
    ranges_run(task, job, of->queries, (of->k + 1) * (of->channels + 1), call);
    return GEODET_OK;
}

static geodet_status group(const spi_gathering *job, const spi_call *call) {
    return each_query(kernels[job->of.dtype]->group, job, &job->of, call);
}

static geodet_status subtract(const spi_gathering *job, const spi_call *call) {
    return each_query(kernels[job->of.dtype]->subtract, job, &job->of, call);
}

static geodet_status aggregate(const spi_aggregation *job, const spi_call *call) {
    return each_query(kernels[job->of.dtype]->aggregate, job, &job->of, call);
}

static geodet_status value_gradient(const spi_aggregation *job, const spi_call *call) {
    return each_query(kernels[job->of.dtype]->value_gradient, job, &job->of, call);
}

static geodet_status weight_gradient(const spi_aggregation *job, const spi_call *call) {
    return each_query(kernels[job->of.dtype]->weight_gradient, job, &job->of, call);
}

static geodet_status interpolation_weights(const spi_weighting *job, const spi_call *call) {
    ranges_run(kernels[job->precision]->interpolation_weights, job, job->queries, job->k, call);
    return GEODET_OK;
}

const spi_grouping_table cpu_grouping_table = {
    group, subtract, aggregate, value_gradient, weight_gradient, interpolation_weights};
