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

static inline void accept(batch *points, candidate match) {
    const int64_t earlier = points->found[match.slot]++;
    if (match.polygon < points->lowest[match.slot])
        points->lowest[match.slot] = match.polygon;
    if (points->goal != FIND_ALL)
        return;
    const spi_pairs *pairs = &points->job->pairs;
    const int64_t row = points->rows[match.slot];
    const int64_t at = pairs->offsets[row] + earlier;
    if (at < pairs->offsets[row + 1]) {
        store_integer(pairs->first, pairs->dtype, at, row);
        store_integer(pairs->second, pairs->dtype, at, match.polygon);
    }
}

/* `owner` is as for locate_in_tree. */
static inline bool matches(const searcher *state, candidate pair, int32_t owner) {
    const spi_join *job = state->batch->job;
    const grid *index = state->batch->grid;
    const record *of = &index->records[pair.polygon];
    const spot p = state->spots[pair.slot];
    if (owner < 0 && all_hold(of->inner < state->probes[pair.slot]))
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

static void settle_queue(searcher *state) {
    batch *points = state->batch;
    const grid *index = points->grid;
    const double *grow = points->job->polygons.grow;
    const spi_plane_points *vertices = &index->runs.vertices;
    for (int i = -2 * LEAD; i < state->queued; i++) {
        if (i + 2 * LEAD < state->queued) {
            const int32_t polygon = state->queue[i + 2 * LEAD].polygon;
            FETCH(&index->records[polygon]);
            if (grow)
                FETCH(&grow[polygon]);
        }
        if (i + LEAD >= 0 && i + LEAD < state->queued) {
            const record *of = &index->records[state->queue[i + LEAD].polygon];
            const int64_t last = of->end_vertex - 1;
            FETCH(spot_address(vertices, of->first_vertex));
            FETCH(spot_address(vertices, (of->first_vertex + last) / 2));
            FETCH(spot_address(vertices, last));
        }
        if (i < 0)
            continue;
        const candidate pair = state->queue[i];
        if ((points->goal != FIND_LOWEST || pair.polygon < points->lowest[pair.slot]) &&
            matches(state, pair, -1))
            accept(points, pair);
    }
    state->queued = 0;
}

/* There are at most SPI_FULL_BUCKET entries. */
static inline void queue_entries(searcher *state, int slot, uint32_t first, uint32_t end) {
    const entry *entries = state->batch->grid->entries;
    const sides probe = state->probes[slot];
    int queued = state->queued;
    for (uint32_t at = first; at < end; at++) {
        state->queue[queued] = (candidate){slot, entries[at].polygon};
        queued += all_hold(entries[at].outer <= probe);
    }
    state->queued = queued;
    if (queued >= QUEUE)
        settle_queue(state);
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

static void visit_level(searcher *state, const level *in) {
    const grid *index = state->batch->grid;
    const int size = state->batch->size;
    const uint32_t *starts[BATCH];
    for (int slot = 0; slot < size; slot++) {
        const double *at = state->spots[slot].at;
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
            queue_entries(state, slot, starts[slot][0], starts[slot][1]);
    }
}

void batch_search(batch *points) {
    searcher search = {.batch = points};
    for (int slot = 0; slot < points->size; slot++) {
        const spot p = spot_of(&points->job->points, points->rows[slot]);
        const float x = spot_is_finite(p) ? (float)p.at[X] : NAN;
        const float y = (float)p.at[Y];
        search.spots[slot] = p;
        search.probes[slot] = (sides){x, y, -x, -y};
        points->lowest[slot] = NO_POLYGON;
        points->found[slot] = 0;
    }
    if (!points->grid)
        return;
    const spi_tree_node *all = points->job->polygons.trees.all;
    for (int slot = 0; all && slot < points->size; slot++)
        if (spot_is_finite(search.spots[slot]))
            walk_tree(&search, slot, all);
    for (int32_t i = 0; !all && i < *points->grid->level_count; i++)
        visit_level(&search, &points->grid->levels[i]);
    settle_queue(&search);
}
