#include "passes.h"

#include "team.h"

/* Empty lanes cost as much as full ones. Those of float32 are the cheaper. But the workspace is
 * bounded from nside 32 up, and with the spectra that iterating keeps only half may be empty. */
const transform_stages *passes_stages(const harmonic_plan *plan, int64_t batch, bool iterated) {
    const bool tight = iterated && plan->problem.pair_count >= 64;
    const int64_t eighths = plan->problem.precision == GEODET_FLOAT64 ? 5 : tight ? 4 : 3;
    return plan->wide && 8 * (batch / plan->lines) >= eighths * plan->wide->lanes ? plan->wide
                                                                                  : plan->single;
}

static int64_t bytes_in_cell(const harmonic_plan *plan, const transform_stages *stages) {
    return (int64_t)2 * plan->lines * stages->number_bytes;
}

/* Where the Fourier stage's cells start. On one rank, the stages have the same. */
static int64_t first_fourier_cell(const harmonic_plan *plan) {
    const int32_t ranks = plan->problem.spread.ranks;
    return ranks > 1 ? plan->cells.legendre_parts[ranks] : 0;
}

int64_t passes_cell_bytes(const harmonic_plan *plan, const transform_stages *stages) {
    return (first_fourier_cell(plan) + plan->cells.fourier_parts[plan->problem.spread.ranks]) *
           bytes_in_cell(plan, stages);
}

geodet_status passes_run(const field_group *shared, passage_route *route, int stage_count,
                         const spi_call *call) {
    const harmonic_plan *plan = shared->plan;
    const spi_transform *job = shared->job;
    for (int64_t done = 0; done < job->batch;) {
        const int64_t left = job->batch - done;
        passage way = {.group = *shared,
                       .stages = passes_stages(plan, left, job->iterations > 0),
                       .call = call,
                       .stage_count = stage_count};
        way.group.first_map = done;
        way.group.fields = (int)least(left / plan->lines, way.stages->lanes);
        way.group.legendre_cells = call->workspace;
        way.group.fourier_cells =
            (char *)call->workspace + first_fourier_cell(plan) * bytes_in_cell(plan, way.stages);
        SPI_TRY(route(&way));
        done += (int64_t)way.group.fields * plan->lines;
    }
    return GEODET_OK;
}

static geodet_status bring_cells(passage *way, bool to_rings) {
    const field_group *group = &way->group;
    const harmonic_plan *plan = group->plan;
    const bool moves = way->stages_done > 0 && way->at_rings != to_rings;
    way->at_rings = to_rings;
    if (!moves || plan->problem.spread.ranks == 1)
        return GEODET_OK;
    const spi_parts parts[] = {{group->legendre_cells, plan->cells.legendre_parts},
                               {group->fourier_cells, plan->cells.fourier_parts}};
    return group->job->exchanger->exchange(group->job->exchanger, parts[!to_rings], parts[to_rings],
                                           bytes_in_cell(plan, way->stages), way->call);
}

typedef struct stage_run {
    const field_group *group;
    stage_task *task;
} stage_run;

static void run_task(const void *shared, int64_t index, void *scratch) {
    const stage_run *run = shared;
    run->task(run->group, index, scratch);
}

static double share_done(const passage *way, int stages) {
    const field_group *group = &way->group;
    const double maps = (double)group->fields * group->plan->lines;
    return ((double)group->first_map + stages * maps / way->stage_count) /
           (double)group->job->batch;
}

/* `count` is of orders or of pairs. */
static geodet_status run_stage(passage *way, const transform_stage *stage, int64_t count,
                               bool at_rings) {
    SPI_TRY(bring_cells(way, at_rings));
    const field_group *group = &way->group;
    const spi_sht_problem *problem = &group->plan->problem;
    const team_loop loop = {.task = run_task,
                            .shared = &(stage_run){group, stage->task},
                            .count = padded(count, stage->at_once) / stage->at_once,
                            .points = group->fields * (problem->pixels + problem->modes.count) / 4,
                            .scratch_bytes = stage->scratch_bytes(group->plan),
                            .done_before = share_done(way, way->stages_done),
                            .done_after = share_done(way, way->stages_done + 1)};
    way->stages_done++;
    return team_run(&loop, way->call);
}

geodet_status pass_legendre(passage *way, legendre_step step, bool adjoint) {
    way->group.legendre = step;
    return run_stage(way, adjoint ? way->stages->adjoint : way->stages->synthesis,
                     step.level->orders, false);
}

geodet_status pass_projection(passage *way, projection_step step) {
    way->group.projection = step;
    return run_stage(way, way->stages->projection, step.top->level->orders, false);
}

geodet_status pass_fourier(passage *way, fourier_step step) {
    way->group.fourier = step;
    return run_stage(way, way->stages->fourier, way->group.plan->cells.own_pairs, true);
}
