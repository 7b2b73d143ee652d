/* From one query's sorted list to the outputs. Lists hold plain squared distances, so the rare ones
 * that left the precision's range are put right here. */
#pragma once

#include "nearest.h"
#include "points/method.h"
#include "separation.h"

enum { NO_ROW = -1 };

/* The list may be overwritten. */
void TYPED(store_nearest)(const spi_search *job, int64_t cloud, int64_t query, nearest *found);

/* An empty list for the query, of rankings by row. It holds one more than the query's place, if the
 * limit allows, so that wrong offsets show. */
static inline nearest listing_begin(const row_listing *job, int64_t query, ranking *ranks) {
    const int64_t enough =
        job->offsets ? job->offsets[query + 1] - job->offsets[query] + 1 : job->most_wanted;
    return nearest_begin(ranks, enough < job->most_wanted ? enough : job->most_wanted,
                         row_ranking_of(INT32_MAX, 0), false);
}

void TYPED(store_listing)(const row_listing *job, int64_t query, const nearest *found);

static inline separation separation_from(const spi_search *job, int64_t query, int64_t row) {
    return TYPED(separation_of)(row_at(queries_of(job), query), row_at(&job->clouds, row),
                                job->clouds.dims);
}

/* For a point whose plain squared distance is possibly in reach. */
static inline bool is_neighbour(const spi_search *job, reach within, int64_t query, int64_t row,
                                real squared) {
    return (job->include_self || row != query) &&
           (squared <= within.surely || is_in_reach(job, separation_from(job, query, row)));
}
