// A block samples one cloud. Each leaf keeps its farthest point, and a round updates only the
// leaves that the new sample can change. Neighbouring leaves belong to different warps, which so
// share that.
#include "tree.cuh"

extern __shared__ double2 dynamic_shared[];

namespace {

constexpr int MOST_THREADS = 1024;
constexpr int NOT_FINITE = -1;
constexpr int TAKEN = -2;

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

// True on the one lane with the greatest `nearest`, and among those the lowest row.
template <typename Real>
DEVICE_INLINE bool wins(Real nearest, int row) {
    const double wide = nearest;
    int high = sizeof(Real) == 4 ? __float_as_int(float(nearest)) : __double2hiint(wide);
    high = nearest < 0 ? int(nearest) : high;
    bool best = high == warp_max(high);
    if (sizeof(Real) == 8) {
        const int low = best ? int(uint32_t(__double_as_longlong(wide)) ^ 0x80000000U) : INT_MIN;
        best &= low == warp_max(low);
    }
    const int reversed = best ? -row : INT_MIN;
    return reversed == warp_max(reversed);
}

template <typename Real>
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
        const bool fits =
            int64_t(cloud_.count(0)) * int64_t(sizeof(Leaf<Real>)) <= job.shared_bytes;
        leaves_ = fits ? reinterpret_cast<Leaf<Real> *>(dynamic_shared)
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
            const bool near =
                base + lane_ < count_ &&
                (first || leaf.farthest.row == sample.row ||
                 squared_gap(leaf.low, leaf.high, sample.at, sample.at) < leaf.farthest.nearest);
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
        Candidate<Real> best = {{0, 0, 0}, TAKEN - 1, lane_};
        for (int i = lane_; i < count_; i += WARP) {
            const Candidate<Real> &it = leaves_[i].farthest;
            if (it.nearest > best.nearest || (it.nearest == best.nearest && it.row < best.row))
                best = it;
        }
        if (wins(best.nearest, best.row))
            *nominee = best;
    }

  private:
    DEVICE_INLINE void update(int leaf, const Candidate<Real> &sample, bool first) const {
        const int i = (warp_ + leaf * warps_) * WARP + lane_;
        Candidate<Real> own = {{0, 0, 0}, TAKEN - 1, lane_};
        if (i < cloud_.rows) {
            const Entry<Real> point = entries_[i];
            const Real before = !first             ? nearest_[i]
                                : is_finite(point) ? Real(INFINITY)
                                                   : Real(NOT_FINITE);
            const Real squared = squared_distance(point.at, sample.at);
            const Real after = point.row == sample.row ? Real(TAKEN)
                               : squared < before      ? squared
                                                       : before;
            if (first || after != before)
                nearest_[i] = after;
            own = {{point.at[0], point.at[1], point.at[2]}, after, point.row};
        }
        if (wins(own.nearest, own.row))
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

template <typename Real>
__global__ __launch_bounds__(MOST_THREADS) void farthest(const __grid_constant__ sampling_job job) {
    // Two sets, so that a round needs one barrier.
    __shared__ Candidate<Real> nominees[2][MOST_THREADS / WARP];
    const int first = job.sample_offsets[blockIdx.x];
    const int end = job.sample_offsets[blockIdx.x + 1];
    if (first == end)
        return;
    const unsigned lane = threadIdx.x % WARP;
    const unsigned warp = threadIdx.x / WARP;
    const Sampler<Real> sampler(job);
    const Entry<Real> start = read_point<Real>(job.points, job.dims, job.starts[blockIdx.x]);
    Candidate<Real> sample = {{start.at[0], start.at[1], start.at[2]}, 0, start.row};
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
        const bool counts = lane < blockDim.x / WARP;
        const bool won =
            wins(counts ? set[lane].nearest : Real(TAKEN - 2), counts ? set[lane].row : int(lane));
        sample = set[__ffs(int(__ballot_sync(ALL_LANES, won))) - 1];
    }
}

template <typename Real>
cudaError_t launch_farthest(sampling_job job, cudaStream_t stream) {
    constexpr int STATIC_BYTES = 4096;
    const int64_t leaves = divide_up(job.largest_cloud, WARP);
    const int limit = int(larger(job.shared_bytes - STATIC_BYTES, 0));
    const int64_t wanted = leaves * int64_t(sizeof(Leaf<Real>));
    job.shared_bytes = int(wanted <= limit ? wanted : 0);
    const cudaError_t result =
        wanted <= limit ? cudaFuncSetAttribute(farthest<Real>,
                                               cudaFuncAttributeMaxDynamicSharedMemorySize, limit)
                        : cudaSuccess;
    if (result != cudaSuccess)
        return result;
    const int64_t threads = smaller(leaves * WARP, MOST_THREADS);
    return launch(farthest<Real>, job.tree.points.clouds, unsigned(threads), stream, job,
                  job.shared_bytes);
}

} // namespace

cudaError_t points_farthest(const sampling_job *job, cudaStream_t stream) {
    return job->tree.is_double ? launch_farthest<double>(*job, stream)
                               : launch_farthest<float>(*job, stream);
}
