// The sweeps' matrices, and the harmonic of degree L at every order.
#include "common/complex.cuh"
#include "fragments.cuh"
#include "kernels.h"

namespace {

constexpr int MOST_SIZE = 2 * PROJECTION_BLOCK;

// Fills a zeroed row of a step's matrix[from][to], where both count the block's pairs and then the
// state. A sum is over the other pairs y of value(y) / (x^2 - y^2). The block's own pairs are in
// the sweep from the pole. `norms` has each node of the cut that is left as its own share.
DEVICE_INLINE void fill_row(const spi_sweep *sweep, int64_t block, bool from_equator,
                            const spi_cut *entered, const spi_cut *left, const double *norms,
                            int from, double *row) {
    const int64_t first = spi_sweep_first_pair(sweep, block);
    const int node = from - sweep->block;
    if (node >= entered->count)
        return;
    const int64_t source = node >= 0 ? entered->nodes[from_equator][node] : first + from;
    if (source < 0)
        return;
    for (int to = 0; to < sweep->block && (node >= 0 || !from_equator); to++)
        if (first + to >= 0 && first + to != source)
            row[to] = 1 / spi_sweep_gap(sweep, first + to, source);
    spi_cut_charges(sweep, left, from_equator, norms, source, row + sweep->block);
}

// A block has one step, and a thread one row of it.
template <typename Real>
__global__
__launch_bounds__(MOST_SIZE) void build_matrices(const __grid_constant__ projection_job job) {
    __shared__ double norms[SPI_MOST_RANK];
    __shared__ double rows[MOST_SIZE][MOST_SIZE + 1];
    const spi_sweep *sweep = &job.sweep;
    const int own = int(threadIdx.x);
    BlockIndex index;
    const int block = index.take(job.blocks);
    const int from_equator = index.rest();
    const spi_cut *entered = job.cuts + block + from_equator;
    const spi_cut *left = job.cuts + block + 1 - from_equator;
    if (own < left->count)
        norms[own] = spi_cut_share(sweep, left, from_equator, own, left->nodes[from_equator][own]);
    for (double &entry : rows[own])
        entry = 0;
    __syncthreads();
    fill_row(sweep, block, from_equator, entered, left, norms, own, rows[own]);
    __syncthreads();

    const int slices = (PROJECTION_BLOCK + sweep->rank) / PROJECTION_SLICE;
    auto *matrix = static_cast<typename Fragments<Real>::Matrix *>(job.matrices) +
                   int64_t(blockIdx.x) * slices * slices * WARP;
    for (int i = own; i < slices * slices * WARP; i += MOST_SIZE) {
        const int from = i / WARP % slices * PROJECTION_SLICE + i % 4 * 2;
        const int to = i / WARP / slices * PROJECTION_SLICE + i % WARP / 4;
        const double scale = to < PROJECTION_BLOCK ? 1.0 / Fragments<Real>::LIFT : 1;
        matrix[i] = Fragments<Real>::matrix(scale * rows[from][to], scale * rows[from + 1][to]);
    }
}

// At one degree L, with g(m) = sqrt((L + m) (L - m + 1)) and spin s, the harmonics obey
//     g(m) f(m - 1) + g(m + 1) f(m + 1) = 2 (m x + s) / sin(theta) f(m),
// and their derivative is half the difference of those two terms. That is stable from where they
// are negligible down to their centre, m = -s x. Below it, f(-m) is (-1)^(m + s) times f(m) of the
// opposite spin, which is also the southern ring's but for (-1)^(L - m). So a lane runs down one
// of those two halves.
class Descent {
  public:
    DEVICE_INLINE Descent(const projection_job &job, int pair, bool opposite)
        : degree_(int(job.modes.lmax)), spin_(opposite ? -job.spin : job.spin) {
        const spi_ring_pair &ring = job.sweep.pairs[max(pair, 0)];
        const int offset = int(rint(job.spin * ring.cosine));
        centre_ = opposite ? offset : -offset;
        top_ = pair < 0 ? -degree_ - 1 : min(degree_, centre_ + job.reaches[pair] + job.spin + 1);
        sine_ = ring.sine;
        // Near the pole, m x + s would round away what is left of it at the centre.
        whole_ = ring.versine < 0.5;
        slope_ = whole_ ? -ring.versine : ring.cosine;
    }

    DEVICE_INLINE int centre() const { return centre_; }

    // visit(m, f(m + 1), f(m), f(m - 1), D), from f(top) = seed.
    template <typename Visit>
    DEVICE_INLINE void run(double seed, double2 *window, Visit visit) const {
        int highest = top_;
        for (int mask = 1; mask < WARP; mask *= 2)
            highest = max(highest, int(__shfl_xor_sync(ALL_LANES, highest, mask)));
        const double twice_cosecant = 2 / sine_;
        double here = 0;
        double above = 0;
        double above_link = 0;
        for (int first = highest; first >= -abs(spin_); first -= WARP) {
            const int own = first - int(threadIdx.x % WARP);
            const double square = double(degree_ + own) * (degree_ - own + 1);
            const double link = sqrt(fmax(square, 0.0));
            __syncwarp();
            window[threadIdx.x % WARP] = {link, square > 0 ? 1 / link : 0};
            __syncwarp();
#pragma unroll 8
            for (int step = 0; step < WARP; step++) {
                const int m = first - step;
                const double2 g = window[step];
                here = m == top_ ? seed : here;
                const double factor =
                    fma(double(m), slope_, double(whole_ * m + spin_)) * twice_cosecant;
                const double upper = above_link * above;
                const double lower = fma(factor, here, -upper);
                const double below = lower * g.y;
                if (m <= top_ && m >= centre_)
                    visit(m, above, here, below, sine_ / 2 * (lower - upper));
                above = here;
                here = below;
                above_link = g.x;
            }
        }
    }

  private:
    int degree_;
    int spin_;
    int centre_;
    int top_;
    int whole_;
    double sine_;
    double slope_;
};

// A block has one block of pairs, with a warp for each half. A first run finds the seeds that join
// the halves and normalise them.
template <typename Real>
__global__ __launch_bounds__(2 *
                             WARP) void build_table(const __grid_constant__ projection_job job) {
    constexpr double TRIAL_SEED = 0x1p-400; // leaves room to grow, even when squared
    __shared__ double2 windows[2][WARP];
    __shared__ double2 found[2][WARP];
    const int half = int(threadIdx.x) / WARP;
    const int lane = int(threadIdx.x) % WARP;
    const int pair = int(spi_sweep_first_pair(&job.sweep, blockIdx.x)) + lane;
    const Descent descent(job, pair, half);
    double squares = 0;
    double joint = 0;
    descent.run(TRIAL_SEED, windows[half],
                [&](int m, double above, double here, double below, double) {
                    const bool is_centre = m == descent.centre();
                    squares += is_centre && half ? 0 : here * here;
                    joint = is_centre ? above * above + here * here + below * below : joint;
                });
    found[half][lane] = {squares / joint, joint};
    __syncthreads();
    const double seed =
        TRIAL_SEED * rsqrt(4 * M_PI * (found[0][lane].x + found[1][lane].x) * found[half][lane].y);
    if (half && job.spin == 0)
        return;

    const int planes = job.spin ? 2 : 1;
    const int m_limit = job.m_limits[max(pair, 0)];
    auto *table =
        static_cast<Complex<Real> *>(job.table) + job.starts[blockIdx.x] * planes * WARP + lane;
    const auto store = [&](int m, int plane, int flips, double value, double slope) {
        const int step = job.modes.order_step;
        const int position = step == 1 ? m : m / step;
        const Real sign = flips & 1 ? -1 : 1;
        if (m == job.modes.first_order + position * step && m <= m_limit)
            table[(int64_t(position) * planes + plane) * WARP] = {sign * Real(value),
                                                                  sign * Real(slope)};
    };
    const int degree = int(job.modes.lmax);
    descent.run(seed, windows[half], [&](int m, double, double here, double, double slope) {
        if (half && m > descent.centre())
            store(m, 1, degree - m, here, -slope);
        if (!half && m >= 0)
            store(m, 0, 0, here, slope);
        if (!half && m <= 0 && job.spin)
            store(-m, 1, degree + job.spin, here, -slope);
    });
}

} // namespace

cudaError_t projection_build_matrices(const projection_job *job, cudaStream_t stream) {
    return launch(job->is_double ? build_matrices<double> : build_matrices<float>,
                  2 * int64_t(job->blocks), MOST_SIZE, stream, *job);
}

cudaError_t projection_build_table(const projection_job *job, cudaStream_t stream) {
    static_assert(PROJECTION_BLOCK == WARP);
    RETURN_IF_FAILED(cudaMemsetAsync(job->table, 0, size_t(projection_table_bytes(job)), stream));
    if (job->modes.lmax < job->spin)
        return cudaSuccess;
    return launch(job->is_double ? build_table<double> : build_table<float>, job->blocks, 2 * WARP,
                  stream, *job);
}
