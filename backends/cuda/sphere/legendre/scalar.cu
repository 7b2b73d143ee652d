// The Legendre stage for few maps, or without tensor cores. A block is one warp, with one m and one
// map. Each lane has several pairs, which share the constants that it reads.
#include "recurrence.cuh"

namespace {

struct ScalarJob {
    legendre_job legendre;
    int groups; // that run side by side
};

template <typename Real, int COUNT>
__global__ __launch_bounds__(WARP, 12) void scalar_synthesis(ScalarJob scalar_job) {
    __shared__ StepWindows steps;
    __shared__ double2 windows[2][WARP];
    const legendre_job &job = scalar_job.legendre;
    BlockIndex block;
    const int map = block.take(job.maps);
    const int first = job.pair_count - (block.take(scalar_job.groups) + 1) * COUNT * WARP;
    const legendre_order order = job.orders[block.rest()];
    if (first + COUNT * WARP <= order.first_pair)
        return;

    Recurrence<Real, COUNT> recurrence(job, order, first, steps);
    const int start = recurrence.skip_negligible(order.rows);
    const double2 *mixed =
        reinterpret_cast<double2 *>(job.mixed) + 2 * (order.row * job.maps + map);
    RowFeed real(mixed, 2 * int64_t(job.maps), order.rows, windows[0]);
    RowFeed imaginary(mixed + 1, 2 * int64_t(job.maps), order.rows, windows[1]);
    real.start(start);
    imaginary.start(start);

    Complex<double> even[COUNT] = {};
    Complex<double> odd[COUNT] = {};
    recurrence.in_its_form([&](auto form) {
        for (int k = start; k < order.rows; k += LEGENDRE_CHUNK) {
            if (k % WARP == 0 || k == start) {
                real.turn(k);
                imaginary.turn(k);
            }
            recurrence.run_chunk(form, k, [&](int step) {
                const double2 re = real.at(k)[step];
                const double2 im = imaginary.at(k)[step];
#pragma unroll
                for (int i = 0; i < COUNT; i++) {
                    even[i] = even[i] + Complex<double>{re.x, im.x} * recurrence.p[i];
                    odd[i] = odd[i] + Complex<double>{re.y, im.y} * recurrence.p[i];
                }
            });
            recurrence.end_chunk();
        }
    });
#pragma unroll
    for (int i = 0; i < COUNT; i++) {
        const int pair = first + i * WARP + int(threadIdx.x);
        if (pair >= order.first_pair)
            PairSpectrum<Real>(job, pair, order).store(map, even[i], odd[i]);
    }
}

DEVICE_INLINE double from_lane(double value, int mask) {
    return __shfl_xor_sync(ALL_LANES, value, mask);
}

// Slot s of a lane holds part s ^ (lane % 4) of the four that a row has, so that the sum over four
// lanes leaves a different part in each, with no selection.
template <typename Real>
DEVICE_INLINE void load_slots(const PairSpectrum<Real> &spectrum, int map, double (&slots)[4]) {
    const bool swap_parts = threadIdx.x & 2;
    const bool swap_parity = threadIdx.x & 1;
    const double2 low = spectrum.load(map, swap_parts);
    const double2 high = spectrum.load(map, !swap_parts);
    slots[0] = swap_parity ? low.y : low.x;
    slots[1] = swap_parity ? low.x : low.y;
    slots[2] = swap_parity ? high.y : high.x;
    slots[3] = swap_parity ? high.x : high.y;
}

// Sums over the warp's groups of four lanes. Each lane gets the total of step lane / 4.
DEVICE_INLINE double sum_by_step(double (&sums)[LEGENDRE_CHUNK]) {
#pragma unroll
    for (int half = LEGENDRE_CHUNK / 2; half > 0; half /= 2) {
        const bool upper = threadIdx.x & unsigned(4 * half);
#pragma unroll
        for (int i = 0; i < half; i++) {
            const double kept = upper ? sums[i + half] : sums[i];
            sums[i] = kept + from_lane(upper ? sums[i] : sums[i + half], 4 * half);
        }
    }
    return sums[0];
}

template <typename Real, int COUNT, int PLAIN>
DEVICE_INLINE double adjoint_chunk(Form<PLAIN> form, int k, Recurrence<Real, COUNT> &recurrence,
                                   const double (&slots)[COUNT][4]) {
    double sums[LEGENDRE_CHUNK];
    recurrence.run_chunk(form, k, [&](int step) {
        double sum[4];
#pragma unroll
        for (int i = 0; i < COUNT; i++) {
#pragma unroll
            for (int slot = 0; slot < 4; slot++)
                sum[slot] = i == 0 ? recurrence.p[i] * slots[i][slot]
                                   : fma(recurrence.p[i], slots[i][slot], sum[slot]);
        }
        sums[step] = sum[0] + from_lane(sum[1], 1) + from_lane(sum[2] + from_lane(sum[3], 1), 2);
    });
    return sum_by_step(sums);
}

template <typename Real, int COUNT>
__global__ __launch_bounds__(WARP, 12) void scalar_adjoint(ScalarJob scalar_job) {
    __shared__ StepWindows steps;
    constexpr int GROUP = COUNT * WARP;
    const legendre_job &job = scalar_job.legendre;
    const int lane = int(threadIdx.x);
    BlockIndex block;
    const int map = block.take(job.maps);
    const int copy = block.take(job.copies);
    const legendre_order order = job.orders[block.rest()];
    const int64_t row_stride = 4 * int64_t(job.maps);
    double *mixed =
        job.mixed + (copy * job.rows + order.row + lane / 4) * row_stride + (4 * map + lane % 4);

    bool fresh = true;
    for (int end = job.pair_count - copy * GROUP; end > order.first_pair;
         end -= job.copies * GROUP, fresh = false) {
        Recurrence<Real, COUNT> recurrence(job, order, end - GROUP, steps);
        double slots[COUNT][4] = {};
#pragma unroll
        for (int i = 0; i < COUNT; i++) {
            const int pair = end - GROUP + i * WARP + lane;
            if (pair >= order.first_pair)
                load_slots(PairSpectrum<Real>(job, pair, order), map, slots[i]);
        }
        const int start = recurrence.skip_negligible(order.rows);
        for (int k = 0; fresh && k < start; k += LEGENDRE_CHUNK)
            mixed[k * row_stride] = 0;
        recurrence.in_its_form([&](auto form) {
            for (int k = start; k < order.rows; k += LEGENDRE_CHUNK) {
                const double before = fresh ? 0 : mixed[k * row_stride];
                mixed[k * row_stride] = before + adjoint_chunk(form, k, recurrence, slots);
                recurrence.end_chunk();
            }
        });
    }
}

using ScalarKernel = void (*)(ScalarJob);

template <typename Real>
ScalarKernel choose_kernel(int group_pairs, bool adjoint) {
    switch (group_pairs / WARP) {
    case 2:
        return adjoint ? scalar_adjoint<Real, 2> : scalar_synthesis<Real, 2>;
    case 4:
        return adjoint ? scalar_adjoint<Real, 4> : scalar_synthesis<Real, 4>;
    default:
        return adjoint ? scalar_adjoint<Real, 8> : scalar_synthesis<Real, 8>;
    }
}

} // namespace

cudaError_t legendre_scalar(const legendre_job *job, bool adjoint, cudaStream_t stream) {
    const int groups = adjoint ? job->copies : int(divide_up(job->pair_count, job->group_pairs));
    const ScalarKernel kernel = job->is_double ? choose_kernel<double>(job->group_pairs, adjoint)
                                               : choose_kernel<float>(job->group_pairs, adjoint);
    // The blocks come in order of m, which puts the longest first.
    return launch(kernel, int64_t(job->modes.orders) * groups * job->maps, WARP, stream,
                  ScalarJob{*job, groups});
}
