// Areas, centroids and boxes: a thread for each ring, and then one for each polygon.
#include "common/row_tiling.cuh"
#include "trees.cuh"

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
    outlines all;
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
    RingSummary summary = {Box::around(origin), {0, 0}, 0, 0};
    Point u = {0, 0};
    for (int64_t at = first + 1; at <= end; at++) {
        const Point to = job.vertex(at < end ? at : first);
        const Point v = to - origin;
        summary.box = summary.box.with(Box::around(to));
        summary.area = __dadd_rn(summary.area, cross(u, v));
        summary.moment = summary.moment + (u + v) * cross(u, v);
        u = v;
    }
    job.rings[ring] = summary;
    if (job.given.holes)
        job.given.holes[ring] = 0;
}

DEVICE_INLINE bool box_holds(const Job &job, int64_t outer, int64_t ring) {
    const Box around = job.rings[outer].box;
    return around.holds(job.rings[ring].box.low) && around.holds(job.rings[ring].box.high);
}

template <typename Real>
DEVICE_INLINE bool encloses(const Job &job, int64_t outer, int64_t ring) {
    if (outer == ring || !box_holds(job, outer, ring))
        return false;
    const int64_t first = job.start(ring);
    const int64_t length = job.start(ring + 1) - first;
    for (int64_t i = 0; i < 2 * length; i++) {
        const Point vertex = job.vertex(first + i % length);
        const Point probe =
            i < length ? vertex : vertex * 0.5 + job.vertex(first + (i + 1) % length) * 0.5;
        const Place place = place_in_ring<Real, double>(job.all, probe, 0, outer);
        if (place != Place::UNDECIDED)
            return place == Place::INSIDE;
    }
    return outer < ring;
}

// The first probe decides for all rings that it is not on.
template <typename Real>
DEVICE_INLINE bool is_hole_in_tree(const Job &job, const spi_tree_node *root, int64_t ring) {
    const Point probe = job.vertex(job.start(ring));
    bool is_hole = false;
    for (const spi_tree_node *node = root; node < root + root->size;) {
        const Place place = place_in_node<Real, double>(job.all, *node, probe);
        if (place == Place::OUTSIDE) {
            node += node->size;
        } else if (place == Place::INSIDE && box_holds(job, node->innermost, ring)) {
            is_hole ^= node->holders % 2 == 1;
            node += node->size;
        } else {
            is_hole ^= node->size == 1 && encloses<Real>(job, node->ring, ring);
            node++;
        }
    }
    return is_hole;
}

template <typename Real>
__global__ void find_holes(const __grid_constant__ Job job) {
    const spi_polygons &lists = job.all.lists;
    const int64_t ring = item_number();
    if (ring >= lists.rings || job.start(ring) == job.start(ring + 1))
        return;
    const int64_t polygon = count_below(lists.polygon_offsets, int(lists.count), ring + 1) - 1;
    const spi_tree_node *tree = tree_of(lists, polygon);
    const RingRange others = rings_of(lists, polygon);
    bool is_hole = tree && is_hole_in_tree<Real>(job, tree, ring);
    for (int64_t other = others.first; !tree && other < others.end; other++)
        is_hole ^= encloses<Real>(job, other, ring);
    job.rings[ring].is_hole = is_hole;
    if (job.given.holes)
        job.given.holes[ring] = is_hole;
}

DEVICE_INLINE Point operator/(Point a, double divisor) {
    return {__ddiv_rn(a.x, divisor), __ddiv_rn(a.y, divisor)};
}

DEVICE_INLINE void store_pair(double *to, Point point) {
    store_value<Float64>(to, 0, point.x);
    store_value<Float64>(to, 1, point.y);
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
        const RingSummary summary = job.rings[ring];
        const double sign = (summary.area < 0) != (summary.is_hole != 0) ? -1 : 1;
        box = box.with(summary.box);
        area = __dadd_rn(area, __dmul_rn(sign, summary.area));
        moment =
            moment +
            (summary.moment / 3 + (job.vertex(job.start(ring)) - origin) * summary.area) * sign;
    }
    box = {box.low + Point{0, 0}, box.high + Point{0, 0}}; // -0 becomes +0
    store_value<Float64>(job.given.areas, polygon, __dmul_rn(area, 0.5));
    store_pair(job.given.centroids + 2 * polygon,
               area == 0 ? box.low * 0.5 + box.high * 0.5 : origin + moment / area);
    store_pair(job.given.boxes + 4 * polygon, box.low);
    store_pair(job.given.boxes + 4 * polygon + 2, box.high);
}

} // namespace

cudaError_t polygons_launch_measure(const spi_measuring *given, const outlines *all,
                                    void *summaries, cudaStream_t stream) {
    const spi_polygons &lists = given->polygons;
    const Job job = {*all, *given, static_cast<RingSummary *>(summaries)};
    RETURN_IF_FAILED(launch_items(summarise_rings, lists.rings, stream, job));
    if (lists.polygon_offsets) {
        RETURN_IF_FAILED(polygons_box_chains(all, stream));
        RETURN_IF_FAILED(
            launch_items(lists.precision == GEODET_FLOAT64 ? find_holes<double> : find_holes<float>,
                         lists.rings, stream, job));
    }
    return launch_items(measure_polygons, given->holes ? 0 : lists.count, stream, job);
}
