// Between the caller's coefficients and the cubic form of the mixed ones.
//
// The recurrence gives each of a chunk's eight p as the two in the middle times polynomials in x^2.
// So the chunk's sum is A(x^2) p[3] + B(x^2) p[4], with cubic A and B. Their coefficients take the
// places of the mixed numbers: see cubic_function.
#include "modes.cuh"

namespace {

constexpr int TERMS = 4;
constexpr int THREADS = 128;
using Cubic = double[TERMS];

// The i-th from one end of a chunk.
DEVICE_INLINE int row_of(int i, bool from_last) {
    return from_last ? LEGENDRE_CHUNK - 1 - i : i;
}

// Clenshaw's recurrence, from that end to the middle. The half's sum is `near` times its own p in
// the middle, less `far` times the other.
DEVICE_INLINE void gather_half(const double *rows, const legendre_step *steps, bool from_last,
                               Cubic &near, Cubic &far) {
#pragma unroll
    for (int i = 0; i < TERMS; i++) {
        const legendre_step step = i > 0 ? steps[row_of(i, from_last)] : legendre_step{0, 0};
#pragma unroll
        for (int power = TERMS - 1; power >= 0; power--) {
            if (power > i)
                continue;
            const double added = power > 0 ? step.a * near[power - 1] : rows[row_of(i, from_last)];
            const double next = fma(step.b, near[power], added - far[power]);
            far[power] = near[power];
            near[power] = next;
        }
    }
}

// Its transpose.
DEVICE_INLINE void scatter_half(double *rows, const legendre_step *steps, bool from_last,
                                Cubic &near, Cubic &far) {
#pragma unroll
    for (int i = TERMS - 1; i >= 0; i--) {
        const legendre_step step = i > 0 ? steps[row_of(i, from_last)] : legendre_step{0, 0};
        rows[row_of(i, from_last)] = near[0];
#pragma unroll
        for (int power = 0; power < TERMS - 1; power++) {
            if (power >= i)
                continue;
            const double next = fma(step.b, near[power], fma(step.a, near[power + 1], far[power]));
            far[power] = -near[power];
            near[power] = next;
        }
    }
}

// A thread has one part of one map on one chunk of the block's order. Four neighbours have the
// parts of a row, which are 32 neighbouring bytes on both sides.
template <typename Real>
class Chunk {
  public:
    DEVICE_INLINE Chunk(const legendre_job &job, int first_k)
        : job_(job), order_(job.orders[blockIdx.x]), parts_(4 * job.maps),
          k_(first_k + int(threadIdx.x) / parts_ * LEGENDRE_CHUNK), is_odd_(threadIdx.x % 2),
          is_imaginary_(threadIdx.x & 2) {}

    DEVICE_INLINE bool exists() const { return k_ < order_.rows; }
    DEVICE_INLINE const legendre_step *steps() const { return job_.steps + order_.row + k_; }

    DEVICE_INLINE double &mixed(int copy, int i) const {
        return job_
            .mixed[(copy * job_.rows + order_.row + k_ + i) * parts_ + int(threadIdx.x) % parts_];
    }

    // The shares of row i's p in its own function and, among the even ones, in the next.
    DEVICE_INLINE double2 shares(int i) const {
        const double h = job_.scales[order_.row + k_ + i] * (order_.m > 0 ? job_.order_factor : 1);
        // Each of the two parities finds one, for both.
        const int mu = order_.sine_power;
        const double own = eps(mu + 2 * (k_ + i) + 1 + is_odd_, mu);
        const double other = __shfl_xor_sync(ALL_LANES, own, 1);
        return is_odd_ ? double2{h, 0} : double2{h * own, h * other};
    }

    DEVICE_INLINE double read(int i) const {
        return is_stored(i) && !is_absent() ? *coefficient(degree(i)) : 0;
    }

    DEVICE_INLINE void write(int i, double value) const {
        if (is_stored(i))
            *coefficient(degree(i)) = is_absent() ? 0 : Real(value);
    }

    DEVICE_INLINE void clear_below_diagonal() const {
        if (job_.modes.layout == GEODET_LAYOUT_DENSE)
            for (int l = int(threadIdx.x) / parts_ * 2 + is_odd_; l < order_.m;
                 l += 2 * THREADS / parts_)
                *coefficient(l) = 0;
    }

    // Threads past the end repeat the last chunk, so that all take part in the shuffles.
    DEVICE_INLINE void keep_inside() { k_ = min(k_, order_.rows - LEGENDRE_CHUNK); }

  private:
    DEVICE_INLINE int degree(int i) const { return order_.m + 2 * (k_ + i) + is_odd_; }
    DEVICE_INLINE bool is_stored(int i) const { return degree(i) <= job_.modes.lmax; }
    DEVICE_INLINE bool is_absent() const { return is_imaginary_ && order_.m == 0; }

    DEVICE_INLINE Real *coefficient(int l) const {
        const int map = int(threadIdx.x) % parts_ / 4;
        return static_cast<Real *>(job_.coefficients) +
               2 * (map * job_.modes.count + mode_index(job_.modes, l, order_.position)) +
               is_imaginary_;
    }

    const legendre_job &job_;
    legendre_order order_;
    int parts_;
    int k_;
    bool is_odd_;
    bool is_imaginary_;
};

DEVICE_INLINE int rows_at_once(const legendre_job &job) {
    return THREADS / 4 / job.maps * LEGENDRE_CHUNK;
}

template <typename Real>
__global__ __launch_bounds__(THREADS) void mix_cubic(const __grid_constant__ legendre_job job) {
    for (int k = 0; k < job.orders[blockIdx.x].rows; k += rows_at_once(job)) {
        Chunk<Real> chunk(job, k);
        const bool exists = chunk.exists();
        if (!__any_sync(ALL_LANES, exists))
            return;
        chunk.keep_inside();
        double rows[LEGENDRE_CHUNK + 1];
#pragma unroll
        for (int i = 0; i <= LEGENDRE_CHUNK; i++)
            rows[i] = chunk.read(i);
#pragma unroll
        for (int i = 0; i < LEGENDRE_CHUNK; i++) {
            const double2 shares = chunk.shares(i);
            rows[i] = shares.x * rows[i] + (threadIdx.x % 2 ? 0 : shares.y * rows[i + 1]);
        }
        Cubic near[2] = {};
        Cubic far[2] = {};
        gather_half(rows, chunk.steps(), false, near[0], far[0]);
        gather_half(rows, chunk.steps(), true, near[1], far[1]);
#pragma unroll
        for (int i = 0; i < LEGENDRE_CHUNK; i++)
            if (exists)
                chunk.mixed(0, i) = near[i % 2][i / 2] - far[1 - i % 2][i / 2];
    }
}

template <typename Real>
__global__ __launch_bounds__(THREADS) void unmix_cubic(const __grid_constant__ legendre_job job) {
    __shared__ double passed[2][THREADS]; // from each chunk's last row to the next degree
    const legendre_order &order = job.orders[blockIdx.x];
    const int copies = legendre_written_copies(job, order);
    const int from = int(threadIdx.x) - 4 * job.maps;
    passed[1][threadIdx.x] = 0;
    Chunk<Real>(job, 0).clear_below_diagonal();
    for (int k = 0, turn = 0; k < order.rows; k += rows_at_once(job), turn ^= 1) {
        Chunk<Real> chunk(job, k);
        const bool exists = chunk.exists();
        chunk.keep_inside();
        double rows[LEGENDRE_CHUNK] = {};
        for (int copy = 0; exists && copy < copies; copy++) {
#pragma unroll
            for (int i = 0; i < LEGENDRE_CHUNK; i++)
                rows[i] += chunk.mixed(copy, i);
        }
        Cubic near[2];
        Cubic far[2];
#pragma unroll
        for (int i = 0; i < LEGENDRE_CHUNK; i++) {
            near[i % 2][i / 2] = rows[i];
            far[1 - i % 2][i / 2] = -rows[i];
        }
        scatter_half(rows, chunk.steps(), false, near[0], far[0]);
        scatter_half(rows, chunk.steps(), true, near[1], far[1]);
        double carried = 0;
#pragma unroll
        for (int i = 0; i < LEGENDRE_CHUNK; i++) {
            const double2 shares = chunk.shares(i);
            const double sum = rows[i];
            rows[i] = shares.x * sum + carried;
            carried = shares.y * sum;
        }
        passed[turn][threadIdx.x] = carried;
        __syncthreads();
        rows[0] += from >= 0 ? passed[turn][from] : passed[turn ^ 1][from + THREADS];
        __syncthreads();
#pragma unroll
        for (int i = 0; i < LEGENDRE_CHUNK; i++)
            if (exists)
                chunk.write(i, rows[i]);
    }
}

} // namespace

cudaError_t legendre_mix_cubic(const legendre_job *job, bool adjoint, cudaStream_t stream) {
    const auto kernel = job->is_double ? (adjoint ? unmix_cubic<double> : mix_cubic<double>)
                                       : (adjoint ? unmix_cubic<float> : mix_cubic<float>);
    return launch(kernel, job->modes.orders, THREADS, stream, *job);
}
