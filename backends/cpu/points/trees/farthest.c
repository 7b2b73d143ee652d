/* Farthest point sampling. Each node knows its farthest point, so the root knows the next sample,
 * and a sample visits only the boxes that are nearer to it than that. */
#include "integers.h"
#include "points/rows/resample.h"
#include "team.h"
#include "tree.h"

/* The gap of a point that is taken or not finite: below every distance. */
enum { OUT = -1, NO_LEAF = -1 };

/* A gap is a point's least squared distance to those taken. */
typedef real leaf_gaps[LEAF_POINTS];

typedef struct candidate {
    real gap;
    int32_t row;
    int32_t leaf;
} candidate;

typedef struct sampler {
    tree tree;
    leaf_gaps *gaps;
    candidate *farthest; /* of each node */
    point sample;        /* the latest */
    int32_t sample_leaf;
    bool fresh; /* nothing is written yet, so no box can be skipped */
} sampler;

int64_t OF_TREES(sampling_bytes)(const spi_clouds *clouds) {
    return all_leaves(clouds) * (int64_t)(sizeof(leaf_gaps) + 2 * sizeof(candidate));
}

static candidate update_leaf(const sampler *state, int32_t number) {
    const leaf *points = &state->tree.leaves[number];
    const point sample = state->sample;
    real *gaps = state->gaps[number];
    for (int slot = 0; state->fresh && slot < LEAF_POINTS; slot++)
        gaps[slot] =
            isnan(points->at[0][slot]) || points->rows[slot] == sample.row ? (real)OUT : INFINITY;
    real widest = OUT;
#pragma omp simd reduction(max : widest)
    for (int slot = 0; slot < LEAF_POINTS; slot++) {
        const real squared = squared_distance_to_slot(&sample, points, slot);
        gaps[slot] = lesser(squared, gaps[slot]);
        widest = greater(gaps[slot], widest);
    }
    int32_t least = INT32_MAX;
    for (int slot = 0; slot < LEAF_POINTS; slot++) {
        const int32_t row = points->rows[slot] | (gaps[slot] == widest ? 0 : INT32_MAX);
        least = (uint32_t)row < (uint32_t)least ? row : least;
    }
    return (candidate){widest, least, number};
}

static inline bool can_change(const sampler *state, branch at) {
    return state->fresh ||
           (state->sample_leaf >= at.first && state->sample_leaf < at.first + at.leaves) ||
           squared_distance_to_box(&state->sample, &state->tree.boxes[at.node]) <
               state->farthest[at.node].gap;
}

/* NOLINTNEXTLINE(misc-no-recursion): a balanced tree is under 32 deep */
static void update(const sampler *state, branch at) {
    if (at.leaves == 1) {
        state->farthest[at.node] = update_leaf(state, at.first);
        return;
    }
    const branch left = left_of(at);
    const branch right = right_of(at);
    if (can_change(state, left))
        update(state, left);
    if (can_change(state, right))
        update(state, right);
    const candidate *a = &state->farthest[left.node];
    const candidate *b = &state->farthest[right.node];
    const bool left_wins = (a->gap > b->gap) | ((a->gap == b->gap) & (a->row < b->row));
    state->farthest[at.node] = *(left_wins ? a : b);
}

/* Returns false when no finite point is left. */
static bool take_next(sampler *state) {
    const branch root = root_of(&state->tree);
    if (root.leaves == 0)
        return false;
    update(state, root);
    state->fresh = false;
    const candidate next = state->farthest[root.node];
    if (next.gap < 0)
        return false;
    const leaf *points = &state->tree.leaves[next.leaf];
    int slot = 0;
    while (points->rows[slot] != next.row)
        slot++;
    state->gaps[next.leaf][slot] = OUT;
    state->sample = point_of_leaf(points, slot);
    state->sample_leaf = next.leaf;
    return true;
}

static void sample_cloud(const spi_sampling *job, const void *structure, int64_t cloud,
                         const spi_call *call, double *reported) {
    const spi_clouds *clouds = &job->clouds;
    int64_t at = job->sample_offsets[cloud];
    const int64_t end = job->sample_offsets[cloud + 1];
    if (at == end)
        return;
    leaf_gaps *gaps = call->workspace;
    candidate *candidates = (candidate *)(gaps + all_leaves(clouds));
    sampler state = {.tree = tree_of(clouds, structure, cloud),
                     .gaps = gaps + first_leaf(clouds, cloud),
                     .farthest = candidates + 2 * first_leaf(clouds, cloud),
                     .sample = point_of_row(clouds, job->starts[cloud]),
                     .sample_leaf = NO_LEAF,
                     .fresh = true};
    do {
        team_report(call, at, job->sample_offsets[clouds->count], reported);
        store_integer(job->index, job->index_dtype, at++, state.sample.row);
    } while (at < end && take_next(&state));
    TYPED(finish_sampling)(job, cloud, at, state.gaps);
}

geodet_status OF_TREES(farthest)(const spi_sampling *job, void *structure, const spi_call *call) {
    const spi_clouds *clouds = &job->clouds;
    SPI_TRY(OF_TREES(build)(clouds, structure, call));
    double reported = 0;
#pragma omp parallel for schedule(monotonic                                                        \
                                  : dynamic) if (clouds->count > 1)                                \
    num_threads(team_size(clouds->rows))
    for (int64_t cloud = 0; cloud < clouds->count; cloud++)
        sample_cloud(job, structure, cloud, call, &reported);
    return GEODET_OK;
}
