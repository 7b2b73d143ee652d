// Rows in float16. They are centred and scaled first, by medians of a sample of their cloud, which
// outliers do not move. Coordinates beyond float16 are clamped, which brings no two rows apart.
#include "narrowed.cuh"

#include <cuda_fp16.h>

namespace {

constexpr int FRAME_THREADS = 256;

// Of the lanes' values that are not NaN; 0 if there is none.
template <typename Real>
DEVICE_INLINE Real warp_median(Real own) {
    const int count = count_bits(__ballot_sync(ALL_LANES, own >= -INFINITY));
    int rank = 0;
    for (int lane = 0; lane < WARP; lane++) {
        const auto other = Real(__shfl_sync(ALL_LANES, own, lane));
        rank += int(other < own || (other == own && lane < own_lane()));
    }
    const unsigned middle = __ballot_sync(ALL_LANES, own >= -INFINITY && rank == count / 2);
    return middle ? Real(__shfl_sync(ALL_LANES, own, __ffs(int(middle)) - 1)) : 0;
}

// A block for each cloud, a warp for each axis in turn, and a lane for each row of the sample.
template <typename Real>
__global__
__launch_bounds__(FRAME_THREADS) void make_frames(const __grid_constant__ search_job job) {
    constexpr int WARPS = FRAME_THREADS / WARP;
    __shared__ Real spreads[WARPS][WARP];
    const Cloud cloud(job.tree.points, int(blockIdx.x));
    const Real *sample = row_of<Real>(job.points, job.dims,
                                      cloud.first + int(int64_t(cloud.rows) * own_lane() / WARP));
    double *frame = job.filter.frames + int64_t(cloud.number) * (job.dims + 1);
    Real spread = 0;
    for (int axis = uniform_warp(); axis < job.dims; axis += WARPS) {
        const Real own = cloud.rows > 0 && isfinite(sample[axis]) ? sample[axis] : Real(NAN);
        const Real centre = warp_median(own);
        spread = fmax(spread, fmax(own - centre, centre - own));
        if (own_lane() == 0)
            frame[axis] = centre;
    }
    spreads[threadIdx.x / WARP][own_lane()] = spread;
    __syncthreads();
    if (threadIdx.x >= WARP)
        return;
    for (const auto &others : spreads)
        spread = fmax(spread, others[own_lane()]);
    const double typical = warp_median(spread > 0 ? spread : Real(NAN));
    // A power of two, which scales without error.
    const int exponent =
        typical > 0 ? max(-1000, min((__double2hiint(typical) >> 20) - 1023, 1000)) : 0;
    if (own_lane() == 0)
        frame[job.dims] = __longlong_as_double(int64_t(1023 - exponent) << 52);
}

struct RowsJob {
    search_job search;
    sorted_points clouds;
    const void *points;
    narrowed_rows narrowed;
};

// A warp for each row. A row that is not finite, like those after the last, is 0 and never marked.
template <typename Real>
__global__ void narrow_rows(const __grid_constant__ RowsJob job) {
    const int dims = job.search.dims;
    const int64_t padded = int64_t(job.clouds.rows) + POINTS_STRETCH;
    const int64_t row = item_number() / WARP;
    if (row >= padded)
        return;
    const Real *point = row_of<Real>(job.points, dims, int(row));
    const bool exists = row < job.clouds.rows && all_are_finite(point, dims);
    const double *frame = frame_of(job.search, cloud_at(job.clouds, row, -1).number);
    const auto centred = [&](int axis) {
        return exists && axis < dims
                   ? fmax(-0x1p15, fmin((point[axis] - frame[axis]) * frame[dims], 0x1p15))
                   : 0.0;
    };
    double norm = 0;
    double slip = 0;
    for (int axis = 2 * own_lane(); axis / CHUNK * CHUNK < dims; axis += 2 * WARP) {
        const double exact[] = {centred(axis), centred(axis + 1)};
        const __half2 both = __floats2half2_rn(float(exact[0]), float(exact[1]));
        static_cast<__half2 *>(
            job.narrowed.halves)[((axis / CHUNK * padded + row) * CHUNK + axis % CHUNK) / 2] = both;
        const double rounded[] = {__low2float(both), __high2float(both)};
        for (int i = 0; i < 2; i++) {
            norm += rounded[i] * rounded[i];
            slip += (exact[i] - rounded[i]) * (exact[i] - rounded[i]);
        }
    }
    const auto add = [](double a, double b) { return a + b; };
    norm = warp_fold(norm, add);
    // The margins cover the rounding of the centring, and of these numbers to float32.
    slip = sqrt(warp_fold(slip, add)) * (1 + 0x1p-20) + (sqrt(norm) + 1) * 0x1p-40;
    if (own_lane() > 0)
        return;
    job.narrowed.norms[row] = float(norm);
    job.narrowed.slips[row] = float(slip);
    job.narrowed.terms[row] =
        exists ? float((SLIP_WEIGHT * slip * slip - (1 - product_error(dims)) * norm) / 2)
               : -INFINITY;
}

template <typename Real>
cudaError_t narrow(const search_job &job, cudaStream_t stream) {
    const auto queue = [&](const RowsJob &rows) {
        return launch_items(narrow_rows<Real>, (int64_t(rows.clouds.rows) + POINTS_STRETCH) * WARP,
                            stream, rows);
    };
    RETURN_IF_FAILED(launch(make_frames<Real>, job.tree.points.clouds, FRAME_THREADS, stream, job));
    RETURN_IF_FAILED(queue({job, job.tree.points, job.points, job.filter.points}));
    return job.own_points ? cudaSuccess
                          : queue({job, job.queries, job.query_points, job.filter.queries});
}

} // namespace

cudaError_t points_narrow(const search_job *job, cudaStream_t stream) {
    return (job->tree.is_double ? narrow<double> : narrow<float>)(*job, stream);
}
