// Sorting points, and the boxes around them.
#include "common/cub_in_order.cuh"
#include "curve.cuh"

namespace {

struct SortJob {
    sorted_points sorted;
    const void *points;
    int32_t *rows; // null if they are not to be sorted
    int dims;
};

// While they are sorted, entries hold their cloud in place of their row.
template <typename Real>
__global__ void read_entries(SortJob job) {
    const int64_t i = item_number();
    if (i >= job.sorted.rows)
        return;
    Entry<Real> entry = read_point<Real>(job.points, job.dims, int(i));
    if (job.rows) {
        job.rows[i] = int(i);
        entry.row = cloud_at(job.sorted, i, -1).number;
    }
    static_cast<Entry<Real> *>(job.sorted.entries)[i] = entry;
}

struct ByCloudAndCurve {
    template <typename Real>
    DEVICE_INLINE bool operator()(const Entry<Real> &a, const Entry<Real> &b) const {
        return a.row != b.row ? a.row < b.row : comes_before(a, b);
    }
};

template <typename Real>
__global__ void restore_rows(SortJob job) {
    const int64_t i = item_number();
    if (i < job.sorted.rows)
        static_cast<Entry<Real> *>(job.sorted.entries)[i].row = job.rows[i];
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

// CUB's own size needs a device to ask. It wants a copy of the pairs and little else.
int64_t merge_bytes(int64_t rows, geodet_dtype precision) {
    return (precision == GEODET_FLOAT64 ? 37 : 21) * rows + (1 << 16);
}

// Stable, so that equal points stay in order of row, and a box's least row rules most of them out.
template <typename Real>
cudaError_t sort(SortJob job, carver scratch, geodet_dtype precision, cudaStream_t stream) {
    const int rows = job.sorted.rows;
    if (job.sorted.on_curve)
        job.rows = static_cast<int32_t *>(carve(&scratch, 4 * int64_t(rows)));
    RETURN_IF_FAILED(launch_items(read_entries<Real>, rows, stream, job));
    if (!job.rows)
        return cudaSuccess;
    clear_last_error();
    auto bytes = size_t(merge_bytes(rows, precision));
    // CUDA 12.2's CUB computes offsets of up to twice the count in the count's own type.
    RETURN_IF_FAILED(cub::DeviceMergeSort::StableSortPairs(
        carve(&scratch, 0), bytes, static_cast<Entry<Real> *>(job.sorted.entries), job.rows,
        uint32_t(rows), ByCloudAndCurve{}, stream));
    return launch_items(restore_rows<Real>, rows, stream, job);
}

} // namespace

int64_t points_sort_scratch_bytes(int64_t rows, geodet_dtype precision) {
    return round_up(4 * rows, SPI_WORKSPACE_ALIGNMENT) + merge_bytes(rows, precision);
}

cudaError_t points_sort(const spi_clouds *given, const sorted_points *sorted, void *scratch,
                        cudaStream_t stream) {
    if (sorted->rows == 0)
        return cudaSuccess;
    return (given->precision == GEODET_FLOAT64
                ? sort<double>
                : sort<float>)({*sorted, given->points, nullptr, given->dims},
                               {static_cast<char *>(scratch), 0}, given->precision, stream);
}

cudaError_t points_build_boxes(const point_tree *tree, cudaStream_t stream) {
    for (int level = 0; level < tree->levels; level++) {
        const void *children = level == 0 ? tree->points.entries : tree->boxes[level - 1];
        RETURN_IF_FAILED(launch_items(tree->is_double ? make_boxes<double> : make_boxes<float>,
                                      threads_for_boxes(tree->points, level), stream,
                                      BoxJob{*tree, children, tree->boxes[level], level}));
    }
    return cudaSuccess;
}
