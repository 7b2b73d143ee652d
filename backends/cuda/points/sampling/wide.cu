// Sampling in more than three dimensions, where every sample meets every point. A team of blocks
// has each cloud, and reads the points by column, so that neighbouring lanes' loads join.
#include "common/whole_grid.cuh"
#include "points/rows.cuh"
#include "sampling.cuh"

namespace {

constexpr int THREADS = WARP * WARP;

struct TeamJob : sampling_job {
    int team; // blocks for each cloud
};

template <typename Real>
__global__ void transpose(const __grid_constant__ TeamJob job) {
    const int64_t rows = job.tree.points.rows;
    const int64_t row = item_number();
    if (row >= rows)
        return;
    const Real *point = row_of<Real>(job.points, job.dims, int(row));
    for (int axis = 0; axis < job.dims; axis++)
        static_cast<Real *>(job.columns)[axis * rows + row] = point[axis];
    static_cast<Real *>(job.nearest)[row] =
        is_finite(point, job.dims) ? Real(INFINITY) : Real(NOT_FINITE);
}

// Every lane gets the best of `count`.
template <typename Real>
DEVICE_INLINE Standing<Real> best_of(const Standing<Real> *all, int count) {
    Standing<Real> best = Standing<Real>::absent();
    for (int i = own_lane(); i < count; i += WARP)
        best = all[i].beats(best) ? all[i] : best;
    const int lane = winning_lane(best);
    return {Real(__shfl_sync(ALL_LANES, best.nearest, lane)),
            int(__shfl_sync(ALL_LANES, best.row, lane))};
}

// Gives the farthest of this thread's points afterwards.
template <typename Real>
DEVICE_INLINE Standing<Real> take(const TeamJob &job, const Cloud &cloud, int taken) {
    const Real *sample = row_of<Real>(job.points, job.dims, taken);
    Standing<Real> best = Standing<Real>::absent();
    // Warps go round the team, so that all its blocks have work in a small cloud.
    const int warp = int(threadIdx.x) / WARP * job.team + int(blockIdx.x) % job.team;
    for (int64_t i = warp * WARP + own_lane(); i < cloud.rows; i += int64_t(job.team) * THREADS) {
        const int row = cloud.first + int(i);
        const Real *columns = static_cast<const Real *>(job.columns) + row;
        Real &nearest = static_cast<Real *>(job.nearest)[row];
        const Real before = nearest;
        Real squared = 0;
#pragma unroll 16
        for (int axis = 0; axis < job.dims; axis++)
            squared = add_square(squared, __ldg(columns + int64_t(axis) * job.tree.points.rows) -
                                              __ldg(sample + axis));
        const Standing<Real> own = {row == taken       ? Real(TAKEN)
                                    : squared < before ? squared
                                                       : before,
                                    row};
        if (own.nearest != before)
            nearest = own.nearest;
        best = own.beats(best) ? own : best;
    }
    return best;
}

template <typename Real>
__global__ __launch_bounds__(THREADS) void sample_wide(const __grid_constant__ TeamJob job) {
    __shared__ Standing<Real> warps[2][WARP]; // two sets, so that a sample needs one barrier
    const Cloud cloud(job.tree.points, int(blockIdx.x) / job.team);
    const auto wanted = [&](int number) {
        return job.sample_offsets[number + 1] - job.sample_offsets[number];
    };
    const int own_turns = wanted(cloud.number);
    // All teams wait together, and so take as many turns.
    int turns = own_turns;
    for (int other = 0; job.team > 1 && other < job.tree.points.clouds; other++)
        turns = max(turns, wanted(other));
    int taken = job.starts[cloud.number];
    for (int turn = 0; turn < turns; turn++) {
        Standing<Real> best = Standing<Real>::absent();
        if (turn < own_turns) {
            if (threadIdx.x == 0 && blockIdx.x % job.team == 0)
                write_number(job.index, job.index_dtype, job.sample_offsets[cloud.number] + turn,
                             taken);
            best = take<Real>(job, cloud, taken);
        }
        if (own_lane() == winning_lane(best))
            warps[turn % 2][threadIdx.x / WARP] = best;
        __syncthreads();
        best = best_of(warps[turn % 2], WARP);
        if (job.team > 1) {
            auto *blocks =
                static_cast<Standing<Real> *>(job.nominees) + turn % 2 * POINTS_MOST_BLOCKS;
            if (threadIdx.x == 0)
                blocks[blockIdx.x] = best;
            wait_for_grid();
            best = best_of(blocks + cloud.number * job.team, job.team);
        }
        taken = best.row;
    }
}

template <typename Real>
cudaError_t sample(const sampling_job &given, cudaStream_t stream) {
    static_assert(sizeof(Standing<Real>) <= POINTS_NODE_BYTES);
    // A block reads so many numbers in about the time that it takes the grid to wait.
    constexpr int64_t WORTH_A_BLOCK = 32768;
    const int clouds = given.tree.points.clouds;
    const int64_t most =
        smaller(most_blocks_at_once(given.multiprocessors), POINTS_MOST_BLOCKS) / clouds;
    const int64_t work = int64_t(given.largest_cloud) * given.dims;
    const TeamJob job = {given, work < 2 * WORTH_A_BLOCK
                                    ? 1
                                    : int(larger(smaller(most, 4 * work / WORTH_A_BLOCK), 1))};
    RETURN_IF_FAILED(launch_items(transpose<Real>, given.tree.points.rows, stream, job));
    return job.team == 1
               ? launch(sample_wide<Real>, clouds, THREADS, stream, job)
               : launch_at_once(sample_wide<Real>, clouds * job.team, THREADS, stream, job);
}

} // namespace

cudaError_t points_sample_wide(const sampling_job *job, cudaStream_t stream) {
    return (job->tree.is_double ? sample<double> : sample<float>)(*job, stream);
}
