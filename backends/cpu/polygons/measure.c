/* Rings are measured first, each on its own, and then summed by polygon. */
#include "grid.h"
#include "trees.h"

typedef struct ring_size {
    bounds box;
    double twice_area;
    double moment[AXES];
    bool is_hole;
} ring_size;

typedef struct survey {
    const spi_polygons *polygons;
    outline_runs runs;
    ring_size *rings;
} survey;

static int64_t measure_workspace_bytes(const spi_polygons *polygons) {
    return runs_bytes(polygons) + polygons->rings * (int64_t)sizeof(ring_size);
}

static ring_size size_of_ring(const spi_plane_points *vertices, int64_t first, int64_t end) {
    ring_size size = {.box = bounds_of_rows(vertices, first, end)};
    if (first == end)
        return size;
    const spot start = spot_of(vertices, first);
    double from[AXES] = {0};
    for (int64_t next = first + 1; next <= end; next++) {
        const spot vertex = next < end ? spot_of(vertices, next) : start;
        const double to[AXES] = {vertex.at[X] - start.at[X], vertex.at[Y] - start.at[Y]};
        const double cross = from[X] * to[Y] - to[X] * from[Y];
        size.twice_area += cross;
        for (int axis = 0; axis < AXES; axis++) {
            size.moment[axis] += (from[axis] + to[axis]) * cross;
            from[axis] = to[axis];
        }
    }
    return size;
}

static bool box_holds(const survey *totals, int64_t outer, int64_t inner) {
    const bounds *big = &totals->rings[outer].box;
    const bounds *small = &totals->rings[inner].box;
    for (int axis = 0; axis < AXES; axis++)
        if (small->low[axis] < big->low[axis] || small->high[axis] > big->high[axis])
            return false;
    return true;
}

static bool surrounds(const survey *totals, int64_t outer, int64_t inner) {
    if (outer == inner || !box_holds(totals, outer, inner))
        return false;
    const int64_t *offsets = totals->polygons->ring_offsets;
    for (int midpoints = 0; midpoints < 2; midpoints++) {
        for (int64_t vertex = offsets[inner]; vertex < offsets[inner + 1]; vertex++) {
            spot probe = spot_of(&totals->runs.vertices, vertex);
            const spot next =
                spot_of(&totals->runs.vertices,
                        vertex + 1 < offsets[inner + 1] ? vertex + 1 : offsets[inner]);
            for (int axis = 0; midpoints && axis < AXES; axis++)
                probe.at[axis] = probe.at[axis] / 2 + next.at[axis] / 2;
            const unsigned found =
                locate_in_ring(&totals->runs, probe, 0, offsets[outer], offsets[outer + 1]);
            if (!(found & ON_EDGE))
                return found == ODD;
        }
    }
    return outer < inner;
}

/* The first probe decides for all rings that it is not on. */
static bool is_hole_in_tree(const survey *rings, const spi_tree_node *root, int64_t ring) {
    const spot probe = spot_of(&rings->runs.vertices, rings->polygons->ring_offsets[ring]);
    bool hole = false;
    for (const spi_tree_node *node = root; node < root + root->size;) {
        const node_relation relation = relate(&rings->runs, node, probe);
        if (relation == OUTSIDE_ALL) {
            node += node->size;
        } else if (relation == INSIDE_ALL && box_holds(rings, node->innermost, ring)) {
            hole ^= node->holders % 2;
            node += node->size;
        } else {
            hole ^= node->size == 1 && surrounds(rings, node->ring, ring);
            node++;
        }
    }
    return hole;
}

static bool is_hole(const survey *totals, int64_t ring) {
    const int64_t *offsets = totals->polygons->polygon_offsets;
    if (totals->polygons->ring_offsets[ring] == totals->polygons->ring_offsets[ring + 1])
        return false;
    int64_t polygon = 0;
    for (int64_t span = totals->polygons->count; span > 1; span -= span / 2)
        polygon += offsets[polygon + span / 2] <= ring ? span / 2 : 0;
    const spi_tree_node *tree = tree_of(totals->polygons, polygon);
    if (tree)
        return is_hole_in_tree(totals, tree, ring);
    bool hole = false;
    for (int64_t other = offsets[polygon]; other < offsets[polygon + 1]; other++)
        hole ^= surrounds(totals, other, ring);
    return hole;
}

static double plain_nan(double x) {
    return isnan(x) ? NAN : x;
}

static void sum_rings(const survey *totals, const spi_measuring *job, int64_t polygon) {
    const int64_t first = rings_before(totals->polygons, polygon);
    const int64_t end = rings_before(totals->polygons, polygon + 1);
    const int64_t *offsets = totals->polygons->ring_offsets;
    const bool has_vertices = offsets[first] < offsets[end];
    const spot start = has_vertices ? spot_of(&totals->runs.vertices, offsets[first]) : (spot){{0}};
    ring_size all = {.box = NO_BOUNDS};
    for (int64_t ring = first; ring < end; ring++) {
        if (offsets[ring] == offsets[ring + 1])
            continue;
        const ring_size *own = &totals->rings[ring];
        const double sign = own->is_hole == (own->twice_area < 0) ? 1 : -1;
        const spot own_start = spot_of(&totals->runs.vertices, offsets[ring]);
        all.twice_area += sign * own->twice_area;
        for (int axis = 0; axis < AXES; axis++)
            all.moment[axis] += sign * (own->moment[axis] / 3 +
                                        own->twice_area * (own_start.at[axis] - start.at[axis]));
        bounds_join(&all.box, &own->box);
    }
    const bounds box =
        has_vertices ? bounds_unsigned_zeros(&all.box) : (bounds){{NAN, NAN}, {NAN, NAN}};
    ((bounds *)job->boxes)[polygon] = box;
    job->areas[polygon] = plain_nan(all.twice_area / 2);
    for (int axis = 0; axis < AXES; axis++)
        job->centroids[AXES * polygon + axis] =
            plain_nan(all.twice_area != 0 ? start.at[axis] + all.moment[axis] / all.twice_area
                                          : box.low[axis] / 2 + box.high[axis] / 2);
}

geodet_status polygons_measure(const spi_measuring *job, const spi_call *call) {
    const spi_polygons *polygons = &job->polygons;
    const survey totals = {polygons, runs_in(polygons, call->workspace),
                           (ring_size *)((char *)call->workspace + runs_bytes(polygons))};
    const int64_t *offsets = polygons->ring_offsets;
    const int64_t rings_to_nest = polygons->polygon_offsets ? polygons->rings : 0;
    const int64_t polygons_to_sum = job->holes ? 0 : polygons->count;
    if (rings_to_nest > 0)
        runs_build(&totals.runs);
#pragma omp parallel num_threads(team_for(polygons->vertex_count))
    {
#pragma omp for schedule(guided)
        for (int64_t ring = 0; ring < polygons->rings; ring++)
            totals.rings[ring] =
                size_of_ring(&totals.runs.vertices, offsets[ring], offsets[ring + 1]);
#pragma omp for schedule(guided)
        for (int64_t ring = 0; ring < rings_to_nest; ring++)
            totals.rings[ring].is_hole = is_hole(&totals, ring);
#pragma omp for
        for (int64_t polygon = 0; polygon < polygons_to_sum; polygon++)
            sum_rings(&totals, job, polygon);
    }
    for (int64_t ring = 0; job->holes && ring < polygons->rings; ring++)
        job->holes[ring] = totals.rings[ring].is_hole;
    return GEODET_OK;
}

int64_t polygons_workspace_bytes(const spi_polygons *polygons) {
    const int64_t building = grid_workspace_bytes(polygons);
    const int64_t measuring = measure_workspace_bytes(polygons);
    return building > measuring ? building : measuring;
}
