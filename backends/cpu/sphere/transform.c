/* Cuts a batch into groups, and takes each through the stages. The workspace holds the cells. */
#include "plan.h"
#include "team.h"

/* Empty lanes cost as much as full ones. Those of float32 are the cheaper. */
static const transform_stages *stages_for(const harmonic_plan *plan, int64_t fields) {
    const int eighths = plan->problem.precision == GEODET_FLOAT32 ? 3 : 5;
    return plan->wide && 8 * fields >= (int64_t)eighths * plan->wide->lanes ? plan->wide
                                                                            : plan->single;
}

static int64_t cell_bytes(const harmonic_plan *plan, const transform_stages *stages) {
    return (int64_t)2 * plan->lines * stages->number_bytes;
}

/* Where the Fourier stage's cells start. On one rank, the stages have the same. */
static int64_t first_fourier_cell(const harmonic_plan *plan) {
    const int32_t ranks = plan->problem.spread.ranks;
    return ranks > 1 ? plan->cells.legendre_parts[ranks] : 0;
}

int64_t sphere_workspace_bytes(const void *plan, int64_t batch) {
    const harmonic_plan *harmonic = plan;
    const int64_t cells = first_fourier_cell(harmonic) +
                          harmonic->cells.fourier_parts[harmonic->problem.spread.ranks];
    return batch ? cells * cell_bytes(harmonic, stages_for(harmonic, batch / harmonic->lines)) : 0;
}

typedef struct stage_run {
    const field_group *group;
    stage_task *task;
} stage_run;

static void run_task(const void *shared, int64_t index, void *scratch) {
    const stage_run *run = shared;
    run->task(run->group, index, scratch);
}

static geodet_status run_stage(const field_group *group, const transform_stage *stage,
                               int64_t tasks, bool adjoint, int half, const spi_call *call) {
    const spi_sht_problem *problem = &group->plan->problem;
    const double maps = (double)group->fields * group->plan->lines;
    const double batch = (double)group->job->batch;
    const team_loop loop = {
        .task = run_task,
        .shared = &(stage_run){group, adjoint ? stage->adjoint : stage->synthesis},
        .count = tasks,
        .points = group->fields * (problem->pixels + problem->modes.count) / 4,
        .scratch_bytes = stage->scratch_bytes(group->plan),
        .done_before = ((double)group->first_map + half * maps / 2) / batch,
        .done_after = ((double)group->first_map + (half + 1) * maps / 2) / batch};
    return team_run(&loop, call);
}

static geodet_status run_group(const field_group *group, const transform_stages *stages,
                               bool adjoint, const spi_call *call) {
    const harmonic_plan *plan = group->plan;
    const transform_stage *stage[] = {stages->legendre, stages->fourier};
    const int64_t tasks[] = {plan->problem.modes.orders,
                             padded(plan->cells.own_pairs, TILE_PAIRS) / TILE_PAIRS};
    const spi_parts parts[] = {{group->legendre_cells, plan->cells.legendre_parts},
                               {group->fourier_cells, plan->cells.fourier_parts}};
    const int first = adjoint;
    const int second = !adjoint;
    SPI_TRY(run_stage(group, stage[first], tasks[first], adjoint, 0, call));
    if (plan->problem.spread.ranks > 1)
        SPI_TRY(group->job->exchanger->exchange(group->job->exchanger, parts[first], parts[second],
                                                cell_bytes(plan, stages), call));
    return run_stage(group, stage[second], tasks[second], adjoint, 1, call);
}

static geodet_status run_batch(const harmonic_plan *plan, const spi_transform *job, bool adjoint,
                               const spi_call *call) {
    for (int64_t done = 0; done < job->batch;) {
        const int64_t left = (job->batch - done) / plan->lines;
        const transform_stages *stages = stages_for(plan, left);
        const field_group group = {.plan = plan,
                                   .job = job,
                                   .level = &plan->full,
                                   .first_map = done,
                                   .fields = (int)least(left, stages->lanes),
                                   .legendre_cells = call->workspace,
                                   .fourier_cells =
                                       (char *)call->workspace +
                                       first_fourier_cell(plan) * cell_bytes(plan, stages)};
        SPI_TRY(run_group(&group, stages, adjoint, call));
        done += (int64_t)group.fields * plan->lines;
    }
    return GEODET_OK;
}

geodet_status sphere_synthesis(const void *plan, const spi_transform *job, const spi_call *call) {
    return run_batch(plan, job, false, call);
}

geodet_status sphere_adjoint(const void *plan, const spi_transform *job, const spi_call *call) {
    return run_batch(plan, job, true, call);
}
