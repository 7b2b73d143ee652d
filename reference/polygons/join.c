/* Every point against every edge. */
#include "pairs.h"
#include "plane.h"

static double dot(point u, point v) {
    return u.x * v.x + u.y * v.y;
}

static point times(point u, double factor) {
    return (point){u.x * factor, u.y * factor};
}

static double normaliser(double size) {
    if (size == 0 || (size >= 0x1p-100 && size <= 0x1p100))
        return 1;
    return ldexp(1, -(int)fmax(-1000, fmin(logb(size), 1000)));
}

/* The distance, times `factor`. */
static double distance_to(point p, edge to, double factor) {
    const point e = minus(to.b, to.a);
    const point direction = times(e, normaliser(fmax(fabs(e.x), fabs(e.y))));
    const point q = minus(p, to.a);
    const double t = dot(q, direction);
    if (t <= 0 || t >= dot(e, direction)) {
        const point from_end = times(t <= 0 ? q : minus(p, to.b), factor);
        return sqrt(dot(from_end, from_end));
    }
    const double c = (direction.x * q.y - direction.y * q.x) * factor;
    return sqrt(c * c / dot(direction, direction));
}

static bool is_near(point p, const spi_polygons *polygons, int64_t ring, int64_t end, double g) {
    for (; ring < end; ring++) {
        for (int64_t i = 0; i < ring_length(polygons, ring); i++) {
            const edge e = ring_edge(polygons, ring, i);
            if (is_between(p.x, e.a.x, e.b.x, g) && is_between(p.y, e.a.y, e.b.y, g) &&
                distance_to(p, e, normaliser(g)) < g * normaliser(g))
                return true;
        }
    }
    return false;
}

static bool matches(const spi_join *job, point p, int64_t polygon) {
    const spi_polygons *polygons = &job->polygons;
    const int64_t ring = first_ring(polygons, polygon);
    const int64_t end = first_ring(polygons, polygon + 1);
    const location where = locate(p, polygons, ring, end);
    if (where == INSIDE || (where == BOUNDARY && job->takes_boundary))
        return true;
    const double g = polygons->grow ? polygons->grow[polygon] : 0;
    return g > 0 && (where == BOUNDARY || is_near(p, polygons, ring, end, g));
}

static int64_t partner(const void *shared, int64_t row, int64_t polygon) {
    const spi_join *job = shared;
    const point p = point_at(job->points.data, job->points.precision, row);
    return is_finite(p) && matches(job, p, polygon) ? polygon : -1;
}

static pairing pairing_of(const spi_join *job) {
    return (pairing){.partner = partner,
                     .job = job,
                     .items = job->points.rows,
                     .candidates = job->polygons.count,
                     .operations = 10 * (double)job->polygons.vertex_count,
                     .trusts_empty = true,
                     .pairs = job->pairs};
}

geodet_status polygons_label(const spi_join *job, const spi_call *call) {
    const pairing join = pairing_of(job);
    return pairs_label(&join, call);
}

geodet_status polygons_count(const spi_join *job, const spi_call *call) {
    const pairing join = pairing_of(job);
    return pairs_count(&join, call);
}

geodet_status polygons_list(const spi_join *job, const spi_call *call) {
    const pairing join = pairing_of(job);
    return pairs_list(&join, call);
}

/* Every point is tried against every polygon, so there is nothing to build. */
int64_t polygons_structure_bytes(const spi_polygons *polygons) {
    (void)polygons;
    return 0;
}

int64_t polygons_workspace_bytes(const spi_polygons *polygons) {
    (void)polygons;
    return 0;
}

geodet_status polygons_build(const spi_polygons *polygons, void *structure, bool *crowded,
                             const spi_call *call) {
    (void)polygons;
    (void)structure;
    (void)call;
    *crowded = false;
    return GEODET_OK;
}

int64_t polygons_count_workspace_bytes(int64_t points) {
    (void)points;
    return 0;
}
