/* Analysis and its gradient, composed of a back end's transforms and sums. */
#pragma once

#include "transformer.h"

typedef struct analysis_job {
    const spi_sht_problem *problem;
    int64_t batch;
    int64_t iterations;
    int64_t mask_count; /* 0 without a mask */
    bool gradient;
    const spi_sht_problem *coarse; /* null unless it has two levels; `iterations` is then not 0 */
    int64_t coarse_iterations;
    bool resamples; /* exact_analysis.h's, in place of all the above but the mask */
    bool diverges;  /* the default was asked for, where it has no answer */
} analysis_job;

/* What it needs in front of the back end's own workspace; the same for the gradient. */
int64_t analysis_workspace_bytes(const analysis_job *job, const spi_sphere_table *sphere);

geodet_status analysis_run(const analysis_job *job, const transformer *with, const void *input,
                           const uint8_t *mask, void *output, const spi_call *call);
