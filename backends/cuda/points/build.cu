// Sorting points, and the boxes around them.
#include "../sorting.h"
#include "tree.cuh"

namespace {

struct SortJob {
    sorted_points sorted;
    const void *points;
    uint64_t *bounds;
    uint64_t *keys;
    int32_t *rows;
    int dims;
    int axis_bits;
};

constexpr int MEASURED_LEVEL = 1;
constexpr int CORE = 6; // where a cloud's core follows its bounds: the middle, and then the width

// By one warp: the middle three quarters of 32 points from all over the cloud, on each axis.
template <typename Real>
DEVICE_INLINE void measure_core(const SortJob &job, const Cloud &cloud, int lane) {
    const int row = cloud.first + int(int64_t(cloud.rows) * lane / WARP);
    const Entry<Real> point = read_point<Real>(job.points, job.dims, row);
    uint64_t *core = job.bounds + POINTS_BOUNDS * int64_t(cloud.number) + CORE;
    double width = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double own = is_finite(point) ? point.at[axis] : 0;
        int place = 0;
        for (int other = 0; other < WARP; other++) {
            const double theirs = __shfl_sync(ALL_LANES, own, other);
            place += int(theirs < own || (theirs == own && other < lane));
        }
        const auto at_place = [&](int wanted) {
            return __shfl_sync(ALL_LANES, own,
                               __ffs(int(__ballot_sync(ALL_LANES, place == wanted))) - 1);
        };
        const double low = at_place(WARP / 8);
        const double high = at_place(WARP - 1 - WARP / 8);
        width = fmax(width, high - low);
        if (lane == 0)
            core[axis] = to_ordered(low / 2 + high / 2);
    }
    if (lane == 0)
        core[3] = to_ordered(width);
}

// A warp takes 1024 points. The bounds are the greatest of -x, -y, -z, x, y and z.
template <typename Real>
__global__ void measure(SortJob job) {
    const Cloud cloud = cloud_at(job.sorted, item_number() / WARP, MEASURED_LEVEL);
    const int64_t start = (item_number() / WARP - cloud.first_box(MEASURED_LEVEL)) * WARP * WARP;
    const int lane = int(threadIdx.x) % WARP;
    if (start == 0 && cloud.rows > 0)
        measure_core<Real>(job, cloud, lane);
    Box<Real> box = empty_box<Real>();
#pragma unroll 8
    for (int turn = 0; turn < WARP; turn++) {
        const int64_t i = start + int64_t(turn) * WARP + lane;
        if (i >= cloud.rows)
            continue;
        const Box<Real> own = box_of(read_point<Real>(job.points, job.dims, cloud.first + int(i)));
        for (int axis = 0; axis < 3; axis++) {
            box.low[axis] = fmin(box.low[axis], own.low[axis]);
            box.high[axis] = fmax(box.high[axis], own.high[axis]);
        }
    }
    box = warp_box(box);
    auto *bounds =
        reinterpret_cast<unsigned long long *>(job.bounds) + POINTS_BOUNDS * int64_t(cloud.number);
    for (int axis = 0; axis < 3 && lane == 0; axis++) {
        atomicMax(bounds + axis, to_ordered(-box.low[axis]));
        atomicMax(bounds + 3 + axis, to_ordered(box.high[axis]));
    }
}

// From 0 to 1, and rising with the coordinate. Far outliers would leave the core in a few cells, so
// with those the scale is even around the core, and logarithmic beyond it.
DEVICE_INLINE double share_of_axis(const uint64_t *bounds, double width, int axis, double at) {
    const double core_width = from_ordered(bounds[CORE + 3]);
    if (!(core_width > 0 && width > 256 * core_width))
        return (at + from_ordered(bounds[axis])) / width;
    const double offset = (at - from_ordered(bounds[CORE + axis])) / core_width;
    const double size = fabs(offset) <= 1 ? fabs(offset) : 1 + log(fabs(offset));
    return 0.5 + copysign(0.5, offset) * size / (1 + log(width / core_width));
}

// The order decides only the speed, so rounding here does no harm. What is not finite goes last.
template <typename Real>
__global__ void make_keys(SortJob job) {
    if (item_number() >= job.sorted.rows)
        return;
    const Entry<Real> point = read_point<Real>(job.points, job.dims, int(item_number()));
    const int cloud = cloud_at(job.sorted, point.row, -1).number;
    const uint64_t *bounds = job.bounds + POINTS_BOUNDS * int64_t(cloud);
    double width = 0;
    for (int axis = 0; axis < 3; axis++)
        width = fmax(width, from_ordered(bounds[3 + axis]) + from_ordered(bounds[axis]));
    const auto last = double((uint64_t(1) << job.axis_bits) - 1);

    uint32_t cells[3];
#pragma unroll
    for (int axis = 0; axis < 3; axis++) {
        const double cell = share_of_axis(bounds, width, axis, point.at[axis]) * last;
        cells[axis] = uint32_t(is_finite(point) ? fmin(fmax(cell, 0.0), last) : last);
    }
    auto key = uint64_t(cloud);
    for (int bit = job.axis_bits - 1; bit >= 0; bit--) {
        key = key << 2 | (cells[0] >> bit & 1) << 1 | (cells[1] >> bit & 1);
        if (job.dims == 3)
            key = key << 1 | (cells[2] >> bit & 1);
    }
    job.keys[point.row] = key;
    job.rows[point.row] = int(point.row);
}

template <typename Real>
__global__ void gather(SortJob job) {
    const int64_t i = item_number();
    if (i < job.sorted.rows)
        static_cast<Entry<Real> *>(job.sorted.entries)[i] =
            read_point<Real>(job.points, job.dims, job.rows ? job.rows[i] : int(i));
}

struct BoxJob {
    point_tree tree;
    const void *children;
    void *boxes;
    int level;
};

template <typename Real>
__global__ void make_boxes(BoxJob job) {
    const int64_t slot = item_number() / WARP;
    const Cloud cloud = cloud_at(job.tree.points, slot, job.level);
    const int64_t own = slot - cloud.first_box(job.level);
    if (own >= cloud.count(job.level))
        return;
    const int64_t child = own * WARP + threadIdx.x % WARP;
    Box<Real> box = empty_box<Real>();
    if (child < cloud.count(job.level - 1))
        box = job.level == 0
                  ? box_of(static_cast<const Entry<Real> *>(job.children)[cloud.first + child])
                  : static_cast<const Box<Real> *>(
                        job.children)[cloud.first_box(job.level - 1) + child];
    box = warp_box(box);
    if (threadIdx.x % WARP == 0)
        static_cast<Box<Real> *>(job.boxes)[slot] = box;
}

int64_t threads_for_boxes(const sorted_points &points, int level) {
    return points_box_count(points.rows, points.clouds, level) * WARP;
}

// The sorted keys are kept, so they have their own place.
sorting carve_order(carver *from, const sorted_points &sorted) {
    sorting order = {};
    order.keys = carve(from, 8 * int64_t(sorted.rows));
    order.sorted_keys = sorted.keys;
    order.values = static_cast<int32_t *>(carve(from, 4 * int64_t(sorted.rows)));
    order.sorted_values = static_cast<int32_t *>(carve(from, 4 * int64_t(sorted.rows)));
    order.count = sorted.rows;
    order.key_bytes = 8;
    order.scratch = carve(from, sort_scratch_bytes(sorted.rows, 8));
    return order;
}

template <typename Real>
cudaError_t sort(SortJob job, bool measures, carver scratch, cudaStream_t stream) {
    const sorted_points &sorted = job.sorted;
    if (!sorted.keys)
        return launch_items(gather<Real>, sorted.rows, stream, job);
    sorting order = carve_order(&scratch, sorted);
    job.keys = static_cast<uint64_t *>(order.keys);
    job.rows = order.values;
    const int cloud_bits = log2_up(sorted.clouds);
    job.axis_bits = int(smaller((64 - cloud_bits) / job.dims, 31));
    order.key_bits = cloud_bits + job.dims * job.axis_bits;
    if (measures) {
        RETURN_IF_FAILED(cudaMemsetAsync(
            job.bounds, 0, POINTS_BOUNDS * sizeof(uint64_t) * size_t(sorted.clouds), stream));
        RETURN_IF_FAILED(
            launch_items(measure<Real>, threads_for_boxes(sorted, MEASURED_LEVEL), stream, job));
    }
    RETURN_IF_FAILED(launch_items(make_keys<Real>, sorted.rows, stream, job));
    RETURN_IF_FAILED(sort_pairs(&order, stream));
    job.rows = order.sorted_values;
    return launch_items(gather<Real>, sorted.rows, stream, job);
}

} // namespace

int64_t points_sort_scratch_bytes(int64_t rows) {
    carver sizes = {};
    carve_order(&sizes, {nullptr, nullptr, nullptr, 0, int32_t(rows)});
    return sizes.bytes;
}

cudaError_t points_sort(const spi_clouds *given, const sorted_points *sorted,
                        const point_tree *tree, bool measures, void *scratch, cudaStream_t stream) {
    if (sorted->rows == 0)
        return cudaSuccess;
    const SortJob job = {*sorted, given->points, tree->bounds, nullptr, nullptr, given->dims, 0};
    return (tree->is_double ? sort<double> : sort<float>)(job, measures,
                                                          {static_cast<char *>(scratch), 0},
                                                          stream);
}

cudaError_t points_build_boxes(const point_tree *tree, cudaStream_t stream) {
    for (int level = 0; level < POINTS_LEVELS; level++) {
        const void *children = level == 0 ? tree->points.entries : tree->boxes[level - 1];
        RETURN_IF_FAILED(launch_items(tree->is_double ? make_boxes<double> : make_boxes<float>,
                                      threads_for_boxes(tree->points, level), stream,
                                      BoxJob{*tree, children, tree->boxes[level], level}));
    }
    return cudaSuccess;
}
