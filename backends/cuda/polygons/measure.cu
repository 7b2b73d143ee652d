// Areas, centroids and boxes: a thread for each ring, and then one for each polygon.
#include "../sheet.cuh"
#include "locate.cuh"

namespace {

using Box = Rectangle<double>;

struct RingSummary {
    Box box;
    Point moment;
    double area; // twice it, with the sign of the winding
    int64_t is_hole;
};
static_assert(sizeof(RingSummary) == RING_SUMMARY_BYTES);

struct Job {
    outlines all; // without chains
    spi_measuring given;
    RingSummary *rings;

    DEVICE_INLINE Point vertex(int64_t at) const {
        return read_point(all.lists.vertices, all.lists.precision, at);
    }
    DEVICE_INLINE int64_t start(int64_t ring) const { return all.lists.ring_offsets[ring]; }
};

__global__ void summarise_rings(const __grid_constant__ Job job) {
    const int64_t ring = item_number();
    if (ring >= job.all.lists.rings)
        return;
    const int64_t first = job.start(ring);
    const int64_t end = job.start(ring + 1);
    const Point origin = first < end ? job.vertex(first) : Point{NAN, NAN}; // which no box holds
    RingSummary it = {Box::around(origin), {0, 0}, 0, 0};
    Point u = {0, 0};
    for (int64_t at = first + 1; at <= end; at++) {
        const Point to = job.vertex(at < end ? at : first);
        const Point v = to - origin;
        it.box = it.box.with(Box::around(to));
        it.area = __dadd_rn(it.area, cross(u, v));
        it.moment = it.moment + (u + v) * cross(u, v);
        u = v;
    }
    job.rings[ring] = it;
    if (job.given.holes)
        job.given.holes[ring] = 0;
}

template <typename Real>
DEVICE_INLINE bool encloses(const Job &job, int64_t outer, int64_t ring) {
    const Box around = job.rings[outer].box;
    if (!around.holds(job.rings[ring].box.low) || !around.holds(job.rings[ring].box.high))
        return false;
    const int64_t first = job.start(ring);
    const int64_t length = job.start(ring + 1) - first;
    for (int64_t i = 0; i < 2 * length; i++) {
        const Point vertex = job.vertex(first + i % length);
        const Point probe =
            i < length ? vertex : vertex * 0.5 + job.vertex(first + (i + 1) % length) * 0.5;
        Locator<Real, double> locator(job.all, probe, 0);
        locator.walk_ring(int(job.start(outer)), int(job.start(outer + 1)));
        if (!locator.touches())
            return locator.inside();
    }
    return outer < ring;
}

template <typename Real>
__global__ void find_holes(const __grid_constant__ Job job) {
    const spi_polygons &lists = job.all.lists;
    const int64_t ring = item_number();
    if (ring >= lists.rings)
        return;
    const RingRange others =
        rings_of(lists, count_below(lists.polygon_offsets, int(lists.count), ring + 1) - 1);
    bool is_hole = false;
    for (int64_t other = others.first; other < others.end; other++)
        is_hole ^= other != ring && encloses<Real>(job, other, ring);
    job.rings[ring].is_hole = is_hole;
    if (job.given.holes)
        job.given.holes[ring] = is_hole;
}

DEVICE_INLINE Point operator/(Point a, double divisor) {
    return {__ddiv_rn(a.x, divisor), __ddiv_rn(a.y, divisor)};
}

DEVICE_INLINE void store_pair(double *to, Point it) {
    store_value<Float64>(to, 0, it.x);
    store_value<Float64>(to, 1, it.y);
}

__global__ void measure_polygons(const __grid_constant__ Job job) {
    const int64_t polygon = item_number();
    if (polygon >= job.all.lists.count)
        return;
    const RingRange rings = rings_of(job.all.lists, polygon);
    const Point origin = job.start(rings.first) < job.start(rings.end)
                             ? job.vertex(job.start(rings.first))
                             : Point{NAN, NAN};
    Box box = Box::around(origin);
    Point moment = {0, 0};
    double area = 0;
    for (int64_t ring = rings.first; ring < rings.end; ring++) {
        if (job.start(ring) == job.start(ring + 1))
            continue;
        const RingSummary it = job.rings[ring];
        const double sign = (it.area < 0) != (it.is_hole != 0) ? -1 : 1;
        box = box.with(it.box);
        area = __dadd_rn(area, __dmul_rn(sign, it.area));
        moment = moment + (it.moment / 3 + (job.vertex(job.start(ring)) - origin) * it.area) * sign;
    }
    box = {box.low + Point{0, 0}, box.high + Point{0, 0}}; // -0 becomes +0
    store_value<Float64>(job.given.areas, polygon, __dmul_rn(area, 0.5));
    store_pair(job.given.centroids + 2 * polygon,
               area == 0 ? box.low * 0.5 + box.high * 0.5 : origin + moment / area);
    store_pair(job.given.boxes + 4 * polygon, box.low);
    store_pair(job.given.boxes + 4 * polygon + 2, box.high);
}

} // namespace

cudaError_t polygons_measure(const spi_measuring *given, void *summaries, cudaStream_t stream) {
    const spi_polygons &lists = given->polygons;
    const Job job = {{lists, {}}, *given, static_cast<RingSummary *>(summaries)};
    RETURN_IF_FAILED(launch_items(summarise_rings, lists.rings, stream, job));
    if (lists.polygon_offsets)
        RETURN_IF_FAILED(
            launch_items(lists.precision == GEODET_FLOAT64 ? find_holes<double> : find_holes<float>,
                         lists.rings, stream, job));
    return launch_items(measure_polygons, given->holes ? 0 : lists.count, stream, job);
}
