/* Leaves are numbered depth first, so any run of them is parted, in order, by a cut of their lowest
 * common cell. The nodes need not be the first tree's: a label depends only on the rectangles. */
#include "cuts.h"

#include <math.h>
#include <stdlib.h>

typedef struct leaf_range {
    int32_t first;
    int32_t end;
} leaf_range;

typedef struct rebuild {
    cell_tree *tree;
    const rectangle *leaves;
    leaf_range *ranges; /* under each node */
    double *least_lows; /* of the leaves from each to the end of its range */
} rebuild;

/* The most even cut across `axis`, or infinity if there is none. */
static double find_cut(const rebuild *job, leaf_range range, int axis) {
    double low = INFINITY;
    for (int32_t i = range.end - 1; i > range.first; i--)
        job->least_lows[i] = low = fmin(low, job->leaves[i].low[axis]);
    const int32_t middle = range.first + (range.end - range.first) / 2;
    int32_t best = -1;
    double high = -INFINITY;
    for (int32_t i = range.first + 1; i < range.end; i++) {
        high = fmax(high, job->leaves[i - 1].high[axis]);
        if (high <= job->least_lows[i] && (best < 0 || abs(i - middle) < abs(best - middle)))
            best = i;
    }
    return best < 0 ? INFINITY : job->least_lows[best];
}

/* Fails if the cut crosses a leaf, or those below it do not come first. */
static bool split(const rebuild *job, leaf_range range, int axis, double cut, leaf_range *sides) {
    int32_t at = range.first;
    while (at < range.end && job->leaves[at].high[axis] <= cut)
        at++;
    sides[0] = (leaf_range){range.first, at};
    sides[1] = (leaf_range){at, range.end};
    while (at < range.end && job->leaves[at].low[axis] >= cut)
        at++;
    return at == range.end;
}

static int32_t link_to_range(const rebuild *job, leaf_range range) {
    if (range.end - range.first < 2)
        return range.end == range.first ? SPI_QUAD_NOTHING : SPI_QUAD_LEAF - range.first;
    job->ranges[job->tree->node_count] = range;
    return (int32_t)job->tree->node_count++;
}

static geodet_status fill_node(const rebuild *job, int64_t number, spi_error *error) {
    const leaf_range range = job->ranges[number];
    leaf_range rows[2];
    leaf_range quarters[4];
    const double y = find_cut(job, range, 1);
    (void)split(job, range, 1, y, rows);
    const int fuller = rows[1].end - rows[1].first > rows[0].end - rows[0].first;
    double x = find_cut(job, rows[fuller], 0);
    if (isinf(x) && isinf(y))
        return FAIL_ARGUMENT(error,
                             "no cut parts leaves %d to %d, expected those of a quadtree, in order",
                             range.first, range.end - 1);
    if (!split(job, rows[!fuller], 0, x, quarters))
        x = INFINITY;
    (void)split(job, rows[0], 0, x, quarters);
    (void)split(job, rows[1], 0, x, quarters + 2);
    spi_quad_node *node = &job->tree->nodes[number];
    *node = (spi_quad_node){.middle = {x, y}};
    for (int quadrant = 0; quadrant < 4; quadrant++)
        node->links[quadrant] = link_to_range(job, quarters[quadrant]);
    return GEODET_OK;
}

geodet_status cell_tree_from_leaves(cell_tree *tree, const rectangle *leaves, int64_t count,
                                    spi_error *error) {
    for (int64_t i = 0; i < count; i++)
        for (int axis = 0; axis < 2; axis++)
            if (!isfinite(leaves[i].low[axis]) || !(leaves[i].low[axis] < leaves[i].high[axis]))
                return FAIL_ARGUMENT(error,
                                     "leaf %" PRId64 " runs from %g to %g in %c, expected a finite "
                                     "start below its end",
                                     i, leaves[i].low[axis], leaves[i].high[axis], "xy"[axis]);
    /* Each node has two links or more, so there are fewer nodes than leaves. */
    const place host = place_host(error);
    void *memory = NULL;
    SPI_TRY(place_allocate(&host, count * (int64_t)sizeof *tree->nodes, "the quadtree", &memory));
    tree->nodes = memory;
    SPI_TRY(place_allocate(&host, (count + 1) * (int64_t)(sizeof(double) + sizeof(leaf_range)),
                           "the quadtree", &memory));
    const rebuild job = {tree, leaves, (leaf_range *)((double *)memory + count), memory};
    tree->root = link_to_range(&job, (leaf_range){0, (int32_t)count});
    geodet_status status = GEODET_OK;
    for (int64_t node = 0; node < tree->node_count && status == GEODET_OK; node++)
        status = fill_node(&job, node, error);
    place_release(&host, memory);
    return status;
}
