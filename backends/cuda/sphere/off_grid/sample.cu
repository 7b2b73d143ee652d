// From fine maps to values. A group of lanes takes one direction at a time, a lane for each tap, so
// that it reads each row of the stencil in one piece.
#include "stencils.cuh"

namespace {

constexpr int THREADS = 128;
// Smaller maps stay in the cache, and fewer directions share no pixels.
constexpr int64_t SORTED_FROM_BYTES = 24 << 20;
constexpr int64_t MOST_TILES_PER_DIRECTION = 2;

template <typename Real, int TERMS>
DEVICE_INLINE Real polynomial(const Real (&terms)[TERMS], Real x) {
    Real sum = terms[0];
#pragma unroll
    for (int term = 1; term < TERMS; term++)
        sum = sum * x + terms[term];
    return sum;
}

template <typename Real>
__global__ __launch_bounds__(THREADS) void sample(const __grid_constant__ Slab slab) {
    constexpr int TAPS = Kernel<Real>::TAPS;
    const spi_scattered &job = slab.job;
    const int tap = own_lane() % TAPS;
    const int leader = own_lane() - tap;
    Real terms[Kernel<Real>::TERMS];
#pragma unroll
    for (int term = 0; term < Kernel<Real>::TERMS; term++)
        terms[term] = Real(job.polynomials[term * SPI_WIDEST_KERNEL + tap]);

    // Lanes past the end repeat the last direction, and write nothing.
    const int64_t item = int64_t(blockIdx.x) * THREADS + threadIdx.x;
    const int last = int(min(item, int64_t(slab.count) - 1));
    const int own_direction = slab.sorted.sorted_values ? slab.sorted.sorted_values[last] : last;
    const Stencil own = stencil_of(job, slab.origin + own_direction);
    const Real own_x[2] = {Real(own.x[0]), Real(own.x[1])};
    Real *values = static_cast<Real *>(job.output) + slab.origin + own_direction;

    for (int turn = 0; turn < TAPS; turn++) {
        const int owner = leader + turn;
        const int row = int(__shfl_sync(ALL_LANES, own.first[0], owner));
        int column = int(__shfl_sync(ALL_LANES, own.first[1], owner)) + tap;
        column -= column >= job.longitudes ? job.longitudes : 0;
        const Real down = polynomial(terms, Real(__shfl_sync(ALL_LANES, own_x[0], owner)));
        const Real across = polynomial(terms, Real(__shfl_sync(ALL_LANES, own_x[1], owner)));
        Real of_row[TAPS];
#pragma unroll
        for (int i = 0; i < TAPS; i++)
            of_row[i] = Real(__shfl_sync(ALL_LANES, down, leader + i));
        const int reach = row >= 0 && tap < job.width ? job.width : 0;
        for (int64_t map = 0; map < job.batch; map++) {
            const Real *pixels = static_cast<const Real *>(job.input) +
                                 (map * slab.rows + max(row, 0)) * job.longitudes + column;
            Real read[TAPS];
#pragma unroll
            for (int i = 0; i < TAPS; i++)
                read[i] = i < reach ? __ldg(pixels + unsigned(i * job.longitudes)) : 0;
            Real sum = 0;
#pragma unroll
            for (int i = 0; i < TAPS; i++)
                sum += of_row[i] * read[i];
            sum *= across;
#pragma unroll
            for (int mask = TAPS / 2; mask > 0; mask /= 2)
                sum += Real(__shfl_xor_sync(ALL_LANES, sum, mask));
            if (tap == turn && item < slab.count)
                values[map * job.count] = row < 0 ? Real(NAN) : sum;
        }
    }
}

} // namespace

geodet_status sphere_sample(const spi_scattered *job, const spi_call *call) {
    const bool is_double = job->precision == GEODET_FLOAT64;
    return on_device(call, "sampling the fine maps", [&](cudaStream_t stream) {
        for (int64_t origin = 0; origin < job->count; origin += SLAB) {
            carver memory = {static_cast<char *>(call->workspace), 0};
            Slab slab = carve_slab(*job, origin, &memory);
            const int64_t bytes = job->batch * slab.rows * job->longitudes * (is_double ? 8 : 4);
            if (bytes >= SORTED_FROM_BYTES && slab.count * MOST_TILES_PER_DIRECTION >= slab.tiles)
                RETURN_IF_FAILED(sort_slab(slab, stream));
            else
                slab.sorted.sorted_values = nullptr;
            RETURN_IF_FAILED(launch(is_double ? sample<double> : sample<float>,
                                    divide_up(slab.count, THREADS), THREADS, stream, slab));
        }
        return cudaSuccess;
    });
}
