#pragma once

#include "runtime/error.h"
#include "spi_sphere.h"

/* Runs as an operation. The job has its modes and says if it is polarised. `spectra` is of the
 * right shape, and of the sets' precision or float64. `b` may be null. */
geodet_status spectrum_run(geodet_context *context, spi_spectrum job, const geodet_array *a,
                           const geodet_array *b, const geodet_array *spectra,
                           const geodet_call *call, spi_error *error);
