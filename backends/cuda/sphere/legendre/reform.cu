// The cubic form of a chunk. The recurrence gives each of its eight p as the two in the middle
// times polynomials in x^2, so the chunk's sum is A(x^2) p[3] + B(x^2) p[4] with cubic A and B. The
// mixed numbers are replaced by their coefficients: see cubic_function. A thread has one part of
// one map.
#include "modes.cuh"

namespace {

constexpr int TERMS = 4;
using Cubic = double[TERMS];

// Clenshaw's recurrence, from one end of a chunk to the middle. `at(i)` is the i-th row from that
// end. The half's sum is near p[at(3)] - far p[the next row].
template <typename At>
DEVICE_INLINE void gather_half(const double *rows, const legendre_step *steps, At at, Cubic &near,
                               Cubic &far) {
#pragma unroll
    for (int i = 0; i < TERMS; i++) {
        const legendre_step step = steps[at(i)];
#pragma unroll
        for (int power = i; power >= 0; power--) {
            const double added = power > 0 ? step.a * near[power - 1] : rows[at(i)];
            const double next = fma(step.b, near[power], added - far[power]);
            far[power] = near[power];
            near[power] = next;
        }
    }
}

// Its transpose.
template <typename At>
DEVICE_INLINE void scatter_half(double *rows, const legendre_step *steps, At at, Cubic &near,
                                Cubic &far) {
#pragma unroll
    for (int i = TERMS - 1; i >= 0; i--) {
        const legendre_step step = steps[at(i)];
        rows[at(i)] = near[0];
#pragma unroll
        for (int power = 0; power < i; power++) {
            const double next = fma(step.b, near[power], fma(step.a, near[power + 1], far[power]));
            far[power] = -near[power];
            near[power] = next;
        }
    }
}

struct ReformJob {
    legendre_job legendre;
    int tiles; // of an order
};

template <bool ADJOINT>
__global__
__launch_bounds__(ITEM_THREADS) void reform(const __grid_constant__ ReformJob reform_job) {
    const legendre_job &job = reform_job.legendre;
    BlockIndex block;
    const int item = block.take(reform_job.tiles) * ITEM_THREADS + int(threadIdx.x);
    const legendre_order &order = job.orders[block.rest()];
    const int parts = 4 * job.maps;
    const int k = item / parts * LEGENDRE_CHUNK;
    if (k >= order.rows)
        return;
    double *mixed = job.mixed + (order.row + k) * parts + item % parts;
    const legendre_step *steps = job.steps + order.row + k;
    double rows[LEGENDRE_CHUNK] = {};
    for (int copy = 0; copy < (ADJOINT ? legendre_written_copies(job, order) : 1); copy++) {
#pragma unroll
        for (int i = 0; i < LEGENDRE_CHUNK; i++)
            rows[i] += mixed[(copy * job.rows + i) * parts];
    }

    const auto from_first = [](int i) { return i; };
    const auto from_last = [](int i) { return LEGENDRE_CHUNK - 1 - i; };
    Cubic near[2] = {};
    Cubic far[2] = {};
    if (ADJOINT) {
#pragma unroll
        for (int i = 0; i < LEGENDRE_CHUNK; i++) {
            near[i % 2][i / 2] = rows[i];
            far[1 - i % 2][i / 2] = -rows[i];
        }
        scatter_half(rows, steps, from_first, near[0], far[0]);
        scatter_half(rows, steps, from_last, near[1], far[1]);
    } else {
        gather_half(rows, steps, from_first, near[0], far[0]);
        gather_half(rows, steps, from_last, near[1], far[1]);
    }
#pragma unroll
    for (int i = 0; i < LEGENDRE_CHUNK; i++)
        mixed[int64_t(i) * parts] = ADJOINT ? rows[i] : near[i % 2][i / 2] - far[1 - i % 2][i / 2];
}

} // namespace

cudaError_t legendre_reform(const legendre_job *job, bool adjoint, cudaStream_t stream) {
    const int64_t chunks = divide_up(job->modes.lmax / 2 + 1, LEGENDRE_CHUNK);
    const ReformJob reform_job = {*job, int(divide_up(chunks * 4 * job->maps, ITEM_THREADS))};
    return launch(adjoint ? reform<true> : reform<false>,
                  int64_t(job->modes.orders) * reform_job.tiles, ITEM_THREADS, stream, reform_job);
}
