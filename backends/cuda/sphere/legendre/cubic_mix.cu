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
    legendre_step steps[LEGENDRE_CHUNK];

    // Threads outside the order repeat a chunk, so that all take part in the shuffles.
    DEVICE_INLINE Chunk(const legendre_job &job, int position, int first_k)
        : job_(job), order_(job.orders[position]), parts_(4 * job.maps), is_odd_(threadIdx.x % 2) {
        const int part = int(threadIdx.x) & (parts_ - 1);
        const int own_k = first_k + int(threadIdx.x >> (job.maps + 1)) * LEGENDRE_CHUNK;
        k_ = max(min(own_k, order_.rows - LEGENDRE_CHUNK), 0);
        exists_ = k_ == own_k;
        is_absent_ = part & 2 && order_.m == 0;
        mixed_ = job.mixed + (order_.row + k_) * parts_ + part;
        step_ = job.modes.layout == GEODET_LAYOUT_DENSE ? 2 * job.modes.orders : 2;
        degree_zero_ = static_cast<Real *>(job.coefficients) + part / 2 % 2 +
                       2 * (part / 4 * job.modes.count + mode_index(job.modes, 0, position));
#pragma unroll
        for (int i = 0; i < LEGENDRE_CHUNK; i++) {
            steps[i] = job.steps[order_.row + k_ + i];
            scales_[i] = job.scales[order_.row + k_ + i];
        }
    }

    DEVICE_INLINE bool exists() const {
        return exists_;
    }

    DEVICE_INLINE double &mixed(int copy, int i) const {
        return mixed_[(copy * job_.rows + i) * parts_];
    }

    // The shares of row i's p in its own function and, among the even ones, in the next.
    DEVICE_INLINE double2 shares(int i) const {
        const double h = scales_[i] * (order_.m > 0 ? job_.order_factor : 1);
        // Each of the two parities finds one, for both.
        const int mu = order_.sine_power;
        const double own = eps(mu + 2 * (k_ + i) + 1 + is_odd_, mu);
        const double other = __shfl_xor_sync(ALL_LANES, own, 1);
        return is_odd_ ? double2{h, 0} : double2{h * own, h * other};
    }

    DEVICE_INLINE double read(int i) const {
        const int lmax = int(job_.modes.lmax);
        const Real value = coefficient(min(degree(i), lmax)); // without a branch
        return degree(i) <= lmax && !is_absent_ ? value : 0;
    }

    DEVICE_INLINE void write(int i, double value) const {
        if (degree(i) <= int(job_.modes.lmax))
            coefficient(degree(i)) = is_absent_ ? 0 : Real(value);
    }

    DEVICE_INLINE void clear_below_diagonal() const {
        if (job_.modes.layout == GEODET_LAYOUT_DENSE)
            for (int l = int(threadIdx.x) / parts_ * 2 + is_odd_; l < order_.m;
                 l += 2 * THREADS / parts_)
                coefficient(l) = 0;
    }

  private:
    DEVICE_INLINE int degree(int i) const {
        return order_.m + 2 * (k_ + i) + is_odd_;
    }
    DEVICE_INLINE Real &coefficient(int l) const {
        return degree_zero_[int64_t(l) * step_];
    }

    const legendre_job &job_;
    legendre_order order_;
    int parts_;
    bool is_odd_;
    bool is_absent_;
    bool exists_;
    int k_;
    int step_;
    double scales_[LEGENDRE_CHUNK];
    double *mixed_;
    Real *degree_zero_;
};

struct MixJob {
    legendre_job legendre;
    int tile_rows;
};

template <typename Real>
__global__ __launch_bounds__(THREADS) void mix_cubic(const __grid_constant__ MixJob mix_job) {
    const legendre_job &job = mix_job.legendre;
    BlockIndex block;
    const int position = block.take(job.modes.orders);
    const int first_k = block.rest() * mix_job.tile_rows;
    if (first_k >
        (job.modes.lmax - job.modes.first_order - int64_t(position) * job.modes.order_step) / 2)
        return;
    const Chunk<Real> chunk(job, position, first_k);
    const bool exists = chunk.exists();
    if (!__any_sync(ALL_LANES, exists))
        return;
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
    gather_half(rows, chunk.steps, false, near[0], far[0]);
    gather_half(rows, chunk.steps, true, near[1], far[1]);
#pragma unroll
    for (int i = 0; i < LEGENDRE_CHUNK; i++)
        if (exists)
            chunk.mixed(0, i) = near[i % 2][i / 2] - far[1 - i % 2][i / 2];
}

// A chunk's last row has a share in the next degree, so a block starts one chunk before its tile.
template <typename Real>
__global__ __launch_bounds__(THREADS) void unmix_cubic(const __grid_constant__ MixJob mix_job) {
    __shared__ double passed[THREADS];
    const legendre_job &job = mix_job.legendre;
    BlockIndex block;
    const int position = block.take(job.modes.orders);
    const int first_k = block.rest() * mix_job.tile_rows;
    if (first_k >= job.orders[position].rows)
        return;
    const int copies = legendre_written_copies(job, job.orders[position]);
    const Chunk<Real> chunk(job, position, first_k - LEGENDRE_CHUNK);
    if (first_k == 0)
        chunk.clear_below_diagonal();
    const bool exists = chunk.exists();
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
    scatter_half(rows, chunk.steps, false, near[0], far[0]);
    scatter_half(rows, chunk.steps, true, near[1], far[1]);
    double carried = 0;
#pragma unroll
    for (int i = 0; i < LEGENDRE_CHUNK; i++) {
        const double2 shares = chunk.shares(i);
        const double sum = rows[i];
        rows[i] = shares.x * sum + carried;
        carried = shares.y * sum;
    }
    passed[threadIdx.x] = carried;
    __syncthreads();
    const int from = int(threadIdx.x) - 4 * job.maps;
    if (from < 0 || !exists)
        return;
    rows[0] += passed[from];
#pragma unroll
    for (int i = 0; i < LEGENDRE_CHUNK; i++)
        chunk.write(i, rows[i]);
}

} // namespace

cudaError_t legendre_mix_cubic(const legendre_job *job, bool adjoint, cudaStream_t stream) {
    const auto kernel = job->is_double ? (adjoint ? unmix_cubic<double> : mix_cubic<double>)
                                       : (adjoint ? unmix_cubic<float> : mix_cubic<float>);
    const int tile_rows = (THREADS / 4 / job->maps - int(adjoint)) * LEGENDRE_CHUNK;
    return launch(kernel, job->modes.orders * divide_up(job->modes.lmax / 2 + 1, tile_rows),
                  THREADS, stream, MixJob{*job, tile_rows});
}
