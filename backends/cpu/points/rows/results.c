#include "results.h"

static void store_missing(const spi_search *job, int64_t query, int64_t found) {
    for (int64_t at = query * job->k + found; at < (query + 1) * job->k; at++)
        store_neighbour(job, at, NO_ROW, INFINITY);
}

static inline bool coincide(const spi_search *job, int64_t query, int64_t row) {
    const real *a = row_at(queries_of(job), query);
    const real *b = row_at(&job->clouds, row);
    bool same = true;
    for (int axis = 0; axis < job->clouds.dims; axis++)
        same &= a[axis] == b[axis];
    return same;
}

/* Whether a neighbour is too near to square and is not at the query's own place, or is missing with
 * no limit to explain it. */
static inline bool is_out_of_range(const spi_search *job, int64_t cloud, int64_t query,
                                   const nearest *found) {
    for (int64_t i = 0; i < found->count && ranking_squared(found->ranks[i]) <= REAL_MIN; i++) {
        const int32_t row = ranking_row(found->ranks[i]);
        if ((job->queries || row != query) && !coincide(job, query, row))
            return true;
    }
    return found->count < job->k && job->squared_limit == REAL_MAX &&
           found->count < rows_of(&job->clouds, cloud) - !job->include_self &&
           row_is_finite(row_at(queries_of(job), query), job->clouds.dims);
}

/* The range takes the place of the two signs, which are never set. */
static ranking ranking_of_separation(separation apart, int64_t row) {
    return (ranking)apart.range << (2 * REAL_BITS - 2) | ranking_of(apart.squared, 0) >> 1 |
           (uint32_t)row;
}

static void search_by_brute_force(const spi_search *job, int64_t cloud, int64_t query,
                                  nearest *found) {
    *found = nearest_begin(found->ranks, found->capacity, ~(ranking)0, false);
    for (int64_t row = job->clouds.offsets[cloud]; row < job->clouds.offsets[cloud + 1]; row++) {
        const separation apart = separation_from(job, query, row);
        const ranking rank = ranking_of_separation(apart, row);
        if (rank < found->bound && (job->include_self || row != query) && is_in_reach(job, apart))
            nearest_add(found, rank);
    }
    nearest_sort(found);
    for (int64_t i = 0; i < found->count; i++) {
        const int32_t row = (int32_t)(found->ranks[i] & INT32_MAX);
        store_neighbour(job, query * job->k + i, row,
                        TYPED(distance_of)(separation_from(job, query, row)));
    }
}

void TYPED(mend_nearest)(const spi_search *job, int64_t cloud, int64_t query, nearest found) {
    if (is_out_of_range(job, cloud, query, &found))
        search_by_brute_force(job, cloud, query, &found);
    store_missing(job, query, found.count);
}

void TYPED(cursor_finish)(const row_listing *job, const row_cursor *cursor) {
    if (!job->offsets) {
        store_missing(job->search, cursor->query, cursor->found);
    } else if (cursor->found != cursor->room) {
#pragma omp critical(points_wrong_offsets)
        *job->wrong = cursor->query < *job->wrong ? cursor->query : *job->wrong;
    }
}
