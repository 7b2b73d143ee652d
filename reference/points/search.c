#include "elements.h"
#include "points.h"
#include "real.h"
#include "threads.h"

#include <math.h>

typedef struct neighbour {
    separation apart;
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

static double distance_of(separation apart, geodet_dtype precision) {
    return working(precision, ldexp(working(precision, sqrt(apart.squared)), apart.exponent));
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
        const separation apart = points_separation(queries, query, clouds, row);
        if (found == job->k && !is_nearer(apart, nearest[found - 1].apart))
            continue;
        const bool in_reach =
            isinf(job->max_distance) || distance_of(apart, clouds->precision) < job->max_distance;
        if (isnan(apart.squared) || !in_reach || (!job->include_self && row == query))
            continue;
        int64_t place = found < job->k ? found++ : found - 1;
        for (; place > 0 && is_nearer(apart, nearest[place - 1].apart); place--)
            nearest[place] = nearest[place - 1];
        nearest[place] = (neighbour){apart, row};
    }
    for (int64_t i = 0; i < job->k; i++) {
        const neighbour candidate = i < found ? nearest[i] : (neighbour){{0, INFINITY}, -1};
        element_set_integer(job->index, job->index_dtype, query * job->k + i, candidate.row);
        store_real(job->distance, clouds->precision, query * job->k + i,
                   distance_of(candidate.apart, clouds->precision));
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
