// A block samples one small cloud, which it holds in registers.
#include "sampling.cuh"

namespace {

constexpr int THREADS = 128;
constexpr int WARPS = THREADS / WARP;
constexpr int EACH = POINTS_SMALL_CLOUD / THREADS;

template <typename Real>
__global__
__launch_bounds__(THREADS) void farthest_small(const __grid_constant__ sampling_job job) {
    __shared__ Entry<Real> points[POINTS_SMALL_CLOUD];
    __shared__ Standing<Real> nominees[2][WARPS]; // two sets, so that a round needs one barrier
    const Cloud cloud(job.tree.points, int(blockIdx.x));
    Entry<Real> own[EACH];
    Real nearest[EACH];
#pragma unroll
    for (int turn = 0; turn < EACH; turn++) {
        const int i = turn * THREADS + int(threadIdx.x);
        points[i] = own[turn] = i < cloud.rows
                                    ? read_point<Real>(job.points, job.dims, cloud.first + i)
                                    : Entry<Real>{{0, 0, 0}, INT_MAX};
        nearest[turn] = i < cloud.rows ? first_nearest(own[turn]) : Real(ABSENT);
    }
    __syncthreads();
    int row = job.starts[blockIdx.x];
    for (int at = job.sample_offsets[blockIdx.x], end = job.sample_offsets[blockIdx.x + 1];
         at < end; at++) {
        if (threadIdx.x == 0)
            write_number(job.index, job.index_dtype, at, row);
        const Entry<Real> sample = points[row - cloud.first];
        Standing<Real> best = {ABSENT, INT_MAX};
#pragma unroll
        for (int turn = 0; turn < EACH; turn++) {
            nearest[turn] = next_nearest(nearest[turn], own[turn], sample.at, row);
            if (nearest[turn] > best.nearest)
                best = {nearest[turn], int(own[turn].row)};
        }
        // In a warp with no points, every lane has the winning row.
        const bool won = best.row == winning_row(best.nearest, best.row);
        if (won && (best.row != INT_MAX || threadIdx.x % WARP == 0))
            nominees[at % 2][threadIdx.x / WARP] = best;
        __syncthreads();
        const Standing<Real> nominee = nominees[at % 2][threadIdx.x % WARPS];
        row = winning_row(nominee.nearest, nominee.row);
    }
}

} // namespace

cudaError_t points_sample_small(const sampling_job *job, cudaStream_t stream) {
    return launch(job->tree.is_double ? farthest_small<double> : farthest_small<float>,
                  job->tree.points.clouds, THREADS, stream, *job);
}
