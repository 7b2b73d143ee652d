#include "elements.h"
#include "pairs.h"
#include "points.h"
#include "real.h"
#include "threads.h"

#include <math.h>

typedef struct neighbour {
    separation apart;
    int64_t row;
} neighbour;

static const neighbour MISSING = {{0, INFINITY}, -1};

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

static const spi_clouds *queries_of(const spi_search *job) {
    return job->queries ? job->queries : &job->clouds;
}

static bool is_neighbour(const spi_search *job, int64_t query, neighbour candidate) {
    if (isnan(candidate.apart.squared) || (!job->include_self && candidate.row == query))
        return false;
    return isinf(job->max_distance) ||
           distance_of(candidate.apart, job->clouds.precision) < job->max_distance;
}

static void store(const spi_search *job, int64_t at, neighbour found) {
    element_set_integer(job->index, job->index_dtype, at, found.row);
    store_real(job->distance, job->clouds.precision, at,
               distance_of(found.apart, job->clouds.precision));
}

static void find_nearest(const void *shared, int64_t query, void *scratch) {
    const spi_search *job = shared;
    const spi_clouds *clouds = &job->clouds;
    const int64_t cloud = cloud_of(queries_of(job), query);
    neighbour *nearest = scratch;
    int64_t found = 0;
    /* Rows come in rising order, so a later one goes behind its equals. */
    for (int64_t row = clouds->offsets[cloud]; row < clouds->offsets[cloud + 1]; row++) {
        const neighbour next = {points_separation(queries_of(job), query, clouds, row), row};
        if (found == job->k && !is_nearer(next.apart, nearest[found - 1].apart))
            continue;
        if (!is_neighbour(job, query, next))
            continue;
        int64_t place = found < job->k ? found++ : found - 1;
        for (; place > 0 && is_nearer(next.apart, nearest[place - 1].apart); place--)
            nearest[place] = nearest[place - 1];
        nearest[place] = next;
    }
    for (int64_t i = 0; i < job->k; i++)
        store(job, query * job->k + i, i < found ? nearest[i] : MISSING);
}

/* The first k neighbours in row order, as pair_lists asks for them. */
static int64_t list_by_row(const void *shared, int64_t query, int64_t at, int64_t room) {
    const spi_search *job = shared;
    const spi_clouds *clouds = &job->clouds;
    const int64_t cloud = cloud_of(queries_of(job), query);
    int64_t found = 0;
    for (int64_t row = clouds->offsets[cloud]; row < clouds->offsets[cloud + 1] && found < job->k;
         row++) {
        const neighbour next = {points_separation(queries_of(job), query, clouds, row), row};
        if (!is_neighbour(job, query, next))
            continue;
        if (found < room)
            store(job, at + found, next);
        found++;
    }
    return found;
}

static void find_first(const void *shared, int64_t query, void *scratch) {
    (void)scratch;
    const spi_search *job = shared;
    for (int64_t i = list_by_row(job, query, query * job->k, job->k); i < job->k; i++)
        store(job, query * job->k + i, MISSING);
}

static double operations_per_query(const spi_clouds *clouds) {
    return 3.0 * clouds->dims * (double)clouds->rows / (double)clouds->count;
}

geodet_status points_search(const spi_search *job, const spi_call *call) {
    const spi_clouds *clouds = &job->clouds;
    const int64_t queries = queries_of(job)->rows;
    const task_loop loop = {.task = job->by_row ? find_first : find_nearest,
                            .shared = job,
                            .count = queries,
                            .scratch_bytes = (job->k < clouds->rows ? job->k : clouds->rows) *
                                             (int64_t)sizeof(neighbour),
                            .operations = (double)queries * operations_per_query(clouds),
                            .progress_to = 1};
    return run_tasks(&loop, call);
}

static pair_lists lists_of(const spi_within *job) {
    return (pair_lists){.list = list_by_row,
                        .job = &job->search,
                        .items = queries_of(&job->search)->rows,
                        .operations = operations_per_query(&job->search.clouds),
                        .offsets = job->offsets,
                        .total = job->total};
}

geodet_status points_within_count(const spi_within *job, const spi_call *call) {
    const pair_lists lists = lists_of(job);
    return pair_lists_count(&lists, call);
}

geodet_status points_within_list(const spi_within *job, const spi_call *call) {
    const pair_lists lists = lists_of(job);
    return pair_lists_fill(&lists, call);
}
