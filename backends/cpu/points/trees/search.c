/* Nearest neighbours. */
#include "queries.h"

enum { MOST_GUESSES = 3 };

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

/* The nearest within the squared distance `limit`. */
static inline nearest gather(const spi_search *job, const query_leaf *queries, const approach *plan,
                             int slot, real limit, ranking *ranks) {
    const point query = point_of_leaf(queries->points, slot);
    const int32_t left_out = job->include_self ? NO_ROW : query.row;
    nearest found = nearest_begin(ranks, most_neighbours(job), ranking_of(limit, INT32_MAX), true);
    if (plan->is_home)
        scan(queries->points, &query, left_out, lesser(plan->reaches[slot], limit), &found);
    for (int i = 0; i < plan->count && plan->branches[i].least < found.bound; i++)
        walk(&queries->searched, plan->branches[i].at, &query, left_out, &found);
    nearest_sort(&found);
    return found;
}

/* A running mean, which starts afresh where the points become much denser. */
static real usual_after(real usual, real needed) {
    return usual < 4 * needed ? (usual + needed) / 2 : needed;
}

/* A long list is cheapest to fill if little more than it needs is offered. So a query first looks
 * only a little farther than the last ones had to, and again if that was not enough. The count
 * within a squared distance grows about as that does, and varies by about its own root. */
static nearest gather_by_guess(const spi_search *job, const query_leaf *queries,
                               const approach *plan, int slot, real *usual, ranking *ranks) {
    const int64_t k = most_neighbours(job);
    const real limit = (real)job->squared_limit;
    real guess = k > LONGEST_TINY_LIST ? *usual * (1 + 2 / real_root((real)k)) : limit;
    for (int tries = 1;; tries++) {
        const nearest found = gather(job, queries, plan, slot, lesser(guess, limit), ranks);
        if (found.count == k && k > LONGEST_TINY_LIST)
            *usual = usual_after(*usual, ranking_squared(found.bound));
        if (found.count == k || !(guess < limit))
            return found;
        guess = tries < MOST_GUESSES && guess > 0
                    ? guess * (real)(4 * k) / (real)(3 * found.count + 1)
                    : limit;
    }
}

static void search_leaf(const void *shared, const query_leaf *queries, void *ranks) {
    const spi_search *job = shared;
    const tree *kd_tree = &queries->searched;
    const leaf *points = queries->points;
    const bool can_find = *kd_tree->finite_points > 0 && job->squared_limit >= 0;
    approach plan = {.is_home = !job->queries, .count = 1, .branches = {{0, root_of(kd_tree)}}};
    if (can_find && plan.is_home && !isnan(points->at[0][0])) {
        list_branches(kd_tree, (int32_t)(points - kd_tree->leaves), &plan);
        find_reaches(points, job->k + !job->include_self, (real)job->squared_limit, plan.reaches);
    }
    real usual = INFINITY; /* squared distance to the last neighbour */
    for (int slot = 0; slot < LEAF_POINTS && points->rows[slot] != NO_ROW; slot++) {
        const int64_t row = points->rows[slot];
        prefetch_results(job, row * job->k, (row + 1) * job->k);
        const nearest found = can_find && !isnan(points->at[0][slot])
                                  ? gather_by_guess(job, queries, &plan, slot, &usual, ranks)
                                  : nearest_begin(ranks, most_neighbours(job), 0, true);
        store_nearest(job, queries->cloud, row, found);
    }
}

geodet_status OF_TREES(find_nearest)(const spi_search *job, const spi_call *call) {
    return OF_TREES(for_each_leaf)(
        &(leaf_loop){job, search_leaf, job, most_neighbours(job), most_neighbours(job)}, call);
}
