/* Sending points down a quadtree. A flock of them goes a level at a time, so that their steps
 * overlap and none branches. */
#include "pairs.h"
#include "plane.h"
#include "team.h"

enum { FLOCK = 64, MOST_PARTS = 64, MOST_TALLIES = 1 << 19, POINTS_WORTH_A_SEARCH = 8 };

/* One before a part's first, and two that keep parts off each other's cache lines. */
enum { SPARE_TALLIES = 3 };

typedef struct flock {
    int size;
    spot spots[FLOCK];
    int32_t links[FLOCK];
} flock;

typedef struct tally {
    bounds box;
    int64_t count;
} tally;

/* The first rows from `first` up to `end`. */
static void descend(const spi_descent *tree, int64_t first, int64_t end, flock *points) {
    points->size = (int)(end - first < FLOCK ? end - first : FLOCK);
    int moving[FLOCK];
    int count = 0;
    for (int i = 0; i < points->size; i++) {
        points->spots[i] = spot_of(&tree->points, first + i);
        points->links[i] = spot_is_finite(points->spots[i]) ? tree->root : SPI_QUAD_NOTHING;
        moving[count] = i;
        count += points->links[i] >= 0;
    }
    while (count > 0) {
        const int moved = count;
        count = 0;
        for (int turn = 0; turn < moved; turn++) {
            const int i = moving[turn];
            const spi_quad_node *node = &tree->nodes[points->links[i]];
            const int right = points->spots[i].at[X] >= node->middle[X];
            const int up = points->spots[i].at[Y] >= node->middle[Y];
            const int32_t link = node->links[2 * up + right];
            points->links[i] = link;
            moving[count] = i;
            count += link >= 0;
        }
    }
}

/* Each part of the points has tallies of its own, as far as memory allows. */
static int64_t most_parts(int64_t leaves) {
    const int64_t parts = MOST_TALLIES / leaves;
    return parts < 1 ? 1 : parts > MOST_PARTS ? MOST_PARTS : parts;
}

int64_t polygons_census_workspace_bytes(int64_t leaves) {
    return most_parts(leaves) * (leaves + SPARE_TALLIES) * (int64_t)sizeof(tally);
}

/* The tally before the first takes the points that reach no leaf. */
static void count_part(const spi_descent *tree, int64_t first, int64_t end, tally *tallies) {
    for (int64_t leaf = -1; leaf < tree->leaves; leaf++)
        tallies[leaf] = (tally){NO_BOUNDS, 0};
    for (flock points; first < end; first += FLOCK) {
        descend(tree, first, end, &points);
        for (int i = 0; i < points.size; i++) {
            tally *own = &tallies[SPI_QUAD_LEAF - points.links[i]];
            own->count++;
            bounds_add(&own->box, points.spots[i]);
        }
    }
}

geodet_status polygons_census(const spi_census *job, const spi_call *call) {
    const spi_descent *tree = &job->descent;
    const int64_t rows = tree->points.rows;
    const int threads = team_size(rows / POINTS_WORTH_A_SEARCH);
    const int64_t parts = threads < most_parts(tree->leaves) ? threads : most_parts(tree->leaves);
    const int64_t stride = tree->leaves + SPARE_TALLIES;
    tally *tallies = (tally *)call->workspace + 1;
#pragma omp parallel num_threads(threads)
    {
#pragma omp for
        for (int64_t part = 0; part < parts; part++)
            count_part(tree, rows * part / parts, rows * (part + 1) / parts,
                       tallies + part * stride);
#pragma omp for
        for (int64_t leaf = 0; leaf < tree->leaves; leaf++) {
            tally all = tallies[leaf];
            for (int64_t part = 1; part < parts; part++) {
                all.count += tallies[part * stride + leaf].count;
                bounds_join(&all.box, &tallies[part * stride + leaf].box);
            }
            job->counts[leaf] = all.count;
            ((bounds *)job->boxes)[leaf] = bounds_unsigned_zeros(&all.box);
        }
    }
    return GEODET_OK;
}

static void label_flock(const spi_leaf_labels *job, int64_t first, const flock *points) {
    for (int i = 0; i < points->size; i++) {
        const int32_t leaf = SPI_QUAD_LEAF - points->links[i];
        const bounds *cell = leaf < 0 ? &NO_BOUNDS : (const bounds *)job->rectangles + leaf;
        bool held = true;
        bool deep = true;
        for (int axis = 0; axis < AXES; axis++) {
            const double at = points->spots[i].at[axis];
            held &= (at >= cell->low[axis]) & (at < cell->high[axis]);
            deep &= (at - cell->low[axis] > job->margin) & (cell->high[axis] - at > job->margin);
        }
        store_integer(job->labels, job->label_dtype, first + i, held ? leaf : -1);
        if (job->interior)
            job->interior[first + i] = held & deep;
    }
}

geodet_status polygons_label_leaves(const spi_leaf_labels *job, const spi_call *call) {
    (void)call;
    const int64_t rows = job->descent.points.rows;
#pragma omp parallel for num_threads(team_size(rows / POINTS_WORTH_A_SEARCH))
    for (int64_t first = 0; first < rows; first += FLOCK) {
        flock points;
        descend(&job->descent, first, rows, &points);
        label_flock(job, first, &points);
    }
    return GEODET_OK;
}
