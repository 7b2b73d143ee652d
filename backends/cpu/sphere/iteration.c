/* Iterated analysis and its gradient, on the rings' spectra.
 *
 * With s0 the weighted spectra of the map, an iteration is s += s0 - M K s. K is the projection of
 * each order, and M sums a ring's aliases, times its length and weight. The projection stage leaves
 * s itself in one alias of each bin, so that the sum over the aliases is s - M K s. Only s0 then
 * needs room beside the cells. The gradient is the transpose, stage by stage.
 *
 * With two levels, the result is the coarse adjoint of the coarse level's iterate, and the full
 * adjoint of 2 r - M K r, where r is what the coarse level leaves over. */
#include "passes.h"

/* Offsets in the workspace, after the cells. */
typedef struct layout {
    int64_t spectra;
    int64_t tables[2]; /* full and coarse, unless the plan keeps them */
    int64_t end;
} layout;

static const top_degree *top_of(const harmonic_plan *plan, bool coarse) {
    return coarse ? &plan->coarse_top : &plan->full_top;
}

static layout lay_out(const harmonic_plan *plan, int64_t batch) {
    const transform_stages *stages = passes_stages(plan, batch, true);
    const spi_spread *spread = &plan->problem.spread;
    int64_t bins = 0;
    for (int64_t pair = 0; pair < plan->cells.own_pairs; pair++)
        bins += plan->problem.pairs[spread->first_pairs[spread->rank] + pair].length;
    carver sizes = {0};
    carve(&sizes, passes_cell_bytes(plan, stages), 1);
    layout at = {.spectra = sizes.used};
    carve(&sizes, 2 * bins * plan->lines * stages->lanes,
          plan->problem.precision == GEODET_FLOAT32 ? sizeof(float) : sizeof(double));
    for (int coarse = 0; coarse < 2; coarse++) {
        at.tables[coarse] = sizes.used;
        carve(&sizes, top_of(plan, coarse)->kept ? 0 : top_of(plan, coarse)->table_bytes, 1);
    }
    at.end = sizes.used;
    return at;
}

int64_t sphere_iterated_workspace_bytes(const void *plan, int64_t batch) {
    return batch ? lay_out(plan, batch).end : 0;
}

static geodet_status project(passage *way, bool coarse, double carried, bool gradient) {
    const field_group *group = &way->group;
    return pass_projection(way, (projection_step){.top = top_of(group->plan, coarse),
                                                  .table = group->top_tables[coarse],
                                                  .carried = carried,
                                                  .weighs_input = gradient});
}

static geodet_status iterate_analysis(passage *way, bool coarse, int32_t iterations) {
    const degree_level *level = top_of(way->group.plan, coarse)->level;
    SPI_TRY(pass_fourier(way, (fourier_step){NULL, level, SPECTRA_SET}));
    for (int32_t done = 0; done < iterations; done++) {
        SPI_TRY(project(way, coarse, 1, false));
        SPI_TRY(pass_fourier(way, (fourier_step){level, level, SPECTRA_RECALL}));
    }
    return pass_legendre(way, (legendre_step){.level = level}, true);
}

static geodet_status analyse(passage *way) {
    const spi_transform *job = way->group.job;
    if (job->coarse_iterations == 0)
        return iterate_analysis(way, false, job->iterations);
    const degree_level *full = &way->group.plan->full;
    const degree_level *coarse = &way->group.plan->coarse;
    SPI_TRY(iterate_analysis(way, true, job->coarse_iterations));
    SPI_TRY(project(way, true, 0, false));
    SPI_TRY(pass_fourier(way, (fourier_step){coarse, full, SPECTRA_RECALL}));
    SPI_TRY(project(way, false, 2, false));
    SPI_TRY(pass_fourier(way, (fourier_step){full, full, SPECTRA_UNUSED}));
    return pass_legendre(way, (legendre_step){full, coarse}, true);
}

/* The spectra gather the terms of the sum. */
static geodet_status iterate_gradient(passage *way, bool coarse, int32_t iterations) {
    const degree_level *level = top_of(way->group.plan, coarse)->level;
    SPI_TRY(pass_legendre(way, (legendre_step){level, coarse ? level : NULL}, false));
    for (int32_t done = 0; done < iterations; done++) {
        SPI_TRY(pass_fourier(
            way, (fourier_step){level, level, coarse || done ? SPECTRA_ADD : SPECTRA_SET}));
        SPI_TRY(project(way, coarse, 1, true));
    }
    return pass_fourier(way, (fourier_step){level, NULL, SPECTRA_RECALL});
}

static geodet_status synthesise(passage *way) {
    const spi_transform *job = way->group.job;
    if (job->coarse_iterations == 0)
        return iterate_gradient(way, false, job->iterations);
    const degree_level *full = &way->group.plan->full;
    SPI_TRY(pass_legendre(way, (legendre_step){.level = full}, false));
    SPI_TRY(pass_fourier(way, (fourier_step){full, full, SPECTRA_UNUSED}));
    SPI_TRY(project(way, false, 2, true));
    SPI_TRY(pass_fourier(way, (fourier_step){full, &way->group.plan->coarse, SPECTRA_SET}));
    SPI_TRY(project(way, true, 0, true));
    return iterate_gradient(way, true, job->coarse_iterations);
}

static geodet_status run(const harmonic_plan *plan, const spi_transform *job, passage_route *route,
                         const spi_call *call) {
    if (job->batch == 0)
        return GEODET_OK;
    const layout at = lay_out(plan, job->batch);
    char *workspace = call->workspace;
    field_group shared = {.plan = plan, .job = job, .spectra = workspace + at.spectra};
    for (int coarse = 0; coarse < (job->coarse_iterations ? 2 : 1); coarse++) {
        const top_degree *top = top_of(plan, coarse);
        double *table = top->kept ? top->kept : (double *)(workspace + at.tables[coarse]);
        if (!top->kept)
            SPI_TRY(top_degree_fill(top, table, call));
        shared.top_tables[coarse] = table;
    }
    const int stages =
        job->coarse_iterations ? 2 * job->coarse_iterations + 7 : 2 * job->iterations + 2;
    return passes_run(&shared, route, stages, call);
}

geodet_status sphere_iterated_synthesis(const void *plan, const spi_transform *job,
                                        const spi_call *call) {
    return run(plan, job, synthesise, call);
}

geodet_status sphere_iterated_adjoint(const void *plan, const spi_transform *job,
                                      const spi_call *call) {
    return run(plan, job, analyse, call);
}
