// The Legendre stage for float32 on the float16 tensor cores. A block has one m. A lane runs the
// recurrence for one pair, and shares the halves.
//
// A row of A is a map's real part, and 8 rows below is its imaginary part. B is the functions.
#include "half_functions.cuh"
#include "modes.cuh"

namespace {

constexpr int OCTET = LEGENDRE_HALF_MAPS;
constexpr int SYNTHESIS_WARPS = 4;

struct HalfJob {
    legendre_job legendre;
    int groups; // that run side by side
    int map_tiles;
};

// `sums` is [octet][parity][8 pairs][C].
template <int OCTETS>
DEVICE_INLINE void store_sums(const legendre_job &job, const legendre_order &order, int first,
                              int first_map, const float (&sums)[OCTETS][2][4][4]) {
#pragma unroll
    for (int i = 0; i < 8; i++) {
        const int pair = first + i / 2 * 8 + int(threadIdx.x % 4) * 2 + i % 2;
        if (pair < order.first_pair)
            continue;
        const PairSpectrum<float> spectrum(job, pair, order);
#pragma unroll
        for (int octet = 0; octet < OCTETS; octet++) {
            const auto sum = [&](int parity) {
                return Complex<float>{sums[octet][parity][i / 2][i % 2],
                                      sums[octet][parity][i / 2][i % 2 + 2]};
            };
            if (first_map + octet * OCTET < job.maps)
                spectrum.store_rings(first_map + octet * OCTET, sum(0) + sum(1), sum(0) - sum(1));
        }
    }
}

// Each warp sums 32 pairs by OCTETS * 8 maps, on its own. Neighbours have the same pairs, so a
// block's warps end together.
template <typename Functions, int OCTETS>
__global__ __launch_bounds__(SYNTHESIS_WARPS *WARP, OCTETS == 4 ? 2
                                                    : OCTETS == 2
                                                        ? 3
                                                        : 5) void half_synthesis(HalfJob half_job) {
    __shared__ StepWindows windows[SYNTHESIS_WARPS];
    __shared__ Planes<WARP> planes[SYNTHESIS_WARPS];
    const legendre_job &job = half_job.legendre;
    const int warp = uniform_warp();
    const int lane = int(threadIdx.x) % WARP;
    BlockIndex task(blockIdx.x * SYNTHESIS_WARPS + warp);
    const int first_map = task.take(half_job.map_tiles) * OCTETS * OCTET + lane / 4;
    const int first = job.pair_count - (task.take(half_job.groups) + 1) * WARP;
    if (task.rest() >= job.modes.orders)
        return;
    const legendre_order order = job.orders[task.rest()];
    if (first + WARP <= order.first_pair)
        return;

    Functions functions(job, order, first, windows[warp]);
    int start = 0;
    for (; start < order.rows && !__any_sync(ALL_LANES, functions.matters());
         start += LEGENDRE_CHUNK)
        functions.skip_chunk(start);
    functions.start(start);
    const int64_t chunk = (order.row + start) / LEGENDRE_CHUNK;
    const uint4 *cells =
        reinterpret_cast<const uint4 *>(job.mixed) + half_cell(job, chunk, 0, first_map) + lane % 4;
    const float *scales = half_scales(job) + chunk * job.maps + first_map;
    uint4 numbers[OCTETS][2] = {};
    float scale[OCTETS] = {};
    const auto fetch = [&](int octet, int k) {
        if (k < order.rows && first_map + octet * OCTET < job.maps) {
            numbers[octet][0] = cells[half_cell(job, 0, 0, octet * OCTET)];
            numbers[octet][1] = cells[half_cell(job, 0, 1, octet * OCTET)];
            scale[octet] = scales[octet * int64_t(OCTET)];
        }
    };
#pragma unroll
    for (int octet = 0; octet < OCTETS; octet++)
        fetch(octet, start);

    // In the widest tile the next chunk's reads have too little time to miss the cache, so a lane
    // fetches one line of the chunk after it: of a parity, an octet and two of its maps.
    const bool looks_ahead = OCTETS == 4 && first_map + lane % 4 * OCTET < job.maps;
    const int64_t ahead = half_cell(job, 1, lane / 4 % 2, lane % 4 * OCTET);

    float sums[OCTETS][2][4][4] = {};
    for (int k = start; k < order.rows; k += LEGENDRE_CHUNK) {
        write_chunk(functions, k, planes[warp], lane);
        __syncwarp();
        // Each high half is read twice, since its product wants it in two neighbouring registers.
        uint32_t highs[4][4];
        uint32_t lows[2][4];
#pragma unroll
        for (int i = 0; i < 4; i++) {
            load_matrices<false>(&planes[warp][i / 2][0][i % 2 * 16 + lane / 16 * 8 + lane % 8],
                                 highs[i]);
            if (i % 2 == 0)
                load_matrices<false>(&planes[warp][i / 2][1][lane], lows[i / 2]);
        }
        __syncwarp();
        cells += half_cell(job, 1, 0, 0);
        scales += job.maps;
        if (looks_ahead && k + 2 * LEGENDRE_CHUNK < order.rows) {
            prefetch(cells + ahead);
            prefetch(scales + job.maps);
        }
#pragma unroll
        for (int octet = 0; octet < OCTETS; octet++) {
#pragma unroll
            for (int i = 0; i < 8; i++) {
                const uint4 &a = numbers[octet][i / 4];
                float c[4] = {};
                multiply_halves(c, a.x, a.y, lows[i / 4][i % 4]);
                const int word = i % 2 * 2;
                multiply_halves(c, a, highs[i / 2][word], highs[i / 2][word + 1]);
#pragma unroll
                for (int part = 0; part < 4; part++)
                    sums[octet][i / 4][i % 4][part] += c[part] * scale[octet];
            }
            fetch(octet, k + LEGENDRE_CHUNK);
        }
    }
    store_sums(job, order, first, first_map, sums);
}

// A of the adjoint: north + south and north - south of 8 maps, in slices of 16 pairs.
template <int SLICES>
struct Spectra {
    uint4 high[SLICES][2];
    uint4 low[SLICES][2];
    float scale;

    DEVICE_INLINE Spectra(const legendre_job &job, const legendre_order &order, int first,
                          int map) {
        Complex<float> values[SLICES][4][2];
        float largest = 0;
#pragma unroll
        for (int i = 0; i < 4 * SLICES; i++) {
            // What lies outside is read from inside instead, so that no branch holds the loads
            // back.
            const int pair = first + i / 2 * 8 + int(threadIdx.x % 4) * 2 + i % 2;
            Complex<float>(&both)[2] = values[i / 4][i % 4];
            PairSpectrum<float>(job, max(pair, order.first_pair), order)
                .load_doubled(min(map, job.maps - 1), both);
            largest = fmaxf(fmaxf(largest, fmaxf(fabsf(both[0].re), fabsf(both[0].im))),
                            fmaxf(fabsf(both[1].re), fabsf(both[1].im)));
        }
        const HalfRange range = range_of_row(largest);
        scale = range.down * (0.5F / LEGENDRE_HALF_GAIN);
#pragma unroll
        for (int i = 0; i < 2 * SLICES; i++) {
            const auto at = [&](int pair) { return values[i / 2][pair][i % 2] * range.up; };
            const Halves h[] = {split(at(0).re, at(1).re), split(at(0).im, at(1).im),
                                split(at(2).re, at(3).re), split(at(2).im, at(3).im)};
            high[i / 2][i % 2] = {h[0].high, h[1].high, h[2].high, h[3].high};
            low[i / 2][i % 2] = {h[0].low, h[1].low, h[2].low, h[3].low};
        }
    }

    DEVICE_INLINE float4 times(const Planes<16 * SLICES> &planes, int parity, float4 before) const {
        float large[4] = {};
        float small[2][4] = {};
#pragma unroll
        for (int slice = 0; slice < SLICES; slice += 2) {
            uint32_t words[2][4];
            for (int half = 0; half < 2; half++)
                load_matrices<true>(&planes[parity][half][16 * slice + threadIdx.x % WARP],
                                    words[half]);
#pragma unroll
            for (int i = 0; i < 4; i += 2) {
                multiply_halves(large, high[slice + i / 2][parity], words[0][i], words[0][i + 1]);
                multiply_halves(small[0], low[slice + i / 2][parity], words[0][i], words[0][i + 1]);
                multiply_halves(small[1], high[slice + i / 2][parity], words[1][i],
                                words[1][i + 1]);
            }
        }
        const auto sum = [&](int i) { return (small[0][i] + small[1][i] + large[i]) * scale; };
        return {before.x + sum(0), before.y + sum(2), before.z + sum(1), before.w + sum(3)};
    }
};

// Each warp makes the functions of 32 pairs, and holds 8 maps on all the block's pairs.
template <typename Functions, int WARPS>
__global__ __launch_bounds__(WARPS *WARP, WARPS == 4   ? 2
                                          : WARPS == 2 ? 6
                                                       : 16) void half_adjoint(HalfJob half_job) {
    constexpr int GROUP = WARPS * WARP;
    __shared__ StepWindows windows[WARPS];
    __shared__ Planes<WARPS * WARP> planes[2]; // nvcc 12.2 crashes on GROUP here
    const legendre_job &job = half_job.legendre;
    const int warp = int(threadIdx.x) / WARP;
    BlockIndex block;
    const int first_map = block.take(half_job.map_tiles) * WARPS * OCTET;
    const int map = first_map + warp * OCTET + int(threadIdx.x % WARP) / 4;
    const int copy = block.take(job.copies);
    const legendre_order order = job.orders[block.rest()];
    const int64_t parity_stride = half_cell(job, 0, 1, 0);

    int buffer = 0;
    bool fresh = true;
    for (int first = job.pair_count - (copy + 1) * GROUP; first + GROUP > order.first_pair;
         first -= job.copies * GROUP, fresh = false) {
        PairSpectrum<float>(job, max(first + int(threadIdx.x), order.first_pair), order)
            .prefetch_maps(first_map, min(WARPS * OCTET, job.maps - first_map));
        const Spectra<2 * WARPS> spectra(job, order, first, map);
        Functions functions(job, order, first + warp * WARP, windows[warp]);
        float4 *cells = reinterpret_cast<float4 *>(job.mixed) + threadIdx.x % 4 +
                        half_cell(job, (copy * job.rows + order.row) / LEGENDRE_CHUNK, 0, map);
        int k = 0;
        for (; k < order.rows && !__syncthreads_or(functions.matters());
             k += LEGENDRE_CHUNK, cells += 2 * parity_stride) {
            functions.skip_chunk(k);
            if (fresh && map < job.maps)
                cells[0] = cells[parity_stride] = {0, 0, 0, 0};
        }
        functions.start(k);
        for (; k < order.rows; k += LEGENDRE_CHUNK, cells += 2 * parity_stride, buffer ^= 1) {
            const bool adds = !fresh && map < job.maps;
            float4 even = adds ? cells[0] : float4{0, 0, 0, 0};
            float4 odd = adds ? cells[parity_stride] : float4{0, 0, 0, 0};
            write_chunk(functions, k, planes[buffer], int(threadIdx.x));
            __syncthreads();
            even = spectra.times(planes[buffer], 0, even);
            odd = spectra.times(planes[buffer], 1, odd);
            if (map < job.maps) {
                cells[0] = even;
                cells[parity_stride] = odd;
            }
        }
    }
}

template <typename Functions>
auto choose_kernel(int octets, bool adjoint) {
    switch (octets) {
    case 1:
        return adjoint ? half_adjoint<Functions, 1> : half_synthesis<Functions, 1>;
    case 2:
        return adjoint ? half_adjoint<Functions, 2> : half_synthesis<Functions, 2>;
    default:
        return adjoint ? half_adjoint<Functions, 4> : half_synthesis<Functions, 4>;
    }
}

} // namespace

cudaError_t legendre_halves(const legendre_job *job, bool adjoint, cudaStream_t stream) {
    const int octets = adjoint ? job->group_pairs / WARP : job->tile_maps / OCTET;
    const int warps = adjoint ? octets : SYNTHESIS_WARPS;
    const int groups = adjoint ? job->copies : int(divide_up(job->pair_count, WARP));
    const int map_tiles = int(divide_up(job->maps, int64_t(octets) * OCTET));
    const int64_t tasks = int64_t(job->modes.orders) * groups * map_tiles;
    const auto choose =
        job->spares_float64 ? choose_kernel<PairedFunctions> : choose_kernel<DoubleFunctions>;
    return launch(choose(octets, adjoint), adjoint ? tasks : divide_up(tasks, warps),
                  unsigned(warps * WARP), stream, HalfJob{*job, groups, map_tiles});
}
