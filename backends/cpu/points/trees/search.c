/* Nearest neighbours. */
#include "queries.h"

/* A branch, and a rank that none of its points is below. */
typedef struct lead {
    ranking least;
    branch at;
} lead;

/* With the least row in it, boxes that only tie are pruned too. */
static inline ranking least_rank(const tree *kd_tree, branch at, const point *query) {
    const box *around = &kd_tree->boxes[at.node];
    return ranking_of(squared_distance_to_box(query, around), around->least_row);
}

/* Points whose squared distance is above `limit` are known to be too far. */
static inline void scan(const leaf *bucket, const point *query, int32_t left_out, real limit,
                        nearest *found) {
    real squared[LEAF_POINTS];
    for (uint32_t near = measure_leaf(bucket, query, limit, squared); near; near &= near - 1) {
        const int slot = __builtin_ctz(near);
        const ranking rank = ranking_of(squared[slot], bucket->rows[slot]);
        if (rank < found->bound && bucket->rows[slot] != left_out)
            nearest_add(found, rank);
    }
}

/* Depth first, and the more promising child first. */
static inline void walk(const tree *kd_tree, branch top, const point *query, int32_t left_out,
                        nearest *found) {
    lead pending[MOST_DEPTH];
    int count = 0;
    pending[count++] = (lead){least_rank(kd_tree, top, query), top};
    while (count > 0) {
        lead next = pending[--count];
        while (next.least < found->bound && next.at.leaves > 1) {
            const lead left = {least_rank(kd_tree, left_of(next.at), query), left_of(next.at)};
            const lead right = {least_rank(kd_tree, right_of(next.at), query), right_of(next.at)};
            if (left.least < right.least) {
                next = left;
                pending[count] = right;
            } else {
                next = right;
                pending[count] = left;
            }
            count += pending[count].least < found->bound;
        }
        if (next.least < found->bound)
            scan(&kd_tree->leaves[next.at.first], query, left_out, ranking_squared(found->bound),
                 found);
    }
}

/* What the queries of a leaf share. If they are the tree's own points, each starts in that leaf and
 * then tries the branches beside its path, and none has to come down from the root. */
typedef struct approach {
    bool is_home;
    real reaches[LEAF_POINTS]; /* within which each has enough neighbours at home */
    int count;
    lead branches[MOST_DEPTH]; /* in order of their least rank for any of the queries */
} approach;

/* Between the boxes' nearest places, so that no two points of theirs give less. */
static real squared_gap(const box *from, const box *to) {
    point nearest_place;
    for (int axis = 0; axis < AXES; axis++)
        nearest_place.at[axis] = lesser(greater(to->low[axis], from->low[axis]), from->high[axis]);
    return squared_distance_to_box(&nearest_place, to);
}

static void list_branches(const tree *kd_tree, int32_t home, approach *plan) {
    branch beside[MOST_DEPTH];
    branch at = root_of(kd_tree);
    for (plan->count = 0; at.leaves > 1; plan->count++) {
        const bool goes_left = home < right_of(at).first;
        beside[plan->count] = goes_left ? right_of(at) : left_of(at);
        at = goes_left ? left_of(at) : right_of(at);
    }
    for (int listed = 0; listed < plan->count; listed++) {
        const branch next = beside[plan->count - 1 - listed];
        const box *around = &kd_tree->boxes[next.node];
        const ranking least =
            ranking_of(squared_gap(&kd_tree->boxes[at.node], around), around->least_row);
        int place = listed;
        for (; place > 0 && plan->branches[place - 1].least > least; place--)
            plan->branches[place] = plan->branches[place - 1];
        plan->branches[place] = (lead){least, next};
    }
}

/* Sorts the distances within the leaf, for all its points side by side. A NaN counts as the limit.
 */
static void find_reaches(const leaf *home, int64_t wanted, real limit, real *reaches) {
    real least[LONGEST_TINY_LIST + 1][LEAF_POINTS];
    const int kept = wanted <= LONGEST_TINY_LIST + 1 ? (int)wanted : 1;
    for (int rank = 0; rank < kept; rank++)
        for (int slot = 0; slot < LEAF_POINTS; slot++)
            least[rank][slot] = limit;
    for (int other = 0; other < LEAF_POINTS && kept == wanted; other++) {
        const point to = point_of_leaf(home, other);
        real squared[LEAF_POINTS];
#pragma omp simd
        for (int slot = 0; slot < LEAF_POINTS; slot++)
            squared[slot] = lesser(squared_distance_to_slot(&to, home, slot), limit);
        for (int rank = 0; rank < kept; rank++) {
#pragma omp simd
            for (int slot = 0; slot < LEAF_POINTS; slot++) {
                const real old = least[rank][slot];
                const real next = squared[slot];
                least[rank][slot] = lesser(old, next);
                squared[slot] = greater(old, next);
            }
        }
    }
    memcpy(reaches, least[kept - 1], sizeof least[0]);
}

static void search_leaf(const void *shared, const query_leaf *asking, void *ranks) {
    const spi_search *job = shared;
    const leaf *queries = asking->points;
    const tree kd_tree = asking->searched;
    const bool can_find = *kd_tree.finite_points > 0 && job->squared_limit >= 0;
    const real limit = (real)job->squared_limit;
    approach plan = {.is_home = !job->queries, .count = 1, .branches = {{0, root_of(&kd_tree)}}};
    if (can_find && plan.is_home && !isnan(queries->at[0][0])) {
        list_branches(&kd_tree, (int32_t)(queries - kd_tree.leaves), &plan);
        find_reaches(queries, job->k + !job->include_self, limit, plan.reaches);
    }
    for (int slot = 0; slot < LEAF_POINTS && queries->rows[slot] != NO_ROW; slot++) {
        const point query = point_of_leaf(queries, slot);
        const int32_t left_out = job->include_self ? NO_ROW : query.row;
        prefetch_results(job, query.row * job->k, (query.row + 1) * job->k);
        nearest found =
            nearest_begin(ranks, most_neighbours(job), ranking_of(limit, INT32_MAX), true);
        if (can_find && is_finite(&query)) {
            if (plan.is_home)
                scan(queries, &query, left_out, plan.reaches[slot], &found);
            for (int i = 0; i < plan.count && plan.branches[i].least < found.bound; i++)
                walk(&kd_tree, plan.branches[i].at, &query, left_out, &found);
        }
        nearest_sort(&found);
        TYPED(store_nearest)(job, asking->cloud, query.row, &found);
    }
}

geodet_status OF_TREES(find_nearest)(const spi_search *job, const spi_call *call) {
    return OF_TREES(for_each_leaf)(&(leaf_loop){job, search_leaf, job, most_neighbours(job)}, call);
}
