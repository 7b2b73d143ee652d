/* Any number of dimensions, by brute force. */
#include "integers.h"
#include "points/rows/resample.h"
#include "points/rows/results.h"
#include "team.h"

static int64_t structure_bytes(const spi_clouds *clouds) {
    return 0 * clouds->rows;
}

static int64_t workspace_bytes(const spi_clouds *clouds, int64_t query_rows) {
    (void)query_rows;
    return clouds->rows * (int64_t)sizeof(real);
}

static geodet_status build(const spi_clouds *clouds, void *structure, const spi_call *call) {
    (void)clouds, (void)structure, (void)call;
    return GEODET_OK;
}

static geodet_status farthest(const spi_sampling *job, void *structure, const spi_call *call) {
    (void)structure;
    const spi_clouds *clouds = &job->clouds;
    real *gaps = call->workspace;
    for (int64_t cloud = 0; cloud < clouds->count; cloud++) {
        const int64_t first = clouds->offsets[cloud], end = clouds->offsets[cloud + 1];
        int64_t at = job->sample_offsets[cloud];
        for (int64_t row = first; row < end; row++)
            gaps[row] = row_is_finite(row_at(clouds, row), clouds->dims) ? INFINITY : -1;
        for (int64_t taken = job->starts[cloud]; at < job->sample_offsets[cloud + 1];) {
            store_integer(job->index, job->index_dtype, at++, taken);
            gaps[taken] = -1;
            const real *sample = row_at(clouds, taken);
            taken = first;
            for (int64_t row = first; row < end; row++) {
                gaps[row] =
                    lesser(plain_squared(sample, row_at(clouds, row), clouds->dims), gaps[row]);
                taken = gaps[row] > gaps[taken] ? row : taken;
            }
            if (gaps[taken] < 0)
                break;
        }
        if (at > job->sample_offsets[cloud])
            TYPED(finish_sampling)(job, cloud, at, gaps + first);
    }
    return GEODET_OK;
}

typedef struct scanning {
    const spi_search *search;
    const row_listing *listing;
    int64_t *counts;
} scanning;

static void scan_one(const void *shared, int64_t number, void *scratch) {
    const scanning *task = shared;
    const spi_search *job = task->search;
    const row_group group = group_at(queries_of(job), number, 1);
    const int64_t query = group.first;
    if (group.rows <= 0)
        return;
    const real limit = (real)job->squared_limit;
    nearest found = task->listing ? listing_begin(task->listing, query, scratch)
                                  : nearest_begin(scratch, task->counts ? 1 : most_neighbours(job),
                                                  ranking_of(limit, INT32_MAX), true);
    int64_t count = 0;
    for (int64_t row = job->clouds.offsets[group.cloud]; row < job->clouds.offsets[group.cloud + 1];
         row++) {
        const real squared = plain_squared(row_at(queries_of(job), query),
                                           row_at(&job->clouds, row), job->clouds.dims);
        if ((!job->include_self && row == query) ||
            !(job->by_row ? is_in_reach(job, separation_from(job, query, row)) : squared <= limit))
            continue;
        count++;
        const ranking rank =
            job->by_row ? row_ranking_of((int32_t)row, squared) : ranking_of(squared, (int32_t)row);
        if (rank < found.bound)
            nearest_add(&found, rank);
    }
    nearest_sort(&found);
    if (task->counts)
        task->counts[query] = count < job->k ? count : job->k;
    else if (task->listing)
        TYPED(store_listing)(task->listing, query, &found);
    else
        TYPED(store_nearest)(job, group.cloud, query, &found);
}

static geodet_status scan(const scanning *task, const spi_call *call) {
    const team_loop loop = {scan_one,
                            task,
                            all_groups(queries_of(task->search), 1),
                            task->search->clouds.rows * 8,
                            nearest_bytes(most_neighbours(task->search)),
                            0,
                            1};
    return team_run(&loop, call);
}

static geodet_status find_nearest(const spi_search *job, const spi_call *call) {
    return scan(&(scanning){job, NULL, NULL}, call);
}

static geodet_status count(const spi_search *job, int64_t *counts, const spi_call *call) {
    return scan(&(scanning){job, NULL, counts}, call);
}

static geodet_status list(const row_listing *job, const spi_call *call) {
    return scan(&(scanning){job->search, job, NULL}, call);
}

const point_method TYPED(scan_method) = {structure_bytes, workspace_bytes, build, farthest,
                                         find_nearest,    count,           list};
