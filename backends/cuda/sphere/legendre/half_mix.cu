// Between the caller's coefficients and the cells of halves.cu. A block has neighbouring
// orders and degrees, so that the cache turns its scattered reads into whole lines.
#include "common/complex.cuh"
#include "common/halves.cuh"
#include "modes.cuh"

namespace {

using Number = Complex<float>;

constexpr int OCTET = LEGENDRE_HALF_MAPS;
constexpr int WARPS = ITEM_THREADS / WARP;
constexpr int CHUNK_DEGREES = 2 * LEGENDRE_CHUNK;

struct MixJob {
    legendre_job legendre;
    int octets;
    int order_tiles;
};

// The functions of odd l - m come times eps(l).
DEVICE_INLINE float factor(const legendre_job &job, int place, int m) {
    const int l = place - degree_shift(job, m);
    const int mu = m - degree_shift(job, m);
    const float over_eps_squared =
        float(2 * l - 1) * float(2 * l + 1) / (float(l - mu) * float(l + mu));
    return ((l - mu) % 2 ? sqrtf(over_eps_squared) : 1) * (m > 0 ? float(job.order_factor) : 1);
}

DEVICE_INLINE Number *coefficient(const legendre_job &job, int map, int l, int position) {
    return static_cast<Number *>(job.coefficients) + map * job.modes.count +
           mode_index(job.modes, l, position);
}

// A warp has one chunk of one order of 8 maps, and a lane has four degrees.
__global__ __launch_bounds__(ITEM_THREADS) void mix_halves(const __grid_constant__ MixJob mix_job) {
    const legendre_job &job = mix_job.legendre;
    const int lane = int(threadIdx.x) % WARP;
    BlockIndex block;
    const int position = block.take(mix_job.order_tiles) * WARPS + int(threadIdx.x) / WARP;
    const int map = block.take(mix_job.octets) * OCTET + lane / 4;
    if (position >= job.modes.orders || block.rest() * LEGENDRE_CHUNK >= job.orders[position].rows)
        return;
    const int m = job.modes.first_order + position * job.modes.order_step;
    const int first_l = m + block.rest() * CHUNK_DEGREES + lane % 4 * 4;
    Number v[4];
#pragma unroll
    for (int i = 0; i < 4; i++)
        v[i] = first_l + i <= job.modes.lmax && map < job.maps
                   ? *coefficient(job, map, first_l + i, position)
                   : Number{0, 0};
    float largest = 0;
#pragma unroll
    for (int i = 0; i < 4; i++) {
        v[i] = Number{v[i].re, m > 0 ? v[i].im : 0} * factor(job, first_l + i, m);
        largest = fmaxf(largest, fmaxf(fabsf(v[i].re), fabsf(v[i].im)));
    }
    const HalfRange range = range_of_row(largest);
    if (map >= job.maps)
        return;
    const int64_t chunk = job.orders[position].row / LEGENDRE_CHUNK + block.rest();
#pragma unroll
    for (int parity = 0; parity < 2; parity++) {
        const Halves re = split(v[parity].re * range.up, v[parity + 2].re * range.up);
        const Halves im = split(v[parity].im * range.up, v[parity + 2].im * range.up);
        reinterpret_cast<uint4 *>(job.mixed)[half_cell(job, chunk, parity, map) + lane % 4] = {
            re.high, im.high, re.low, im.low};
    }
    if (lane % 4 == 0)
        half_scales(job)[chunk * job.maps + map] = range.down / LEGENDRE_HALF_GAIN;
}

// A thread has one coefficient of 8 maps, and a warp runs along the caller's array.
__global__
__launch_bounds__(ITEM_THREADS) void unmix_halves(const __grid_constant__ MixJob mix_job) {
    const legendre_job &job = mix_job.legendre;
    const bool dense = job.modes.layout == GEODET_LAYOUT_DENSE;
    const int lane = int(threadIdx.x) % WARP;
    const int warp = int(threadIdx.x) / WARP;
    BlockIndex block;
    const int tile = block.take(mix_job.order_tiles);
    const int first_map = block.take(mix_job.octets) * OCTET;
    const int position = dense ? tile * WARP + lane : tile * WARPS + warp;
    const int m = job.modes.first_order + position * job.modes.order_step;
    const int l = dense ? block.rest() * WARPS + warp : m + block.rest() * WARP + lane;
    if (position >= job.modes.orders || l > job.modes.lmax)
        return;
    Number sums[OCTET] = {};
    if (l >= m) {
        const legendre_order &order = job.orders[position];
        const int k = (l - m) / 2;
        const Number *parts =
            reinterpret_cast<const Number *>(job.mixed) + k % LEGENDRE_CHUNK +
            2 * half_cell(job, (order.row + k) / LEGENDRE_CHUNK, (l - m) % 2, first_map);
        for (int copy = legendre_written_copies(job, order); copy > 0; copy--) {
#pragma unroll
            for (int i = 0; i < OCTET; i++)
                sums[i] =
                    sums[i] + parts[2 * half_cell(job, 0, 0, min(i, job.maps - 1 - first_map))];
            parts += 2 * half_cell(job, job.rows / LEGENDRE_CHUNK, 0, 0);
        }
    }
    const float scale = l >= m ? factor(job, l, m) : 0;
#pragma unroll
    for (int i = 0; i < OCTET; i++)
        if (first_map + i < job.maps)
            *coefficient(job, first_map + i, l, position) = sums[i] * scale;
}

} // namespace

cudaError_t legendre_mix_halves(const legendre_job *job, bool adjoint, cudaStream_t stream) {
    const bool along_orders = adjoint && job->modes.layout == GEODET_LAYOUT_DENSE;
    const MixJob mix_job = {*job, int(divide_up(job->maps, OCTET)),
                            int(divide_up(job->modes.orders, along_orders ? WARP : WARPS))};
    const int degrees = !adjoint ? CHUNK_DEGREES : along_orders ? WARPS : WARP;
    return launch(adjoint ? unmix_halves : mix_halves,
                  divide_up(job->modes.lmax + 1, degrees) * mix_job.octets * mix_job.order_tiles,
                  ITEM_THREADS, stream, mix_job);
}
