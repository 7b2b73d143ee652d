// A block samples one cloud, in rounds. Each leaf keeps its farthest point, and is updated only if
// a new sample can change it. Each warp then nominates the farthest point of its leaves, and one
// warp samples among the nominees for as long as they beat every point that was not nominated.
// Neighbouring leaves belong to different warps, which so share the updates.
#include "sampling.cuh"

extern __shared__ double2 dynamic_shared[];

namespace {

constexpr int THREADS = WARP * WARP;

template <typename Real>
struct Candidate {
    Real at[3];
    Standing<Real> own;
    Standing<Real> runner_up; // the best of the other points that it stands for
};

// In float32, an odd number of words, so that neighbouring lanes' leaves are in different banks.
template <typename Real>
struct Leaf {
    Real low[3];
    Real high[3];
    Candidate<Real> farthest;
};
static_assert(sizeof(Leaf<double>) <= POINTS_LEAF_BYTES);

template <typename Real>
struct Round {
    Entry<Real> samples[WARP];
    int count;
};

// Stores the best of all lanes' candidates, with the best of all that is left as its runner-up.
template <typename Real>
DEVICE_INLINE void elect(Candidate<Real> candidate, Candidate<Real> *elected) {
    const bool won = own_lane() == winning_lane(candidate.own);
    const Standing<Real> left = won ? candidate.runner_up : candidate.own;
    const bool second = own_lane() == winning_lane(left);
    if (won) {
        elected->own = candidate.own;
#pragma unroll
        for (int axis = 0; axis < 3; axis++)
            elected->at[axis] = candidate.at[axis];
    }
    if (second)
        elected->runner_up = left;
}

template <typename Real, bool IN_SHARED>
class Sampler {
  public:
    DEVICE_INLINE explicit Sampler(const sampling_job &job)
        : cloud_(job.tree.points, int(blockIdx.x)), warp_(int(threadIdx.x) / WARP),
          entries_(static_cast<const Entry<Real> *>(job.tree.points.entries) + cloud_.first),
          nearest_(static_cast<Real *>(job.nearest) + cloud_.first) {
        // This warp has the leaves warp, warp + 32, ..., which it stores side by side.
        const int each = cloud_.count(0) / WARP;
        const int extra = cloud_.count(0) % WARP;
        count_ = each + int(warp_ < extra);
        leaves_ = IN_SHARED ? reinterpret_cast<Leaf<Real> *>(dynamic_shared)
                            : static_cast<Leaf<Real> *>(job.leaves) + cloud_.first_box(0);
        leaves_ += warp_ * each + min(warp_, extra);
        for (int i = own_lane(); i < count_; i += WARP) {
            const Box<Real> box =
                Node<Real>::load(job.tree, 0, cloud_.first_box(0) + warp_ + i * WARP).whole();
            leaves_[i] = {
                {box.low[0], box.low[1], box.low[2]}, {box.high[0], box.high[1], box.high[2]}, {}};
        }
        __syncwarp();
    }

    // Takes a round's samples into account, and says whether any of this warp's leaves changed.
    DEVICE_INLINE bool take(const Round<Real> &round, bool first) const {
        bool changed = false;
        const int count = round.count;
        for (int base = 0; base < count_; base += WARP) {
            const Leaf<Real> leaf = leaves_[min(base + own_lane(), count_ - 1)];
            unsigned touching = unsigned(first);
            for (int i = 0; i < count; i++) {
                const Entry<Real> sample = round.samples[i];
                const Real gap = squared_gap(leaf.low, leaf.high, sample.at, sample.at);
                touching |= (unsigned(leaf.farthest.own.row == sample.row) |
                             unsigned(gap < leaf.farthest.own.nearest))
                            << i;
            }
            unsigned left = __ballot_sync(ALL_LANES, base + own_lane() < count_ && touching);
            changed |= left != 0;
            __syncwarp();
            for (; left; left &= left - 1) {
                const int owner = __ffs(int(left)) - 1;
                update(base + owner, round, unsigned(__shfl_sync(ALL_LANES, touching, owner)),
                       first);
            }
        }
        __syncwarp();
        return changed;
    }

    DEVICE_INLINE void nominate(Candidate<Real> *nominee) const {
        Candidate<Real> best = {{0, 0, 0}, Standing<Real>::absent(), Standing<Real>::absent()};
        for (int i = own_lane(); i < count_; i += WARP) {
            const Candidate<Real> candidate = leaves_[i].farthest;
            const bool better = candidate.own.beats(best.own);
            const Standing<Real> beaten = better ? best.own : candidate.own;
            if (better)
                best = candidate;
            if (beaten.beats(best.runner_up))
                best.runner_up = beaten;
        }
        elect(best, nominee);
    }

  private:
    DEVICE_INLINE void update(int leaf, const Round<Real> &round, unsigned touching,
                              bool first) const {
        const int i = (warp_ + leaf * WARP) * WARP + own_lane();
        Standing<Real> own = Standing<Real>::absent();
        Entry<Real> point = {};
        if (i < cloud_.rows) {
            point = entries_[i];
            const Real before = first ? first_nearest(point) : nearest_[i];
            own = {before, int(point.row)};
            for (; touching; touching &= touching - 1) {
                const Entry<Real> sample = round.samples[__ffs(int(touching)) - 1];
                own.nearest = next_nearest(own.nearest, point, sample.at, int(sample.row));
            }
            if (first || own.nearest != before)
                nearest_[i] = own.nearest;
        }
        elect<Real>({{point.at[0], point.at[1], point.at[2]}, own, Standing<Real>::absent()},
                    &leaves_[leaf].farthest);
    }

    Cloud cloud_;
    int warp_;
    int count_;
    const Entry<Real> *entries_;
    Real *nearest_;
    Leaf<Real> *leaves_;
};

// By one warp. Samples only bring points nearer, so no other can overtake the best runner-up.
template <typename Real>
DEVICE_INLINE void choose(const Candidate<Real> *nominees, int wanted, Round<Real> *round) {
    const Candidate<Real> candidate = nominees[own_lane()];
    const Entry<Real> point = {{candidate.at[0], candidate.at[1], candidate.at[2]},
                               candidate.own.row};
    const Standing<Real> bar = nominees[winning_lane(candidate.runner_up)].runner_up;
    Standing<Real> own = candidate.own;
    int count = 0;
    for (; count < wanted && __any_sync(ALL_LANES, own.nearest > TAKEN && own.beats(bar));
         count++) {
        const Candidate<Real> &taken = nominees[winning_lane(own)];
        own.nearest = next_nearest(own.nearest, point, taken.at, taken.own.row);
        if (own.row == taken.own.row)
            round->samples[count] = point;
    }
    if (own_lane() == 0)
        round->count = count;
}

template <typename Real, bool IN_SHARED>
__global__ __launch_bounds__(THREADS) void farthest(const __grid_constant__ sampling_job job) {
    __shared__ Candidate<Real> nominees[WARP];
    __shared__ Round<Real> round;
    const int first = job.sample_offsets[blockIdx.x];
    const int end = job.sample_offsets[blockIdx.x + 1];
    if (first == end)
        return;
    const Sampler<Real, IN_SHARED> sampler(job);
    const int warp = int(threadIdx.x) / WARP;
    if (threadIdx.x == 0) {
        round.samples[0] = read_point<Real>(job.points, job.dims, job.starts[blockIdx.x]);
        round.count = 1;
    }
    for (int at = first;;) {
        __syncthreads();
        const bool is_first = at == first;
        if (warp == WARP - 1 && own_lane() < round.count)
            write_number(job.index, job.index_dtype, at + own_lane(),
                         round.samples[own_lane()].row);
        at += round.count;
        if (at == end)
            return;
        if (sampler.take(round, is_first) || is_first)
            sampler.nominate(nominees + warp);
        __syncthreads();
        if (warp == 0)
            choose(nominees, end - at, &round);
    }
}

template <typename Real>
cudaError_t launch_farthest(const sampling_job &job, cudaStream_t stream) {
    constexpr int STATIC_BYTES = 4096;
    const int64_t leaves = divide_up(job.largest_cloud, WARP);
    const int limit = int(larger(job.shared_bytes - STATIC_BYTES, 0));
    const int64_t wanted = leaves * int64_t(sizeof(Leaf<Real>));
    if (wanted > limit)
        return launch(farthest<Real, false>, job.tree.points.clouds, THREADS, stream, job);
    RETURN_IF_FAILED(cudaFuncSetAttribute(farthest<Real, true>,
                                          cudaFuncAttributeMaxDynamicSharedMemorySize, limit));
    return launch(farthest<Real, true>, job.tree.points.clouds, THREADS, stream, job, wanted);
}

} // namespace

cudaError_t points_sample_by_block(const sampling_job *job, cudaStream_t stream) {
    return job->tree.is_double ? launch_farthest<double>(*job, stream)
                               : launch_farthest<float>(*job, stream);
}
