// Sorting points, and the boxes around them.
#include "tree.cuh"

#include <cub/device/device_radix_sort.cuh>

namespace {

constexpr int THREADS = 256;
constexpr int UPLOADED = 896; // fits in the 4 KB of a kernel's arguments

struct UploadJob {
    int32_t *destination;
    int count;
    int32_t numbers[UPLOADED];
};

__global__ void upload(const __grid_constant__ UploadJob job) {
    for (int i = int(threadIdx.x); i < job.count; i += THREADS)
        job.destination[i] = job.numbers[i];
}

struct SortJob {
    sorted_points sorted;
    const void *points;
    uint64_t *bounds;
    uint64_t *keys;
    int32_t *rows;
    int dims;
    int axis_bits;
};

DEVICE_INLINE int64_t thread_number() {
    return int64_t(blockIdx.x) * THREADS + threadIdx.x;
}

// Rises with the value, and is above 0, so that zeroed memory is below every value.
DEVICE_INLINE uint64_t to_ordered(double value) {
    const auto bits = uint64_t(__double_as_longlong(value));
    return bits >> 63 ? ~bits : bits | uint64_t(1) << 63;
}

DEVICE_INLINE double from_ordered(uint64_t ordered) {
    return __longlong_as_double(int64_t(ordered >> 63 ? ordered ^ uint64_t(1) << 63 : ~ordered));
}

constexpr int MEASURED_LEVEL = 1;

// A warp takes 1024 points. The bounds are the greatest of -x, -y, -z, x, y and z.
template <typename Real>
__global__ void measure(SortJob job) {
    const Cloud cloud = cloud_at(job.sorted, thread_number() / WARP, MEASURED_LEVEL);
    const int64_t start = (thread_number() / WARP - cloud.first_box(MEASURED_LEVEL)) * WARP * WARP;
    const int lane = int(threadIdx.x) % WARP;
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
    auto *bounds = reinterpret_cast<unsigned long long *>(job.bounds) + 6 * int64_t(cloud.number);
    for (int axis = 0; axis < 3 && lane == 0; axis++) {
        atomicMax(bounds + axis, to_ordered(-box.low[axis]));
        atomicMax(bounds + 3 + axis, to_ordered(box.high[axis]));
    }
}

// The order decides only the speed, so rounding here does no harm. What is not finite goes last.
template <typename Real>
__global__ void make_keys(SortJob job) {
    if (thread_number() >= job.sorted.rows)
        return;
    const Entry<Real> point = read_point<Real>(job.points, job.dims, int(thread_number()));
    const int cloud = cloud_at(job.sorted, point.row, -1).number;
    const uint64_t *bounds = job.bounds + 6 * int64_t(cloud);
    double width = 0;
    for (int axis = 0; axis < 3; axis++)
        width = fmax(width, from_ordered(bounds[3 + axis]) + from_ordered(bounds[axis]));
    const auto last = double((uint64_t(1) << job.axis_bits) - 1);
    const double scale = last / width;
    uint32_t cells[3];
#pragma unroll
    for (int axis = 0; axis < 3; axis++) {
        const double cell = (point.at[axis] + from_ordered(bounds[axis])) * scale;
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
    const int64_t i = thread_number();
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
    const int64_t slot = thread_number() / WARP;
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

int64_t blocks_for_boxes(const sorted_points &points, int level) {
    return divide_up(points_box_count(points.rows, points.clouds, level) * WARP, THREADS);
}

// CUB's own size needs a device to ask. It wants a copy of the pairs and little else.
int64_t cub_bytes(int64_t rows) {
    return 16 * rows + (1 << 20);
}

template <typename Real>
cudaError_t sort(SortJob job, bool measures, char *scratch, cudaStream_t stream) {
    const sorted_points &sorted = job.sorted;
    const int64_t blocks = divide_up(sorted.rows, THREADS);
    if (!sorted.keys)
        return launch(gather<Real>, blocks, THREADS, stream, job);
    int64_t used = 0;
    job.keys = reinterpret_cast<uint64_t *>(scratch + add_part(&used, 8 * int64_t(sorted.rows)));
    job.rows = reinterpret_cast<int32_t *>(scratch + add_part(&used, 4 * int64_t(sorted.rows)));
    auto *order = reinterpret_cast<int32_t *>(scratch + add_part(&used, 4 * int64_t(sorted.rows)));
    const int cloud_bits = log2_up(sorted.clouds);
    job.axis_bits = int(smaller((64 - cloud_bits) / job.dims, 31));

    cudaError_t result = cudaSuccess;
    if (measures)
        result =
            cudaMemsetAsync(job.bounds, 0, 6 * sizeof(uint64_t) * size_t(sorted.clouds), stream);
    if (measures && result == cudaSuccess)
        result =
            launch(measure<Real>, blocks_for_boxes(sorted, MEASURED_LEVEL), THREADS, stream, job);
    if (result == cudaSuccess)
        result = launch(make_keys<Real>, blocks, THREADS, stream, job);
    // CUB reads the runtime's last error, which an earlier failure may have left.
    (void)cudaGetLastError();
    auto bytes = size_t(cub_bytes(sorted.rows));
    if (result == cudaSuccess)
        result = cub::DeviceRadixSort::SortPairs(scratch + used, bytes, job.keys, sorted.keys,
                                                 job.rows, order, sorted.rows, 0,
                                                 cloud_bits + job.dims * job.axis_bits, stream);
    job.rows = order;
    return result == cudaSuccess ? launch(gather<Real>, blocks, THREADS, stream, job) : result;
}

} // namespace

cudaError_t points_upload(const int64_t *numbers, int64_t count, int32_t *destination,
                          cudaStream_t stream) {
    cudaError_t result = cudaSuccess;
    for (int64_t done = 0; done < count && result == cudaSuccess; done += UPLOADED) {
        UploadJob job = {destination + done, int(smaller(count - done, UPLOADED)), {}};
        for (int i = 0; i < job.count; i++)
            job.numbers[i] = int32_t(numbers[done + i]);
        result = launch(upload, 1, THREADS, stream, job);
    }
    return result;
}

int64_t points_sort_scratch_bytes(int64_t rows) {
    return 16 * rows + 3 * int64_t(SPI_WORKSPACE_ALIGNMENT) + cub_bytes(rows);
}

cudaError_t points_sort(const spi_clouds *given, const sorted_points *sorted,
                        const point_tree *tree, bool measures, void *scratch, cudaStream_t stream) {
    if (sorted->rows == 0)
        return cudaSuccess;
    const SortJob job = {*sorted, given->points, tree->bounds, nullptr, nullptr, given->dims, 0};
    return (tree->is_double ? sort<double> : sort<float>)(job, measures,
                                                          static_cast<char *>(scratch), stream);
}

cudaError_t points_build_boxes(const point_tree *tree, cudaStream_t stream) {
    cudaError_t result = cudaSuccess;
    for (int level = 0; level < POINTS_LEVELS && result == cudaSuccess; level++) {
        const void *children = level == 0 ? tree->points.entries : tree->boxes[level - 1];
        result = launch(tree->is_double ? make_boxes<double> : make_boxes<float>,
                        blocks_for_boxes(tree->points, level), THREADS, stream,
                        BoxJob{*tree, children, tree->boxes[level], level});
    }
    return result;
}
