/* Cuts a batch into groups, and takes each through a transform's stages. The workspace starts with
 * the cells. */
#pragma once

#include "plan.h"

/* One group on its way. */
typedef struct passage {
    field_group group;
    const transform_stages *stages;
    const spi_call *call;
    int stage_count; /* for progress */
    int stages_done;
    bool at_rings; /* where the cells were last written */
} passage;

typedef geodet_status passage_route(passage *way);

/* For the first group of a batch of so many maps. No later one needs more room. */
const transform_stages *passes_stages(const harmonic_plan *plan, int64_t batch, bool iterated);
int64_t passes_cell_bytes(const harmonic_plan *plan, const transform_stages *stages);

/* `shared` has the plan, the job, and whatever else is the same for every group. */
geodet_status passes_run(const field_group *shared, passage_route *route, int stage_count,
                         const spi_call *call);

/* Each first fetches the cells from the other ranks, if it reads them and they are there. */
geodet_status pass_legendre(passage *way, legendre_step step, bool adjoint);
geodet_status pass_projection(passage *way, projection_step step);
geodet_status pass_fourier(passage *way, fourier_step step);
