/* Runs the two stages on each group of maps. The workspace holds what passes between them. */
#include "stages.h"
#include "threads.h"

/* A group shrinks, down to one field, until its workspace is no larger. */
enum { GROUP_BYTES = 256 << 20 };

/* The mean over ranks, so that all choose the same groups. */
static int64_t bytes_per_map(const spi_sht_problem *problem) {
    return (problem->modes.mmax + 1) * problem->pair_count * (int64_t)sizeof(pair_modes) /
           problem->spread.ranks;
}

static int group_size(const spi_sht_problem *problem, int64_t maps) {
    int size = maps < LARGEST_GROUP ? (int)maps : LARGEST_GROUP;
    const int field = problem->spin ? 2 : 1;
    while (size > field && size * bytes_per_map(problem) > GROUP_BYTES)
        size -= field;
    return size;
}

int64_t sphere_workspace_bytes(const void *plan, int64_t batch) {
    const sphere_plan *own_plan = plan;
    const int32_t ranks = own_plan->problem.spread.ranks;
    const int64_t modes =
        own_plan->legendre_bounds[ranks] + (ranks > 1 ? own_plan->fourier_bounds[ranks] : 0);
    return group_size(&own_plan->problem, batch) * modes * (int64_t)sizeof(pair_modes);
}

static geodet_status run_group(const map_group *group, bool synthesis, const spi_call *call) {
    const spi_sht_problem *problem = &group->plan->problem;
    const double pairs = (double)(group->count * problem->pair_count);
    task_loop legendre = {.task = synthesis ? legendre_synthesis : legendre_adjoint,
                          .shared = group,
                          .count = problem->modes.orders,
                          .scratch_bytes = legendre_scratch_bytes(group),
                          .operations =
                              (problem->spin ? 4 : 2) * pairs * (double)problem->modes.count};
    task_loop fourier = {.task = synthesis ? fourier_synthesis : fourier_adjoint,
                         .shared = group,
                         .count = group->plan->band.pair_count,
                         .scratch_bytes = fourier_scratch_bytes(group),
                         .spare_bytes = 64 * longest_ring(&group->plan->band),
                         .operations = 100 * (group->count * (double)problem->pixels +
                                              pairs * (double)legendre.count)};
    task_loop *first = synthesis ? &legendre : &fourier;
    task_loop *second = synthesis ? &fourier : &legendre;
    const double share = first->operations / (first->operations + second->operations);
    const double batch = (double)group->job->batch;
    first->progress_from = (double)group->first / batch;
    first->progress_to = ((double)group->first + share * group->count) / batch;
    second->progress_from = first->progress_to;
    second->progress_to = (double)(group->first + group->count) / batch;
    SPI_TRY(run_tasks(first, call));
    SPI_TRY(between_exchange(group, synthesis, call));
    return run_tasks(second, call);
}

static geodet_status run(const sphere_plan *plan, const spi_transform *job, bool synthesis,
                         const spi_call *call) {
    map_group group = {.plan = plan, .job = job, .legendre = call->workspace};
    const int32_t ranks = plan->problem.spread.ranks;
    for (; group.first < job->batch; group.first += group.count) {
        group.count = group_size(&plan->problem, job->batch - group.first);
        group.fourier =
            group.legendre + (ranks > 1 ? group.count * plan->legendre_bounds[ranks] : 0);
        SPI_TRY(run_group(&group, synthesis, call));
    }
    return GEODET_OK;
}

geodet_status sphere_synthesis(const void *plan, const spi_transform *job, const spi_call *call) {
    return run(plan, job, true, call);
}

geodet_status sphere_adjoint(const void *plan, const spi_transform *job, const spi_call *call) {
    return run(plan, job, false, call);
}
