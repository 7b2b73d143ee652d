#include "elements.h"
#include "points.h"
#include "threads.h"

#include <limits.h>

/* Below every separation, and above every one. */
static const separation TAKEN = {INT_MIN, 0}, NOT_FINITE = {INT_MIN, 1}, UNREACHED = {INT_MAX, 0};

typedef struct sampling {
    const spi_sampling *job;
    separation *nearest; /* each row's least, from those taken */
} sampling;

static void sample_cloud(const void *shared, int64_t cloud, void *scratch) {
    (void)scratch;
    const spi_sampling *job = ((const sampling *)shared)->job;
    separation *nearest = ((const sampling *)shared)->nearest;
    const spi_clouds *clouds = &job->clouds;
    const int64_t first = clouds->offsets[cloud];
    const int64_t end = clouds->offsets[cloud + 1];
    for (int64_t row = first; row < end; row++)
        nearest[row] = point_is_finite(clouds, row) ? UNREACHED : NOT_FINITE;
    int64_t taken = job->starts[cloud];
    for (int64_t at = job->sample_offsets[cloud]; at < job->sample_offsets[cloud + 1]; at++) {
        element_set_integer(job->index, job->index_dtype, at, taken);
        nearest[taken] = TAKEN;
        int64_t farthest = first;
        for (int64_t row = first; row < end; row++) {
            const separation apart = points_separation(clouds, row, clouds, taken);
            if (is_nearer(apart, nearest[row]))
                nearest[row] = apart;
            if (is_nearer(nearest[farthest], nearest[row]))
                farthest = row;
        }
        taken = farthest;
    }
}

geodet_status points_farthest(const spi_sampling *job, void *structure, const spi_call *call) {
    (void)structure;
    const spi_clouds *clouds = &job->clouds;
    const sampling shared = {job, call->workspace};
    const double samples = (double)job->sample_offsets[clouds->count];
    const task_loop loop = {.task = sample_cloud,
                            .shared = &shared,
                            .count = clouds->count,
                            .operations = 3.0 * clouds->dims * samples * (double)clouds->rows /
                                          (double)clouds->count,
                            .progress_to = 1};
    return run_tasks(&loop, call);
}
