/* Every point against every edge. */
#include "pairs.h"
#include "plane.h"
#include "polygons.h"

static double dot(point u, point v) {
    return u.x * v.x + u.y * v.y;
}

static double squared_distance(point p, edge to) {
    const point e = minus(to.b, to.a);
    const point q = minus(p, to.a);
    const double t = dot(q, e);
    const double length = dot(e, e);
    if (t <= 0)
        return dot(q, q);
    if (t >= length)
        return dot(minus(p, to.b), minus(p, to.b));
    const double c = e.x * q.y - e.y * q.x;
    return c * c / length;
}

static bool is_near(point p, const spi_polygons *polygons, int64_t ring, int64_t end, double g) {
    for (; ring < end; ring++) {
        for (int64_t i = 0; i < ring_length(polygons, ring); i++) {
            const edge e = ring_edge(polygons, ring, i);
            if (is_between(p.x, e.a.x, e.b.x, g) && is_between(p.y, e.a.y, e.b.y, g) &&
                sqrt(squared_distance(p, e)) < g)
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
