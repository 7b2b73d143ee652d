/* Nearest neighbours. Queries are taken in the order of a tree, so that each finds in the cache
 * what the last one read. */
#include "nearest.h"
#include "rescaled.h"
#include "spi_host.h"
#include "team.h"
#include "tree.h"

enum { MOST_DEPTH = 32, LEAVES_AT_A_TIME = 8, CACHE_LINE = 64 };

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

/* Points whose squared distance is above `reach` are known to be too far. */
static inline void scan(const leaf *bucket, const point *query, int32_t left_out, real reach,
                        nearest *found) {
#define FOUR_BITS(first) 1U << (first), 2U << (first), 4U << (first), 8U << (first)
    static const uint32_t bits[LEAF_POINTS] = {FOUR_BITS(0),  FOUR_BITS(4),  FOUR_BITS(8),
                                               FOUR_BITS(12), FOUR_BITS(16), FOUR_BITS(20),
                                               FOUR_BITS(24), FOUR_BITS(28)};
    real squared[LEAF_POINTS];
    uint32_t near = 0;
#pragma omp simd reduction(| : near)
    for (int slot = 0; slot < LEAF_POINTS; slot++) {
        squared[slot] =
            squared_distance(query, bucket->at[0][slot], bucket->at[1][slot], bucket->at[2][slot]);
        near |= bits[slot] & -(uint32_t)(squared[slot] <= reach);
    }
    for (; near; near &= near - 1) {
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

static void store(const spi_search *job, int64_t query, const nearest *found) {
    const int64_t first = query * job->k;
    real *distance = job->distance;
    for (int64_t i = 0; i < job->k; i++) {
        const ranking rank = i < found->count ? found->ranks[i] : ranking_of(INFINITY, NO_ROW);
        store_integer(job->index, job->index_dtype, first + i, ranking_row(rank));
        distance[first + i] = real_root(ranking_squared(rank));
    }
}

/* Whether a neighbour is missing with no limit, or is too near to square and is not the query. */
static inline bool may_be_out_of_range(const spi_search *job, const point *query,
                                       const nearest *found) {
    const int64_t other =
        !job->queries && found->count > 0 && ranking_row(found->ranks[0]) == query->row;
    return (found->count < job->k && job->squared_limit == REAL_MAX) ||
           (other < found->count && ranking_squared(found->ranks[other]) <= REAL_MIN);
}

/* In the tree's order, a query's results land far from the last one's. */
static inline __attribute__((always_inline)) void prefetch_results(const spi_search *job,
                                                                   int64_t query) {
    const int64_t index_bytes = job->index_dtype == GEODET_INT32 ? 4 : 8;
    const int64_t ends[] = {query * job->k, (query + 1) * job->k - 1};
    for (int i = 0; i < 2; i++) {
        __builtin_prefetch((char *)job->index + ends[i] * index_bytes, 1);
        __builtin_prefetch((real *)job->distance + ends[i], 1);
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
            squared[slot] = lesser(
                squared_distance(&to, home->at[0][slot], home->at[1][slot], home->at[2][slot]),
                limit);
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

static void search_leaf(const spi_search *job, int64_t cloud, const leaf *queries, ranking *ranks) {
    const tree kd_tree = tree_of(&job->clouds, job->structure, cloud);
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
        prefetch_results(job, query.row);
        nearest found = nearest_begin(ranks, job->k, ranking_of(limit, INT32_MAX));
        if (can_find && is_finite(&query)) {
            if (plan.is_home)
                scan(queries, &query, left_out, plan.reaches[slot], &found);
            for (int i = 0; i < plan.count && plan.branches[i].least < found.bound; i++)
                walk(&kd_tree, plan.branches[i].at, &query, left_out, &found);
        }
        nearest_sort(&found);
        store(job, query.row, &found);
        if (may_be_out_of_range(job, &query, &found) && is_finite(&query))
            TYPED(mend_search)(job, cloud, &query);
    }
}

static int64_t cloud_of_leaf(const spi_clouds *clouds, int64_t number) {
    int64_t cloud = 0;
    for (int64_t span = clouds->count; span > 1; span -= span / 2)
        if (first_leaf(clouds, cloud + span / 2) <= number)
            cloud += span / 2;
    return cloud;
}

DECLARE_TYPED(points_search);
geodet_status TYPED(points_search)(const spi_search *job, const spi_call *call) {
    const spi_clouds *queries = job->queries ? job->queries : &job->clouds;
    const leaf *leaves = job->queries ? call->workspace : job->structure;
    if (job->queries)
        SPI_TRY(TYPED(points_build)(queries, call->workspace, call));

    const int64_t most_found = job->k < job->clouds.rows ? job->k : job->clouds.rows;
    const int threads = team_size(queries->rows * (1 + most_found / 8));
    const int64_t room = most_found > LONGEST_TINY_LIST ? most_found : LONGEST_TINY_LIST;
    const int64_t stride = (room * (int64_t)sizeof(ranking) / CACHE_LINE + 2) * CACHE_LINE;
    const int64_t bytes = threads * stride;
    SPI_TRY(spi_host_admit((double)bytes, 0, "the lists of neighbours", call->error));
    char *lists = aligned_alloc(CACHE_LINE, (size_t)bytes);
    if (!lists)
        return SPI_FAIL(call->error, GEODET_ERROR_MEMORY,
                        "the host refused %lld bytes for lists of neighbours", (long long)bytes);

    const int64_t total = all_leaves(queries);
    double reported = 0;
#pragma omp parallel for schedule(monotonic : dynamic, LEAVES_AT_A_TIME) num_threads(threads)
    for (int64_t number = 0; number < total; number++) {
        team_report(call, number, total, &reported);
        const int64_t cloud = cloud_of_leaf(queries, number);
        const int64_t rows = queries->offsets[cloud + 1] - queries->offsets[cloud];
        if (number < first_leaf(queries, cloud) + leaves_for(rows))
            search_leaf(job, cloud, &leaves[number],
                        (ranking *)(lists + omp_get_thread_num() * stride));
    }
    free(lists);
    return GEODET_OK;
}

#if DEFINES_SLOTS
geodet_status points_search(const spi_search *job, const spi_call *call) {
    return FOR_PRECISION(&job->clouds, points_search)(job, call);
}
#endif
