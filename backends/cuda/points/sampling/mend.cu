// A block looks over one cloud's samples, and redoes them if a squared distance left its range.
#include "points/rows.cuh"

namespace {

template <typename Real>
class StoredSamples {
  public:
    DEVICE_INLINE explicit StoredSamples(const sampling_job &job)
        : job_(job), cloud_(job.tree.points, int(blockIdx.x)),
          first_(job.sample_offsets[blockIdx.x]), last_(job.sample_offsets[blockIdx.x + 1] - 1) {}

    // Gaps only shrink, so the first finite samples show an overflow, and the last an underflow.
    DEVICE_INLINE bool are_wrong() const {
        bool far = false;
        bool close = false;
        for (int at = first_ + thread(); at < last_; at += THREADS) {
            far |= at < first_ + 2 && gap_between(sample(at), sample(at + 1)).range == Range::FAR;
            close |= gap_between(sample(at), sample(last_)).range < Range::ORDINARY;
        }
        return __syncthreads_or(far) || (__syncthreads_or(close) && has_tiny_coordinate());
    }

    DEVICE_INLINE void redo() const {
        __shared__ Candidate candidates[THREADS];
        for (int row = cloud_.first + thread(); row < cloud_.first + cloud_.rows; row += THREADS)
            nearest(row) = NO_SAMPLE;
        int taken = sample(first_);
        for (int at = first_ + 1; at <= last_; at++) {
            candidates[thread()] = take(taken);
            __syncthreads();
            for (int half = THREADS / 2; half > 0; half /= 2) {
                if (thread() < half && candidates[thread() + half].beats(candidates[thread()]))
                    candidates[thread()] = candidates[thread() + half];
                __syncthreads();
            }
            taken = candidates[0].row;
            if (thread() == 0)
                write_number(job_.index, job_.index_dtype, at, taken);
            __syncthreads();
        }
    }

    static constexpr int THREADS = 256;

  private:
    using Gap = Separation<Real>;
    static constexpr int NO_SAMPLE = -1;
    static constexpr int TAKEN = -2;

    struct Candidate {
        Gap gap;
        int row;
        DEVICE_INLINE bool beats(const Candidate &other) const {
            return other.gap < gap || (!(gap < other.gap) && row < other.row);
        }
    };

    static DEVICE_INLINE int thread() { return int(threadIdx.x); }
    DEVICE_INLINE const Real *point(int row) const {
        return row_of<Real>(job_.points, job_.dims, row);
    }
    DEVICE_INLINE Gap gap_between(int row, int other) const {
        return Gap::of(point(row), point(other), job_.dims);
    }
    DEVICE_INLINE int sample(int at) const {
        return int(read_number(job_.index, job_.index_dtype, at));
    }
    // The row of a point's nearest sample.
    DEVICE_INLINE int &nearest(int row) const { return static_cast<int *>(job_.nearest)[row]; }

    DEVICE_INLINE bool has_tiny_coordinate() const {
        bool tiny = false;
        const Real *numbers = point(cloud_.first);
        for (int64_t i = thread(); i < int64_t(cloud_.rows) * job_.dims; i += THREADS)
            tiny |= numbers[i] != 0 && numbers[i] < Scales<Real>::TINY &&
                    numbers[i] > -Scales<Real>::TINY;
        return __syncthreads_or(tiny);
    }

    // Gives the farthest of this thread's points afterwards.
    DEVICE_INLINE Candidate take(int taken) const {
        Candidate best = {{Range::NOT_FINITE, -1}, INT_MAX};
        for (int row = cloud_.first + thread(); row < cloud_.first + cloud_.rows; row += THREADS) {
            if (row == taken)
                nearest(row) = TAKEN;
            if (nearest(row) == TAKEN)
                continue;
            Gap gap = nearest(row) != NO_SAMPLE          ? gap_between(row, nearest(row))
                      : is_finite(point(row), job_.dims) ? Gap{Range::FAR, Real(INFINITY)}
                                                         : Gap{Range::NOT_FINITE, 0};
            const Gap apart = gap_between(row, taken);
            if (apart.range != Range::NOT_FINITE && apart < gap) {
                gap = apart;
                nearest(row) = taken;
            }
            if (best.gap < gap)
                best = {gap, row};
        }
        return best;
    }

    const sampling_job &job_;
    Cloud cloud_;
    int first_;
    int last_;
};

template <typename Real>
__global__ void mend_samples(const __grid_constant__ sampling_job job) {
    const StoredSamples<Real> samples(job);
    if (samples.are_wrong())
        samples.redo();
}

} // namespace

cudaError_t points_mend_samples(const sampling_job *job, cudaStream_t stream) {
    return launch(job->tree.is_double ? mend_samples<double> : mend_samples<float>,
                  job->tree.points.clouds, StoredSamples<float>::THREADS, stream, *job);
}
