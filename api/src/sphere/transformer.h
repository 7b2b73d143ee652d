/* A back end's two transforms, on maps in the plan's order. Back ends know only RING order. */
#pragma once

#include "plan.h"

typedef struct transformer {
    const geodet_sht *plan;
    const engine *engine; /* the plan's, or the reference */
    const level_plans *backend_plans;
    const spi_exchanger *exchanger;
} transformer;

/* Enough for either level. */
int64_t transformer_workspace_bytes(const transformer *with, int64_t batch, bool iterated);

/* It sets the job's exchanger. */
geodet_status transformer_run(const transformer *with, sphere_level level, bool synthesis,
                              spi_transform job, const spi_call *call);
