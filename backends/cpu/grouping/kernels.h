/* The loops of one dtype. Each is over queries, and its shared argument is the job. */
#ifndef GEODET_CPU_GROUPING_KERNELS_H
#define GEODET_CPU_GROUPING_KERNELS_H

#include "ranges.h"
#include "spi_grouping.h"

typedef struct grouping_kernels {
    range_task *group;
    range_task *subtract;
    range_task *aggregate;
    range_task *value_gradient;
    range_task *weight_gradient;
    range_task *interpolation_weights;
} grouping_kernels;

extern const grouping_kernels grouping_float16, grouping_bfloat16, grouping_float32,
    grouping_float64;

#endif
