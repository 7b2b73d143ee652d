/* Neighbours in row order. A branch is skipped if it is out of reach, or if its least row comes
 * after the list's last, so a ball with far more than k points is not searched through. */
#include "queries.h"

typedef struct ball {
    const spi_search *job;
    const tree *searched;
    point centre;
    reach within;
    nearest found;
} ball;

static inline bool can_add(const ball *around, branch at) {
    const box *extent = &around->searched->boxes[at.node];
    return (row_ranking_of(extent->least_row, 0) < around->found.bound) &
           (squared_distance_to_box(&around->centre, extent) <= around->within.possibly);
}

static inline uint32_t slots_before(const leaf *bucket, int32_t row) {
    uint32_t before = 0;
#pragma omp simd reduction(| : before)
    for (int slot = 0; slot < LEAF_POINTS; slot++)
        before |= SLOT_BITS[slot] & -(uint32_t)(bucket->rows[slot] < row);
    return before;
}

static inline void scan(ball *around, const leaf *bucket) {
    real squared[LEAF_POINTS];
    uint32_t near = measure_leaf(bucket, &around->centre, around->within.possibly, squared);
    near &= slots_before(bucket, ranking_row(ranking_swapped(around->found.bound)));
    for (; near; near &= near - 1) {
        const int slot = __builtin_ctz(near);
        const int32_t row = bucket->rows[slot];
        const ranking rank = row_ranking_of(row, squared[slot]);
        if (rank < around->found.bound &&
            is_neighbour(around->job, around->within, around->centre.row, row, squared[slot]))
            nearest_add(&around->found, rank);
    }
}

/* Depth first, and the child with the lesser row first. */
static void walk(ball *around) {
    const box *boxes = around->searched->boxes;
    branch pending[MOST_DEPTH];
    int count = 0;
    pending[count++] = root_of(around->searched);
    while (count > 0) {
        const branch next = pending[--count];
        if (row_ranking_of(boxes[next.node].least_row, 0) >= around->found.bound)
            continue;
        if (next.leaves == 1) {
            scan(around, &around->searched->leaves[next.first]);
            continue;
        }
        const branch children[] = {left_of(next), right_of(next)};
        const int first = boxes[children[1].node].least_row < boxes[children[0].node].least_row;
        pending[count] = children[!first];
        count += can_add(around, children[!first]);
        pending[count] = children[first];
        count += can_add(around, children[first]);
    }
}

static void list_leaf(const void *shared, const query_leaf *queries, void *scratch) {
    const row_listing *job = shared;
    const int64_t k = job->search->k;
    ball around = {job->search, &queries->searched, .within = TYPED(reach_of)(job->search)};
    for (int slot = 0; slot < LEAF_POINTS && queries->points->rows[slot] != NO_ROW; slot++) {
        around.centre = point_of_leaf(queries->points, slot);
        const int64_t row = around.centre.row;
        prefetch_results(job->search, job->offsets ? job->offsets[row] : row * k,
                         job->offsets ? job->offsets[row + 1] : (row + 1) * k);
        around.found = listing_begin(job, row, scratch);
        if (*queries->searched.finite_points > 0 && is_finite(&around.centre))
            walk(&around);
        nearest_sort(&around.found);
        TYPED(store_listing)(job, row, &around.found);
    }
}

geodet_status OF_TREES(list)(const row_listing *job, const spi_call *call) {
    return OF_TREES(for_each_leaf)(&(leaf_loop){job->search, list_leaf, job, job->most_wanted},
                                   call);
}
