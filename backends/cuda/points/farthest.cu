// A block samples one cloud. Each leaf keeps its farthest point, and a round updates only the
// leaves that the new sample can change. Neighbouring leaves belong to different warps, which so
// share that.
#include "sampling.cuh"

extern __shared__ double2 dynamic_shared[];

namespace {

constexpr int MOST_THREADS = 512;

template <typename Real>
struct Candidate {
    Real at[3];
    Real nearest; // its least squared distance to those taken
    int row;
};

// An odd number of words, so that neighbouring lanes' leaves are in different banks.
template <typename Real>
struct Leaf {
    Real low[3];
    Real high[3];
    Candidate<Real> farthest;
};
static_assert(sizeof(Leaf<double>) <= POINTS_LEAF_BYTES);

template <typename Real, bool IN_SHARED>
class Sampler {
  public:
    DEVICE_INLINE explicit Sampler(const sampling_job &job)
        : cloud_(job.tree.points, int(blockIdx.x)), lane_(int(threadIdx.x) % WARP),
          warp_(int(threadIdx.x) / WARP), warps_(int(blockDim.x) / WARP),
          entries_(static_cast<const Entry<Real> *>(job.tree.points.entries) + cloud_.first),
          nearest_(static_cast<Real *>(job.nearest) + cloud_.first) {
        // This warp has the leaves warp, warp + warps, ..., which it stores side by side.
        const int each = cloud_.count(0) / warps_;
        const int extra = cloud_.count(0) % warps_;
        count_ = each + int(warp_ < extra);
        leaves_ = IN_SHARED ? reinterpret_cast<Leaf<Real> *>(dynamic_shared)
                            : static_cast<Leaf<Real> *>(job.leaves) + cloud_.first_box(0);
        leaves_ += warp_ * each + min(warp_, extra);
        const Box<Real> *boxes =
            static_cast<const Box<Real> *>(job.tree.boxes[0]) + cloud_.first_box(0);
        for (int i = lane_; i < count_; i += WARP) {
            const Box<Real> &box = boxes[warp_ + i * warps_];
            leaves_[i] = {
                {box.low[0], box.low[1], box.low[2]}, {box.high[0], box.high[1], box.high[2]}, {}};
        }
        __syncwarp();
    }

    // Takes a sample into account, and says whether any of this warp's leaves changed.
    DEVICE_INLINE bool take(const Candidate<Real> &sample, bool first) const {
        bool changed = false;
        for (int base = 0; base < count_; base += WARP) {
            const Leaf<Real> &leaf = leaves_[min(base + lane_, count_ - 1)];
            const Real gap = squared_gap(leaf.low, leaf.high, sample.at, sample.at);
            const bool touched = int(first) | int(leaf.farthest.row == sample.row) |
                                 int(gap < leaf.farthest.nearest);
            const bool near = int(base + lane_ < count_) & int(touched);
            unsigned left = __ballot_sync(ALL_LANES, near);
            changed |= left != 0;
            if (left)
                __syncwarp();
            for (; left; left &= left - 1)
                update(base + __ffs(int(left)) - 1, sample, first);
        }
        return changed;
    }

    // The farthest point of this warp's leaves, written by one lane.
    DEVICE_INLINE void nominate(Candidate<Real> *nominee) const {
        Real nearest = ABSENT;
        int row = lane_;
        int best = 0;
        for (int i = lane_; i < count_; i += WARP) {
            const Candidate<Real> &it = leaves_[i].farthest;
            const bool better =
                int(it.nearest > nearest) | (int(it.nearest == nearest) & int(it.row < row));
            nearest = better ? it.nearest : nearest;
            row = better ? it.row : row;
            best = better ? i : best;
        }
        const bool won = row == winning_row(nearest, row);
        if (count_ == 0 && won)
            *nominee = {{0, 0, 0}, nearest, row};
        else if (won && nearest != ABSENT)
            *nominee = leaves_[best].farthest;
    }

  private:
    DEVICE_INLINE void update(int leaf, const Candidate<Real> &sample, bool first) const {
        const int i = (warp_ + leaf * warps_) * WARP + lane_;
        Candidate<Real> own = {{0, 0, 0}, ABSENT, INT_MAX};
        if (i < cloud_.rows) {
            const Entry<Real> point = entries_[i];
            const Real before = first ? first_nearest(point) : nearest_[i];
            const Real after = next_nearest(before, point, sample.at, sample.row);
            if (first || after != before)
                nearest_[i] = after;
            own = {{point.at[0], point.at[1], point.at[2]}, after, int(point.row)};
        }
        if (own.row == winning_row(own.nearest, own.row))
            leaves_[leaf].farthest = own;
        __syncwarp();
    }

    Cloud cloud_;
    int lane_;
    int warp_;
    int warps_;
    int count_;
    const Entry<Real> *entries_;
    Real *nearest_;
    Leaf<Real> *leaves_;
};

template <typename Real, bool IN_SHARED>
__global__ __launch_bounds__(MOST_THREADS) void farthest(const __grid_constant__ sampling_job job) {
    // Two sets, so that a round needs one barrier.
    __shared__ Candidate<Real> nominees[2][MOST_THREADS / WARP];
    const int first = job.sample_offsets[blockIdx.x];
    const int end = job.sample_offsets[blockIdx.x + 1];
    if (first == end)
        return;
    const unsigned lane = threadIdx.x % WARP;
    const unsigned warp = threadIdx.x / WARP;
    const Sampler<Real, IN_SHARED> sampler(job);
    const Entry<Real> start = read_point<Real>(job.points, job.dims, job.starts[blockIdx.x]);
    Candidate<Real> sample = {{start.at[0], start.at[1], start.at[2]}, 0, int(start.row)};
    bool other_set_is_stale = true;
    for (int at = first;; at++) {
        if (threadIdx.x == 0)
            store_row(job.index, job.wide_index, at, sample.row);
        if (at + 1 == end)
            return;
        Candidate<Real> *set = nominees[at % 2];
        const bool changed = sampler.take(sample, at == first) || at == first;
        if (changed)
            sampler.nominate(set + warp);
        else if (other_set_is_stale && lane == 0)
            set[warp] = nominees[1 - at % 2][warp];
        other_set_is_stale = changed;
        __syncthreads();
        const Candidate<Real> &nominee = set[lane % (MOST_THREADS / WARP)];
        const bool won =
            nominee.row == winning_row(nominee.nearest, nominee.row) && nominee.nearest != ABSENT;
        sample = set[__ffs(int(__ballot_sync(ALL_LANES, won))) - 1];
    }
}

template <typename Real>
cudaError_t launch_farthest(const sampling_job &job, cudaStream_t stream) {
    constexpr int STATIC_BYTES = 4096;
    const int64_t leaves = divide_up(job.largest_cloud, WARP);
    const int limit = int(larger(job.shared_bytes - STATIC_BYTES, 0));
    const int64_t wanted = leaves * int64_t(sizeof(Leaf<Real>));
    if (wanted > limit)
        return launch(farthest<Real, false>, job.tree.points.clouds, MOST_THREADS, stream, job);
    const cudaError_t result = cudaFuncSetAttribute(
        farthest<Real, true>, cudaFuncAttributeMaxDynamicSharedMemorySize, limit);
    return result != cudaSuccess ? result
                                 : launch(farthest<Real, true>, job.tree.points.clouds,
                                          MOST_THREADS, stream, job, wanted);
}

} // namespace

cudaError_t points_farthest(const sampling_job *job, cudaStream_t stream) {
    return job->tree.is_double ? launch_farthest<double>(*job, stream)
                               : launch_farthest<float>(*job, stream);
}
