/* Counting neighbours. A leaf of queries goes down the tree together. A query takes the count of a
 * branch that is wholly in its reach, so it visits only the leaves that its ball's surface cuts. */
#include "clones.h"
#include "queries.h"

typedef struct counting {
    const spi_search *search;
    int64_t *counts;
} counting;

typedef struct tally {
    const spi_search *job;
    const query_leaf *queries;
    reach within;
    int32_t enough;
    int32_t counts[LEAF_POINTS]; /* with the query itself, if it is one of the points */
} tally;

static inline real farthest_place(real from, real low, real high) {
    return from - low > high - from ? low : high;
}

/* Adds `points` for those of the open queries that have all the box in reach. Returns those that
 * may have a part of it, and still want more. */
static inline uint32_t settle(tally *state, uint32_t open, const box *extent, int32_t points) {
    const leaf *queries = state->queries->points;
    const box around = *extent;
    const reach within = state->within;
    const int32_t enough = state->enough;
    uint32_t cut = 0;
#pragma omp simd reduction(| : cut)
    for (int slot = 0; slot < LEAF_POINTS; slot++) {
        const span squared = span_to_box(queries, slot, &around);
        const uint32_t own = SLOT_BITS[slot] & open;
        const int32_t whole = -(int32_t)((own != 0) & (squared.most <= within.surely));
        state->counts[slot] += points & whole;
        cut |= own & ~(uint32_t)whole &
               -(uint32_t)((squared.least <= within.possibly) & (state->counts[slot] < enough));
    }
    return cut;
}

/* The same for a reach too short to square, in which a box of duplicates can still be whole. */
static uint32_t settle_close(tally *state, uint32_t open, const box *extent, int32_t points) {
    for (uint32_t rest = open; rest; rest &= rest - 1) {
        const int slot = __builtin_ctz(rest);
        const point query = point_of_leaf(state->queries->points, slot);
        real corner[AXES];
        for (int axis = 0; axis < AXES; axis++)
            corner[axis] = farthest_place(query.at[axis], extent->low[axis], extent->high[axis]);
        const separation apart = TYPED(separation_of)(query.at, corner, AXES);
        if (apart.range == CLOSE && is_in_reach(state->job, apart)) {
            state->counts[slot] += points;
            open &= ~SLOT_BITS[slot];
        }
    }
    return open;
}

static inline int32_t count_in_leaf(const tally *state, const point *query, const leaf *bucket) {
    const reach within = state->within;
    int32_t count = 0;
    if (within.surely == within.possibly) {
        for (int slot = 0; slot < LEAF_POINTS; slot++)
            count += squared_distance_to_slot(query, bucket, slot) <= within.surely ? 1 : 0;
        return count;
    }
    real squared[LEAF_POINTS];
    for (uint32_t near = measure_leaf(bucket, query, within.possibly, squared); near;
         near &= near - 1) {
        const int32_t row = bucket->rows[__builtin_ctz(near)];
        count += is_in_reach(state->job, separation_from(state->job, query->row, row));
    }
    return count;
}

/* NOLINTNEXTLINE(misc-no-recursion): a balanced tree is under 32 deep */
KERNEL void descend(tally *state, branch at, uint32_t open) {
    const tree *searched = &state->queries->searched;
    const int32_t points = (int32_t)points_under(searched, at);
    open = settle(state, open, &searched->boxes[at.node], points);
    if (state->within.surely < 0)
        open = settle_close(state, open, &searched->boxes[at.node], points);
    if (open && at.leaves > 1) {
        descend(state, left_of(at), open);
        descend(state, right_of(at), open);
        return;
    }
    for (; open; open &= open - 1) {
        const int slot = __builtin_ctz(open);
        const point query = point_of_leaf(state->queries->points, slot);
        state->counts[slot] += count_in_leaf(state, &query, &searched->leaves[at.first]);
    }
}

static void count_leaf(const void *shared, const query_leaf *queries, void *scratch) {
    (void)scratch;
    const counting *job = shared;
    const int64_t limit = job->search->k;
    const int self = !job->search->include_self;
    tally state = {job->search, queries, TYPED(reach_of)(job->search),
                   .enough = limit < INT32_MAX ? (int32_t)limit + self : INT32_MAX};
    if (*queries->searched.finite_points > 0)
        descend(&state, root_of(&queries->searched), finite_slots(queries->points));
    for (int slot = 0; slot < LEAF_POINTS && queries->points->rows[slot] != NO_ROW; slot++) {
        /* A point with any neighbour is one of its own. */
        const int64_t count = state.counts[slot] > 0 ? state.counts[slot] - self : 0;
        job->counts[queries->points->rows[slot]] = count < limit ? count : limit;
    }
}

geodet_status OF_TREES(count)(const spi_search *job, int64_t *counts, const spi_call *call) {
    counting shared = {.search = job};
    shared.counts = counts;
    return OF_TREES(for_each_leaf)(&(leaf_loop){job, count_leaf, &shared, 0, 0}, call);
}
