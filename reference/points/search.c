#include "points.h"
#include "real.h"
#include "threads.h"

#include <math.h>

typedef struct neighbour {
    double squared;
    int64_t row;
} neighbour;

/* The last cloud that starts at or before `row`. */
static int64_t cloud_of(const spi_clouds *clouds, int64_t row) {
    int64_t low = 0;
    int64_t high = clouds->count;
    while (high - low > 1) {
        const int64_t middle = (low + high) / 2;
        *(clouds->offsets[middle] <= row ? &low : &high) = middle;
    }
    return low;
}

static double root(double squared, geodet_dtype precision) {
    return precision == GEODET_FLOAT32 ? sqrtf((float)squared) : sqrt(squared);
}

static void search_one(const void *shared, int64_t query, void *scratch) {
    const spi_search *job = shared;
    const spi_clouds *clouds = &job->clouds;
    const spi_clouds *queries = job->queries ? job->queries : clouds;
    const int64_t cloud = cloud_of(queries, query);
    neighbour *nearest = scratch;
    int64_t found = 0;
    /* Rows come in rising order, so a later one goes behind its equals. */
    for (int64_t row = clouds->offsets[cloud]; row < clouds->offsets[cloud + 1]; row++) {
        const double squared = points_squared_distance(queries, query, clouds, row);
        if (found == job->k && !(squared < nearest[found - 1].squared))
            continue;
        if (!(root(squared, clouds->precision) < job->max_distance) ||
            (!job->include_self && row == query))
            continue;
        int64_t place = found < job->k ? found++ : found - 1;
        for (; place > 0 && nearest[place - 1].squared > squared; place--)
            nearest[place] = nearest[place - 1];
        nearest[place] = (neighbour){squared, row};
    }
    for (int64_t i = 0; i < job->k; i++) {
        const neighbour it = i < found ? nearest[i] : (neighbour){INFINITY, -1};
        points_store_row(job->index, job->index_dtype, query * job->k + i, it.row);
        store_real(job->distance, clouds->precision, query * job->k + i,
                   root(it.squared, clouds->precision));
    }
}

geodet_status points_search(const spi_search *job, const spi_call *call) {
    const spi_clouds *clouds = &job->clouds;
    const int64_t queries = job->queries ? job->queries->rows : clouds->rows;
    const task_loop loop = {.task = search_one,
                            .shared = job,
                            .count = queries,
                            .scratch_bytes = (job->k < clouds->rows ? job->k : clouds->rows) *
                                             (int64_t)sizeof(neighbour),
                            .operations =
                                10 * (double)queries * (double)clouds->rows / (double)clouds->count,
                            .progress_to = 1};
    return run_tasks(&loop, call);
}
