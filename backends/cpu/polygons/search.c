/* Points come in no order, so each step of a search misses the cache. While one point takes its
 * last step, later ones therefore take their earlier steps, and ask for the memory of the next. */
#include "search.h"

#include "pairs.h"
#include "trees.h"

enum { QUEUE = 256, LEAD = 12 };

typedef int32_t verdicts __attribute__((vector_size(16)));
typedef int64_t verdict_pairs __attribute__((vector_size(16)));

/* A point of the batch, and a polygon whose box holds it. */
typedef struct candidate {
    int32_t slot;
    int32_t polygon;
} candidate;

typedef struct searcher {
    batch *batch;
    spot spots[BATCH];
    sides probes[BATCH]; /* NaN for a point that is not finite */
    candidate queue[QUEUE + SPI_FULL_BUCKET];
    int queued;
} searcher;

/* Into the second cache, which can wait for more lines at once than the first. */
#define FETCH(address) __builtin_prefetch(address, 0, 2)

static inline bool all_hold(verdicts each) {
    const verdict_pairs halves = (verdict_pairs)each;
    return (halves[0] & halves[1]) == -1;
}

static inline void accept(batch *it, candidate match) {
    const int64_t earlier = it->found[match.slot]++;
    if (match.polygon < it->lowest[match.slot])
        it->lowest[match.slot] = match.polygon;
    if (it->goal != FIND_ALL)
        return;
    const spi_pairs *pairs = &it->job->pairs;
    const int64_t row = it->rows[match.slot];
    const int64_t at = pairs->offsets[row] + earlier;
    if (at < pairs->offsets[row + 1]) {
        store_integer(pairs->first, pairs->dtype, at, row);
        store_integer(pairs->second, pairs->dtype, at, match.polygon);
    }
}

/* `owner` is as for locate_in_tree. */
static inline bool matches(const searcher *it, candidate pair, int32_t owner) {
    const spi_join *job = it->batch->job;
    const grid *index = it->batch->grid;
    const record *of = &index->records[pair.polygon];
    const spot p = it->spots[pair.slot];
    if (owner < 0 && all_hold(of->inner < it->probes[pair.slot]))
        return true;
    const double reach = job->polygons.grow ? job->polygons.grow[pair.polygon] : 0;
    const spi_tree_node *tree = tree_of(&job->polygons, pair.polygon);
    const unsigned found =
        of->end_ring - of->first_ring == 1
            ? locate_in_ring(&index->runs, p, reach, of->first_vertex, of->end_vertex)
        : tree ? locate_in_tree(&index->runs, tree, p, reach, owner)
               : locate_in_rings(&index->runs, p, reach, of->first_ring, of->end_ring);
    return found & ON_EDGE ? job->takes_boundary || reach > 0 : found != 0;
}

static void settle_queue(searcher *it) {
    batch *points = it->batch;
    const grid *index = points->grid;
    const double *grow = points->job->polygons.grow;
    const spi_plane_points *vertices = &index->runs.vertices;
    for (int i = -2 * LEAD; i < it->queued; i++) {
        if (i + 2 * LEAD < it->queued) {
            const int32_t polygon = it->queue[i + 2 * LEAD].polygon;
            FETCH(&index->records[polygon]);
            if (grow)
                FETCH(&grow[polygon]);
        }
        if (i + LEAD >= 0 && i + LEAD < it->queued) {
            const record *of = &index->records[it->queue[i + LEAD].polygon];
            const int64_t last = of->end_vertex - 1;
            FETCH(spot_address(vertices, of->first_vertex));
            FETCH(spot_address(vertices, (of->first_vertex + last) / 2));
            FETCH(spot_address(vertices, last));
        }
        if (i < 0)
            continue;
        const candidate pair = it->queue[i];
        if ((points->goal != FIND_LOWEST || pair.polygon < points->lowest[pair.slot]) &&
            matches(it, pair, -1))
            accept(points, pair);
    }
    it->queued = 0;
}

/* There are at most SPI_FULL_BUCKET entries. */
static inline void queue_entries(searcher *it, int slot, uint32_t first, uint32_t end) {
    const entry *entries = it->batch->grid->entries;
    const sides probe = it->probes[slot];
    int queued = it->queued;
    for (uint32_t at = first; at < end; at++) {
        it->queue[queued] = (candidate){slot, entries[at].polygon};
        queued += all_hold(entries[at].outer <= probe);
    }
    it->queued = queued;
    if (queued >= QUEUE)
        settle_queue(it);
}

static void walk_tree(searcher *search, int slot, const spi_tree_node *root) {
    batch *points = search->batch;
    for (const spi_tree_node *node = root; node < root + root->size;) {
        const bool wanted = points->goal != FIND_LOWEST || node->polygon < points->lowest[slot];
        const node_relation relation =
            wanted ? relate(&points->grid->runs, node, search->spots[slot]) : OUTSIDE_ALL;
        if (relation == OUTSIDE_ALL) {
            node += node->size;
        } else if (relation == INSIDE_ALL && (node->holders == 0 || points->goal == FIND_COUNT)) {
            points->found[slot] += node->holders;
            node += node->size;
        } else {
            const candidate pair = {slot, node->polygon};
            if (node->size == 1 && matches(search, pair, node->ring))
                accept(points, pair);
            node++;
        }
    }
}

static void visit_level(searcher *it, const level *in) {
    const grid *index = it->batch->grid;
    const int size = it->batch->size;
    const uint32_t *starts[BATCH];
    for (int slot = 0; slot < size; slot++) {
        const double *at = it->spots[slot].at;
        starts[slot] = &index->starts[bucket_of(in, cell_along(at[X], in->scale),
                                                cell_along(at[Y], in->scale))];
        FETCH(starts[slot]);
    }
    for (int slot = -LEAD; slot < size; slot++) {
        if (slot + LEAD < size) {
            const char *first = (const char *)&index->entries[starts[slot + LEAD][0]];
            const char *end = (const char *)&index->entries[starts[slot + LEAD][1]];
            FETCH(first);
            FETCH(first + (end - first) / 2);
            FETCH(end - (end > first));
        }
        if (slot >= 0)
            queue_entries(it, slot, starts[slot][0], starts[slot][1]);
    }
}

void batch_search(batch *it) {
    searcher search = {.batch = it};
    for (int slot = 0; slot < it->size; slot++) {
        const spot p = spot_of(&it->job->points, it->rows[slot]);
        const float x = spot_is_finite(p) ? (float)p.at[X] : NAN;
        const float y = (float)p.at[Y];
        search.spots[slot] = p;
        search.probes[slot] = (sides){x, y, -x, -y};
        it->lowest[slot] = NO_POLYGON;
        it->found[slot] = 0;
    }
    if (!it->grid)
        return;
    const spi_tree_node *all = it->job->polygons.trees.all;
    for (int slot = 0; all && slot < it->size; slot++)
        if (spot_is_finite(search.spots[slot]))
            walk_tree(&search, slot, all);
    for (int32_t i = 0; !all && i < *it->grid->level_count; i++)
        visit_level(&search, &it->grid->levels[i]);
    settle_queue(&search);
}
