/* Synthesis and its adjoint. */
#include "passes.h"

int64_t sphere_workspace_bytes(const void *plan, int64_t batch) {
    return batch ? passes_cell_bytes(plan, passes_stages(plan, batch, false)) : 0;
}

static geodet_status synthesise(passage *way) {
    const degree_level *full = &way->group.plan->full;
    SPI_TRY(pass_legendre(way, (legendre_step){.level = full}, false));
    return pass_fourier(way, (fourier_step){.from = full});
}

static geodet_status analyse(passage *way) {
    const degree_level *full = &way->group.plan->full;
    SPI_TRY(pass_fourier(way, (fourier_step){.to = full}));
    return pass_legendre(way, (legendre_step){.level = full}, true);
}

geodet_status sphere_synthesis(const void *plan, const spi_transform *job, const spi_call *call) {
    return passes_run(&(field_group){.plan = plan, .job = job}, synthesise, 2, call);
}

geodet_status sphere_adjoint(const void *plan, const spi_transform *job, const spi_call *call) {
    return passes_run(&(field_group){.plan = plan, .job = job}, analyse, 2, call);
}
