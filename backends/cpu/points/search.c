/* Nearest neighbours. Queries are taken in the order of a tree, so that each finds in the cache
 * what the last one read. */
#include "nearest.h"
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
static inline ranking least_rank(const tree *it, branch at, const point *query) {
    const box *around = &it->boxes[at.node];
    return ranking_of(squared_distance_to_box(query, around), around->least_row);
}

static inline void scan(const leaf *it, const point *query, int32_t left_out, nearest *found) {
    real squared[LEAF_POINTS];
#pragma omp simd
    for (int slot = 0; slot < LEAF_POINTS; slot++)
        squared[slot] = squared_distance(query, it->at[0][slot], it->at[1][slot], it->at[2][slot]);
    /* Most are too far, and are dropped without a branch. */
    const real bound = ranking_squared(found->bound);
    int slots[LEAF_POINTS] = {0};
    int count = 0;
    for (int slot = 0; slot < LEAF_POINTS; slot++) {
        slots[count] = slot;
        count += squared[slot] <= bound;
    }
    for (int i = 0; i < count; i++) {
        const int32_t row = it->rows[slots[i]];
        const ranking rank = ranking_of(squared[slots[i]], row);
        if (rank < found->bound && row != left_out)
            nearest_add(found, rank);
    }
}

/* Depth first, and the more promising child first. */
static void walk(const tree *it, const point *query, int32_t left_out, nearest *found) {
    lead pending[MOST_DEPTH];
    int count = 0;
    pending[count++] = (lead){0, root_of(it)};
    while (count > 0) {
        lead next = pending[--count];
        while (next.least < found->bound && next.at.leaves > 1) {
            const lead left = {least_rank(it, left_of(next.at), query), left_of(next.at)};
            const lead right = {least_rank(it, right_of(next.at), query), right_of(next.at)};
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
            scan(&it->leaves[next.at.first], query, left_out, found);
    }
}

static void store(const spi_search *job, int64_t query, const nearest *found) {
    const int64_t first = query * job->k;
    real *distance = job->distance;
    for (int64_t i = 0; i < job->k; i++) {
        const ranking rank = i < found->count ? found->ranks[i] : ranking_of(INFINITY, NO_ROW);
        store_row(job->index, job->index_dtype, first + i, ranking_row(rank));
        distance[first + i] = real_root(ranking_squared(rank));
    }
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

static void search_leaf(const spi_search *job, int64_t cloud, const leaf *queries, ranking *ranks) {
    const tree it = tree_of(&job->clouds, job->structure, cloud);
    const bool can_find = *it.finite_points > 0 && job->squared_limit >= 0;
    for (int slot = 0; slot < LEAF_POINTS && queries->rows[slot] != NO_ROW; slot++) {
        const point query = point_of_leaf(queries, slot);
        prefetch_results(job, query.row);
        nearest found = {ranks, job->k, 0, ranking_of((real)job->squared_limit, INT32_MAX)};
        if (can_find && is_finite(&query))
            walk(&it, &query, job->include_self ? NO_ROW : query.row, &found);
        nearest_sort(&found);
        store(job, query.row, &found);
    }
}

static int64_t cloud_of_leaf(const spi_clouds *clouds, int64_t number) {
    int64_t cloud = 0;
    for (int64_t span = clouds->count; span > 1; span -= span / 2)
        if (first_leaf(clouds, cloud + span / 2) <= number)
            cloud += span / 2;
    return cloud;
}

geodet_status TYPED(trees_search)(const spi_search *job, const spi_call *call) {
    const spi_clouds *queries = job->queries ? job->queries : &job->clouds;
    const leaf *leaves = job->queries ? call->workspace : job->structure;
    if (job->queries)
        SPI_TRY(TYPED(trees_build)(queries, call->workspace, call));

    const int64_t most_found = job->k < job->clouds.rows ? job->k : job->clouds.rows;
    const int threads = team_size(queries->rows * (1 + most_found / 8));
    const int64_t stride = (most_found * (int64_t)sizeof(ranking) / CACHE_LINE + 2) * CACHE_LINE;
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
