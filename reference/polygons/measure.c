#include "plane.h"
#include "threads.h"

/* Twice an area, and its moment: A and M of a ring, or B and N of a polygon. */
typedef struct moments {
    double area;
    point first;
} moments;

static box box_with_ring(box extent, const spi_polygons *polygons, int64_t ring) {
    for (int64_t i = 0; i < ring_length(polygons, ring); i++)
        extent = box_with(extent, ring_edge(polygons, ring, i).a);
    return extent;
}

static bool box_holds(box outer, box inner) {
    return outer.least.x <= inner.least.x && inner.greatest.x <= outer.greatest.x &&
           outer.least.y <= inner.least.y && inner.greatest.y <= outer.greatest.y;
}

static point halfway(point a, point b) {
    return (point){a.x / 2 + b.x / 2, a.y / 2 + b.y / 2};
}

static bool encloses(const spi_polygons *polygons, int64_t q, int64_t r) {
    if (!box_holds(box_with_ring(empty_box(), polygons, q),
                   box_with_ring(empty_box(), polygons, r)))
        return false;
    const int64_t length = ring_length(polygons, r);
    for (int64_t probe = 0; probe < 2 * length; probe++) {
        const edge e = ring_edge(polygons, r, probe % length);
        const location where = locate(probe < length ? e.a : halfway(e.a, e.b), polygons, q, q + 1);
        if (where != BOUNDARY)
            return where == INSIDE;
    }
    return q < r;
}

static bool is_hole(const spi_polygons *polygons, int64_t polygon, int64_t ring) {
    bool odd = false;
    if (ring_length(polygons, ring) == 0)
        return false;
    for (int64_t q = first_ring(polygons, polygon); q < first_ring(polygons, polygon + 1); q++)
        odd ^= q != ring && encloses(polygons, q, ring);
    return odd;
}

static moments ring_moments(const spi_polygons *polygons, int64_t ring) {
    const point origin = ring_edge(polygons, ring, 0).a;
    moments sum = {0};
    for (int64_t i = 0; i < ring_length(polygons, ring); i++) {
        const edge e = ring_edge(polygons, ring, i);
        const point u = minus(e.a, origin);
        const point v = minus(e.b, origin);
        const double c = u.x * v.y - v.x * u.y;
        sum.area += c;
        sum.first.x += (u.x + v.x) * c;
        sum.first.y += (u.y + v.y) * c;
    }
    return sum;
}

static double canonical(double x) {
    return isnan(x) ? NAN : x;
}

static void store(const spi_measuring *job, int64_t polygon, double area, point centroid,
                  box around) {
    job->areas[polygon] = canonical(area);
    job->centroids[2 * polygon] = canonical(centroid.x);
    job->centroids[2 * polygon + 1] = canonical(centroid.y);
    ((box *)job->boxes)[polygon] = around;
}

static void measure_one(const void *shared, int64_t polygon, void *scratch) {
    (void)scratch;
    const spi_measuring *job = shared;
    const spi_polygons *polygons = &job->polygons;
    int64_t first = first_ring(polygons, polygon);
    const int64_t end = first_ring(polygons, polygon + 1);
    if (job->holes) {
        for (int64_t ring = first; ring < end; ring++)
            job->holes[ring] = is_hole(polygons, polygon, ring);
        return;
    }
    while (first < end && ring_length(polygons, first) == 0)
        first++;
    if (first == end) {
        store(job, polygon, 0, (point){NAN, NAN}, (box){{NAN, NAN}, {NAN, NAN}});
        return;
    }
    const point origin = ring_edge(polygons, first, 0).a;
    moments sum = {0};
    box around = empty_box();
    for (int64_t ring = first; ring < end; ring++) {
        if (ring_length(polygons, ring) == 0)
            continue;
        const moments own = ring_moments(polygons, ring);
        const double s = (own.area < 0) != is_hole(polygons, polygon, ring) ? -1 : 1;
        const point o = minus(ring_edge(polygons, ring, 0).a, origin);
        sum.area += s * own.area;
        sum.first.x += s * (own.first.x / 3 + own.area * o.x);
        sum.first.y += s * (own.first.y / 3 + own.area * o.y);
        around = box_with_ring(around, polygons, ring);
    }
    const point centroid = sum.area == 0 ? halfway(around.least, around.greatest)
                                         : (point){origin.x + sum.first.x / sum.area,
                                                   origin.y + sum.first.y / sum.area};
    store(job, polygon, sum.area / 2, centroid, around);
}

geodet_status polygons_measure(const spi_measuring *job, const spi_call *call) {
    const task_loop loop = {.task = measure_one,
                            .shared = job,
                            .count = job->polygons.count,
                            .operations = 30 * (double)job->polygons.vertex_count,
                            .progress_to = 1};
    return run_tasks(&loop, call);
}
