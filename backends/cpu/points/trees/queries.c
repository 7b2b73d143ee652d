#include "queries.h"

#include "team.h"

enum { LEAVES_AT_A_TIME = 8, TASKS_TO_SHARE = 256 };

typedef struct leaf_tasks {
    const leaf_loop *loop;
    const leaf *leaves;
    int64_t each; /* leaves in a task */
} leaf_tasks;

static void run_leaves(const void *shared, int64_t task, void *scratch) {
    const leaf_tasks *tasks = shared;
    const spi_search *job = tasks->loop->search;
    const int64_t total = all_leaves(queries_of(job));
    for (int64_t number = task * tasks->each; number < (task + 1) * tasks->each && number < total;
         number++) {
        const row_group group = group_at(queries_of(job), number, LEAF_POINTS);
        const query_leaf queries = {&tasks->leaves[number], group.cloud,
                                    tree_of(&job->clouds, job->structure, group.cloud)};
        if (group.rows > 0)
            tasks->loop->task(tasks->loop->job, &queries, scratch);
    }
}

geodet_status OF_TREES(for_each_leaf)(const leaf_loop *loop, const spi_call *call) {
    const spi_search *job = loop->search;
    const spi_clouds *queries = queries_of(job);
    if (job->queries)
        SPI_TRY(OF_TREES(build)(queries, call->workspace, call));
    const int64_t total = all_leaves(queries);
    const leaf_tasks tasks = {loop, job->queries ? call->workspace : job->structure,
                              total < TASKS_TO_SHARE ? 1 : LEAVES_AT_A_TIME};
    const team_loop team = {.task = run_leaves,
                            .shared = &tasks,
                            .count = (total + tasks.each - 1) / tasks.each,
                            .points = queries->rows * (AXES / 3 + loop->results / 8),
                            .scratch_bytes = nearest_bytes(loop->list_length),
                            .done_after = 1};
    return team_run(&team, call);
}
