#include "results.h"

#include "integers.h"

static inline void store(const spi_search *job, int64_t at, int32_t row, real distance) {
    store_integer(job->index, job->index_dtype, at, row);
    ((real *)job->distance)[at] = distance;
}

static void store_missing(const spi_search *job, int64_t query, int64_t found) {
    for (int64_t at = query * job->k + found; at < (query + 1) * job->k; at++)
        store(job, at, NO_ROW, INFINITY);
}

/* Whether a neighbour is too near to square and is not at the query's own place, or is missing with
 * no limit to explain it. */
static inline bool is_out_of_range(const spi_search *job, int64_t cloud, int64_t query,
                                   const nearest *found) {
    for (int64_t i = 0; i < found->count && ranking_squared(found->ranks[i]) <= REAL_MIN; i++) {
        const int32_t row = ranking_row(found->ranks[i]);
        if ((job->queries || row != query) && separation_from(job, query, row).squared > 0)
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
        store(job, query * job->k + i, row, TYPED(distance_of)(separation_from(job, query, row)));
    }
}

void TYPED(store_nearest)(const spi_search *job, int64_t cloud, int64_t query, nearest *found) {
    if (is_out_of_range(job, cloud, query, found)) {
        search_by_brute_force(job, cloud, query, found);
    } else {
        const spi_search own = *job; /* which no store can change */
        for (int64_t i = 0, count = found->count; i < count; i++)
            store(&own, query * own.k + i, ranking_row(found->ranks[i]),
                  real_root(ranking_squared(found->ranks[i])));
    }
    store_missing(job, query, found->count);
}

void TYPED(store_listing)(const row_listing *job, int64_t query, const nearest *found) {
    const spi_search *search = job->search;
    const int64_t first = job->offsets ? job->offsets[query] : query * search->k;
    if (!job->offsets) {
        store_missing(search, query, found->count);
    } else if (found->count != job->offsets[query + 1] - first) {
#pragma omp critical(points_wrong_offsets)
        *job->wrong = query < *job->wrong ? query : *job->wrong;
        return;
    }
    for (int64_t i = 0; i < found->count; i++) {
        const ranking rank = ranking_swapped(found->ranks[i]);
        const real squared = ranking_squared(rank);
        store(search, first + i, ranking_row(rank),
              is_ordinary(squared)
                  ? real_root(squared)
                  : TYPED(distance_of)(separation_from(search, query, ranking_row(rank))));
    }
}
