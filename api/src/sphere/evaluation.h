/* The steps between coefficients and values at any directions, either way. */
#pragma once

#include "evaluator.h"
#include "transformer.h"

typedef struct evaluation {
    const geodet_evaluator *plan;
    int64_t batch;
    int64_t directions;
    geodet_dtype angle_dtype;
    geodet_evaluation_options derivatives;
    bool gives_values;
    double order_factor; /* on each coefficient with m > 0, read or written */
} evaluation;

/* It serves either way. */
geodet_status evaluation_workspace_bytes(const evaluation *job, const transformer *with,
                                         int64_t *bytes, spi_error *error);

geodet_status evaluation_run(const evaluation *job, const transformer *with, const void *input,
                             const void *angles, void *output, const spi_call *call);
