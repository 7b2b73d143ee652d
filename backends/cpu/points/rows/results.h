/* Writing a query's neighbours. The methods go by plain squared distances, so the rare ones that
 * left the precision's range are put right here. */
#pragma once

#include "integers.h"
#include "nearest.h"
#include "points/method.h"
#include "separation.h"

enum { NO_ROW = -1 };

static inline void store_neighbour(const spi_search *job, int64_t at, int32_t row, real distance) {
    store_integer(job->index, job->index_dtype, at, row);
    ((real *)job->distance)[at] = distance;
}

/* Adds the missing neighbours, after it has searched again if a square left the range. */
void TYPED(mend_nearest)(const spi_search *job, int64_t cloud, int64_t query, nearest found);

/* The list is sorted, and may be overwritten. */
static inline void store_nearest(const spi_search *job, int64_t cloud, int64_t query,
                                 nearest found) {
    const int64_t first = query * job->k;
    for (int64_t i = 0; i < found.count; i++)
        store_neighbour(job, first + i, ranking_row(found.ranks[i]),
                        real_root(ranking_squared(found.ranks[i])));
    const int64_t other = !job->queries && found.count > 0 && ranking_row(found.ranks[0]) == query;
    if (found.count < job->k ||
        (other < found.count && ranking_squared(found.ranks[other]) <= REAL_MIN))
        TYPED(mend_nearest)(job, cloud, query, found);
}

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

/* One query's places in a row_listing. */
typedef struct row_cursor {
    int64_t query;
    int64_t first;
    int64_t room;
    int64_t found; /* above the room only if the offsets are wrong */
} row_cursor;

static inline row_cursor cursor_begin(const row_listing *job, int64_t query) {
    if (!job->offsets)
        return (row_cursor){query, query * job->search->k, job->search->k, 0};
    return (row_cursor){query, job->offsets[query], job->offsets[query + 1] - job->offsets[query],
                        0};
}

/* Rows that are possibly in reach come in order. Returns whether the query wants more. */
static inline bool cursor_offer(const spi_search *job, reach within, row_cursor *cursor,
                                int32_t row, real squared) {
    if (!is_neighbour(job, within, cursor->query, row, squared))
        return true;
    const int64_t place = cursor->found++;
    if (place == cursor->room)
        return false;
    store_neighbour(job, cursor->first + place, row,
                    is_ordinary(squared)
                        ? real_root(squared)
                        : TYPED(distance_of)(separation_from(job, cursor->query, row)));
    return place + 1 < job->k;
}

void TYPED(cursor_finish)(const row_listing *job, const row_cursor *cursor);
