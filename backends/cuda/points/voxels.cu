// Rows are sorted by their cells, axis by axis, and a scan then numbers the places where those
// change.
#include "common/row_order.cuh"
#include "rows.cuh"

namespace {

using Key = unsigned long long;

struct Job {
    spi_voxels given;
    sorted_points clouds; // only their offsets
    Key *corners;         // [clouds, dims]: the least coordinates, as keys that rise as they fall
    void *cells;          // [dims, rows]
    sorting order;
    int64_t *voxels_before; // each sorted position, and the end
    void *scan_scratch;
    int axis;
    double size;
    double origin;
};

Job carve_job(carver *from, const spi_clouds &clouds) {
    Job job = {};
    job.clouds.clouds = int32_t(clouds.count);
    job.clouds.rows = int32_t(clouds.rows);
    job.clouds.offsets = static_cast<int32_t *>(carve(from, 4 * (clouds.count + 1)));
    job.corners = static_cast<Key *>(carve(from, 8 * clouds.count * clouds.dims));
    job.cells =
        carve(from, (clouds.precision == GEODET_FLOAT64 ? 8 : 4) * clouds.rows * clouds.dims);
    job.order = carve_sorting(from, clouds.rows, 32);
    job.voxels_before = static_cast<int64_t *>(carve(from, 8 * (clouds.rows + 1)));
    job.scan_scratch = carve(from, scan_scratch_bytes(clouds.rows));
    return job;
}

// Its own inverse, between a double's bits and its key.
DEVICE_INLINE Key falling(Key bits) {
    return bits >> 63 ? bits : bits ^ ~Key(0) >> 1;
}

template <typename Real>
__global__ void find_corners(const __grid_constant__ Job job) {
    const int dims = job.given.clouds.dims;
    const auto row = int(min(item_number(), int64_t(job.clouds.rows) - 1));
    const Real *point = row_of<Real>(job.given.clouds.points, dims, row);
    const bool counts = is_finite(point, dims);
    const int cloud = cloud_at(job.clouds, row, -1).number;
    const bool one_cloud = warp_min(cloud) == warp_max(cloud);
    for (int axis = 0; axis < dims; axis++) {
        Real least = counts ? point[axis] : Real(INFINITY);
        if (one_cloud)
            least = warp_least(least);
        if (!one_cloud || own_lane() == 0)
            atomicMax(job.corners + int64_t(cloud) * dims + axis,
                      falling(__double_as_longlong(least)));
    }
}

template <typename Real>
DEVICE_INLINE Real &cell_of(const Job &job, int axis, int row) {
    return static_cast<Real *>(job.cells)[int64_t(axis) * job.clouds.rows + row];
}

// Finds a row's cell along the job's axis, and gives one word of a key that rises with it.
template <typename Real>
struct CellWord {
    Job job;
    int word;

    DEVICE_INLINE double default_origin(int row) const {
        const int64_t cloud = cloud_at(job.clouds, row, -1).number;
        const double least = __longlong_as_double(
            int64_t(falling(job.corners[cloud * job.given.clouds.dims + job.axis])));
        return least < -0x1p20 * Real(job.size) ? 0 : least;
    }

    DEVICE_INLINE uint32_t operator()(int row) const {
        const spi_clouds &clouds = job.given.clouds;
        const double origin = job.given.origin ? job.origin : default_origin(row);
        const Real own = row_of<Real>(clouds.points, clouds.dims, row)[job.axis];
        const Real cell = floor(over(own - Real(origin), Real(job.size)));
        cell_of<Real>(job, job.axis, row) = cell;
        using Bits = std::make_unsigned_t<Row<Real>>;
        const auto bits = Bits(bits_of(cell == 0 ? Real(0) : cell));
        return uint32_t((cell < 0 ? ~bits : bits | ~(~Bits(0) >> 1)) >> 32 * word);
    }
};

// A row with no voxel counts as in the cloud after the last.
template <typename Real>
struct CloudWord {
    Job job;

    DEVICE_INLINE uint32_t operator()(int row) const {
        for (int axis = 0; axis < job.given.clouds.dims; axis++)
            if (!isfinite(cell_of<Real>(job, axis, row)))
                return job.clouds.clouds;
        return cloud_at(job.clouds, row, -1).number;
    }
};

template <typename Real>
__global__ void mark_changes(const __grid_constant__ Job job) {
    const int64_t i = item_number();
    if (i >= job.clouds.rows)
        return;
    const uint32_t *clouds = job.order.sorted_keys;
    const int32_t *rows = job.order.sorted_values;
    bool changes = i == 0 || clouds[i] != clouds[i - 1];
    for (int axis = 0; !changes && axis < job.given.clouds.dims; axis++)
        changes = cell_of<Real>(job, axis, rows[i]) != cell_of<Real>(job, axis, rows[i - 1]);
    job.voxels_before[i + 1] = int(changes && clouds[i] < uint32_t(job.clouds.clouds));
}

// A thread has a sorted position, a voxel and a cloud of its number, where those exist.
__global__ void write_voxels(const __grid_constant__ Job job) {
    const int64_t i = item_number();
    const spi_voxels &given = job.given;
    const auto start_of = [&](int64_t cloud) {
        return count_below(job.order.sorted_keys, job.clouds.rows, uint32_t(cloud));
    };
    if (i <= job.clouds.clouds)
        given.voxel_offsets[i] = job.voxels_before[start_of(i)];
    if (i >= job.clouds.rows)
        return;
    const int labelled = start_of(job.clouds.clouds);
    const int64_t *counted = job.voxels_before + 1;
    write_number(given.labels, given.label_dtype, job.order.sorted_values[i],
                 i < labelled ? counted[i] - 1 : -1);
    write_number(given.counts, given.label_dtype, i,
                 count_below(counted, labelled, i + 2) - count_below(counted, labelled, i + 1));
}

template <typename Real>
cudaError_t queue(const spi_voxels &given, const spi_call *call) {
    carver workspace = {static_cast<char *>(call->workspace), 0};
    const spi_clouds &clouds = given.clouds;
    cudaStream_t stream = stream_of(call);
    Job job = carve_job(&workspace, clouds);
    job.given = given;
    RETURN_IF_FAILED(points_bring_offsets(&clouds, job.clouds.offsets, call));
    if (!given.origin) {
        RETURN_IF_FAILED(
            cudaMemsetAsync(job.corners, 0, sizeof(Key) * clouds.count * clouds.dims, stream));
        RETURN_IF_FAILED(launch_items(find_corners<Real>, clouds.rows, stream, job));
    }
    RowOrder order(job.order, stream);
    for (job.axis = 0; job.axis < clouds.dims; job.axis++) {
        job.size = given.size[job.axis];
        job.origin = given.origin ? given.origin[job.axis] : 0;
        for (int word = 0; word < int(sizeof(Real) / 4); word++)
            RETURN_IF_FAILED(order.sort_by(CellWord<Real>{job, word}));
    }
    RETURN_IF_FAILED(order.sort_by(CloudWord<Real>{job}, log2_up(clouds.count + 1)));
    RETURN_IF_FAILED(launch_items(mark_changes<Real>, clouds.rows, stream, job));
    RETURN_IF_FAILED(counts_to_offsets(job.voxels_before, clouds.rows, job.scan_scratch, stream));
    return launch_items(write_voxels, larger(clouds.rows, clouds.count + 1), stream, job);
}

} // namespace

int64_t points_voxels_workspace_bytes(const spi_clouds *clouds) {
    carver sizes = {};
    (void)carve_job(&sizes, *clouds);
    return sizes.bytes;
}

geodet_status points_voxels(const spi_voxels *job, const spi_call *call) {
    const auto run = job->clouds.precision == GEODET_FLOAT64 ? queue<double> : queue<float>;
    CUDA_RETURN_ON_DEVICE(call, "numbering the voxels", run(*job, call));
}
