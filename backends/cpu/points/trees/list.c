/* Neighbours in row order. A leaf of queries gathers the points that any of them reaches, sorts
 * those by row once, and deals them out. Under a limit it does so for one window of rows after
 * another, and skips the branches that start later, so a ball with far more than k points is not
 * searched through. */
#include "clones.h"
#include "queries.h"

enum { AMPLE_WINDOW = 1 << 16 };

typedef struct dealing {
    const row_listing *job;
    const query_leaf *queries;
    reach within;
    uint32_t open; /* the queries that want more */
    int32_t first_row;
    nearest window; /* its bound is the window's end */
    row_cursor cursors[LEAF_POINTS];
} dealing;

/* By row. `place` counts the slots from the tree's first. */
static inline ranking ranking_of_place(int32_t row, int32_t place) {
    return (ranking)(uint32_t)row << REAL_BITS | (uint32_t)place;
}

static inline int32_t row_of(ranking rank) {
    return (int32_t)(rank >> REAL_BITS);
}

/* The points of all the queries' lists, unless those are very long. */
static int64_t window_capacity(const row_listing *job) {
    const int64_t all = LEAF_POINTS * job->most_wanted;
    const int64_t ample = AMPLE_WINDOW + 2 * job->most_wanted;
    return all < ample ? all : ample;
}

static inline uint32_t slots_near_box(const leaf *queries, const box *extent, real limit) {
    const box around = *extent;
    uint32_t near = 0;
#pragma omp simd reduction(| : near)
    for (int slot = 0; slot < LEAF_POINTS; slot++)
        near |= SLOT_BITS[slot] & -(uint32_t)(span_to_box(queries, slot, &around).least <= limit);
    return near;
}

static inline uint32_t slots_between(const leaf *bucket, int32_t first_row, int32_t end_row) {
    uint32_t between = 0;
#pragma omp simd reduction(| : between)
    for (int slot = 0; slot < LEAF_POINTS; slot++)
        between |= SLOT_BITS[slot] &
                   -(uint32_t)((bucket->rows[slot] >= first_row) & (bucket->rows[slot] < end_row));
    return between;
}

static inline void gather_leaf(dealing *state, int32_t number, uint32_t open) {
    const leaf *bucket = &state->queries->searched.leaves[number];
    const leaf *queries = state->queries->points;
    const real limit = state->within.possibly;
    uint32_t unreached = slots_between(bucket, state->first_row, row_of(state->window.bound));
    uint32_t reached = 0;
    real squared[LEAF_POINTS];
    /* A few queries often reach all the points, and a few points are quick to try by themselves. */
    for (; open && (unreached & (unreached - 1)); open &= open - 1) {
        const point query = point_of_leaf(queries, __builtin_ctz(open));
        reached |= unreached & measure_leaf(bucket, &query, limit, squared);
        unreached &= ~reached;
    }
    if (open && unreached) {
        const point last = point_of_leaf(bucket, __builtin_ctz(unreached));
        reached |= measure_leaf(queries, &last, limit, squared) & open ? unreached : 0;
    }
    for (; reached; reached &= reached - 1) {
        const int slot = __builtin_ctz(reached);
        const ranking rank = ranking_of_place(bucket->rows[slot], number * LEAF_POINTS + slot);
        if (rank < state->window.bound)
            nearest_add(&state->window, rank);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): a balanced tree is under 32 deep */
KERNEL void gather(dealing *state, branch at, uint32_t open) {
    const box *extent = &state->queries->searched.boxes[at.node];
    if (extent->least_row >= row_of(state->window.bound))
        return;
    open &= slots_near_box(state->queries->points, extent, state->within.possibly);
    if (open && at.leaves == 1) {
        gather_leaf(state, at.first, open);
    } else if (open) {
        gather(state, left_of(at), open);
        gather(state, right_of(at), open);
    }
}

KERNEL void deal(dealing *state) {
    const spi_search job = *state->job->search; /* which no store can change */
    const reach within = state->within;
    const leaf *queries = state->queries->points;
    for (int64_t i = 0; i < state->window.count && state->open; i++) {
        const int32_t place = ranking_row(state->window.ranks[i]);
        const point next = point_of_leaf(&state->queries->searched.leaves[place / LEAF_POINTS],
                                         place % LEAF_POINTS);
        real squared[LEAF_POINTS];
        for (uint32_t near = measure_leaf(queries, &next, within.possibly, squared) & state->open;
             near; near &= near - 1) {
            const int slot = __builtin_ctz(near);
            if (!cursor_offer(&job, within, &state->cursors[slot], next.row, squared[slot]))
                state->open &= ~SLOT_BITS[slot];
        }
    }
}

/* The rows from the cloud's first in which the open queries should all find their k, at the rate so
 * far. It is at least twice as many, since each window passes over the last one's leaves again. */
static double rows_to_try(const dealing *state, int64_t tried) {
    const int64_t k = state->job->search->k;
    int64_t fewest = k;
    for (uint32_t open = state->open; open; open &= open - 1) {
        const int64_t found = state->cursors[__builtin_ctz(open)].found;
        fewest = found < fewest ? found : fewest;
    }
    return (double)tried * (1 + (double)k / (double)(fewest + 1));
}

static void deal_windows(dealing *state, bool has_limit, ranking *ranks) {
    const spi_search *job = state->job->search;
    const int64_t first = job->clouds.offsets[state->queries->cloud];
    const int64_t rows = rows_of(&job->clouds, state->queries->cloud);
    for (int64_t tried = 0; state->open && tried < rows;) {
        const double wanted = !has_limit  ? INFINITY
                              : tried > 0 ? rows_to_try(state, tried)
                                          : 2 * (double)job->k;
        const int64_t end = first + (wanted < (double)rows ? (int64_t)wanted : rows);
        state->first_row = (int32_t)(first + tried);
        state->window = nearest_begin(ranks, window_capacity(state->job),
                                      ranking_of_place((int32_t)end, 0), false);
        gather(state, root_of(&state->queries->searched), state->open);
        nearest_sort(&state->window);
        deal(state);
        const bool is_cut_short = state->window.count == state->window.capacity;
        tried = (is_cut_short ? row_of(state->window.bound) + 1 : end) - first;
    }
}

static void list_leaf(const void *shared, const query_leaf *queries, void *scratch) {
    const row_listing *job = shared;
    dealing state = {job, queries, TYPED(reach_of)(job->search),
                     .open = finite_slots(queries->points)};
    bool has_limit = false;
    int count = 0;
    for (; count < LEAF_POINTS && queries->points->rows[count] != NO_ROW; count++) {
        const row_cursor cursor = state.cursors[count] =
            cursor_begin(job, queries->points->rows[count]);
        prefetch_results(job->search, cursor.first, cursor.first + cursor.room);
        has_limit |= cursor.room == job->search->k;
    }
    if (*queries->searched.finite_points > 0)
        deal_windows(&state, has_limit, scratch);
    for (int slot = 0; slot < count; slot++)
        TYPED(cursor_finish)(job, &state.cursors[slot]);
}

geodet_status OF_TREES(list)(const row_listing *job, const spi_call *call) {
    return OF_TREES(for_each_leaf)(
        &(leaf_loop){job->search, list_leaf, job, window_capacity(job), job->most_wanted}, call);
}
