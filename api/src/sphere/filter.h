/* Filters by degree, with the extras that composed operations need. */
#pragma once

#include "runtime/error.h"
#include "spi_sphere.h"

typedef struct filter_arrays {
    const geodet_array *input;
    const geodet_array *factors; /* may be null */
    const geodet_array *addend;  /* likewise */
    const geodet_array *output;
} filter_arrays;

/* Runs as an operation. The job has its modes, spacing, scale, root power and order factor, and the
 * arrays' dtypes and shapes are right. */
geodet_status filter_run(geodet_context *context, spi_filter job, const filter_arrays *arrays,
                         const geodet_call *call, spi_error *error);
