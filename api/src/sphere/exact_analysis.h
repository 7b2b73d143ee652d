/* Analysis on equiangular and midpoint grids, above the band that their weights integrate. */
#pragma once

#include "analysis.h"

bool exact_analysis_applies(const geodet_sht *plan);

/* Makes what the plan lacks for it on its own back end. */
geodet_status exact_analysis_plan(const geodet_sht *plan, spi_error *error);

/* The same on either back end. It gives the whole workspace; the same for the gradient.
 * `stream` is the caller's. */
geodet_status exact_analysis_prepare(const analysis_job *job, const transformer *with, void *stream,
                                     int64_t *workspace_bytes, spi_error *error);

geodet_status exact_analysis_run(const analysis_job *job, const transformer *with,
                                 const void *input, const uint8_t *mask, void *output,
                                 const spi_call *call);
