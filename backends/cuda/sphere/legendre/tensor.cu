// The Legendre stage for batches, as matrix products on the float64 tensor cores. A block has one m
// and a tile of maps. The recurrence writes a chunk of p to shared memory, and every map uses it.
#include "common/mma.cuh"
#include "recurrence.cuh"

namespace {

constexpr int GROUP = LEGENDRE_TENSOR_PAIRS;
constexpr int QUAD = LEGENDRE_TENSOR_MAPS;

struct TensorJob {
    legendre_job legendre;
    int groups; // that run side by side
    int map_tiles;
};

// Each warp sums 32 pairs by QUADS * 4 maps. A is p, with pairs 2g and 2g + 1 in rows g and g + 8.
// B is the even or the odd numbers of four maps, so that a lane ends with all parts of one map.
template <typename Real, int QUADS>
__global__ __launch_bounds__(GROUP,
                             QUADS == 4 ? 2 : 4) void tensor_synthesis(TensorJob tensor_job) {
    constexpr int PITCH = WARP / 2 + 2; // of double2, free of bank conflicts
    __shared__ StepWindows windows[GROUP / WARP];
    __shared__ double2 chunks[GROUP / WARP][LEGENDRE_CHUNK][PITCH];
    const legendre_job &job = tensor_job.legendre;
    const int warp = uniform_warp();
    const int lane = int(threadIdx.x) % WARP;
    const int g = lane / 4;
    const int t = lane % 4;
    BlockIndex task(blockIdx.x * (GROUP / WARP) + warp);
    const int first_map = task.take(tensor_job.map_tiles) * QUADS * QUAD;
    const int first = job.pair_count - (task.take(tensor_job.groups) + 1) * WARP;
    if (task.rest() >= job.modes.orders)
        return;
    const legendre_order order = job.orders[task.rest()];
    if (first + WARP <= order.first_pair)
        return;

    Recurrence<Real, 1> recurrence(job, order, first, windows[warp]);
    const int start = recurrence.skip_negligible(order.rows);
    const int64_t row_stride = 2 * int64_t(job.maps);
    const double2 *mixed = reinterpret_cast<double2 *>(job.mixed) +
                           (order.row + start + t) * row_stride + (2 * first_map + g);
    double2 numbers[QUADS][2] = {};
    const auto fetch = [&](int quad, int k) {
        const int offset = 2 * QUAD * quad;
        if (k < order.rows && first_map + quad * QUAD + g / 2 < job.maps) {
            numbers[quad][0] = mixed[offset];
            numbers[quad][1] = mixed[offset + 4 * row_stride];
        }
    };
#pragma unroll
    for (int quad = 0; quad < QUADS; quad++)
        fetch(quad, start);

    // In a wide tile the next chunk's reads have too little time to miss the cache, so a lane
    // fetches one line of the chunk after it.
    const int ahead_map = first_map + g / 2 * QUAD;
    const int64_t ahead = (LEGENDRE_CHUNK + g % 2 * 4) * row_stride + (g / 2 * 2 * QUAD - g);

    double even[2][QUADS][4] = {};
    double odd[2][QUADS][4] = {};
    for (int k = start; k < order.rows; k += LEGENDRE_CHUNK) {
        recurrence.write_chunk(k, reinterpret_cast<double *>(chunks[warp]) + lane, 2 * PITCH);
        __syncwarp();
        double p[2][4];
#pragma unroll
        for (int half = 0; half < 2; half++) {
            const double2 low = chunks[warp][t][8 * half + g];
            const double2 high = chunks[warp][t + 4][8 * half + g];
            p[half][0] = low.x;
            p[half][1] = low.y;
            p[half][2] = high.x;
            p[half][3] = high.y;
        }
        __syncwarp();
        mixed += LEGENDRE_CHUNK * row_stride;
        if (QUADS == 4 && k + 2 * LEGENDRE_CHUNK < order.rows && ahead_map < job.maps)
            prefetch(mixed + ahead);
#pragma unroll
        for (int quad = 0; quad < QUADS; quad++) {
#pragma unroll
            for (int half = 0; half < 2; half++) {
                multiply_16x8x8(even[half][quad], p[half], numbers[quad][0].x, numbers[quad][1].x);
                multiply_16x8x8(odd[half][quad], p[half], numbers[quad][0].y, numbers[quad][1].y);
            }
            fetch(quad, k + LEGENDRE_CHUNK);
        }
    }

#pragma unroll
    for (int i = 0; i < 4; i++) {
        const int pair = first + i / 2 * 16 + 2 * g + i % 2;
        if (pair < order.first_pair)
            continue;
        const PairSpectrum<Real> spectrum(job, pair, order);
        const int re = i % 2 * 2;
#pragma unroll
        for (int quad = 0; quad < QUADS; quad++) {
            const int map = first_map + quad * QUAD + t;
            if (map < job.maps)
                spectrum.store(map, {even[i / 2][quad][re], even[i / 2][quad][re + 1]},
                               {odd[i / 2][quad][re], odd[i / 2][quad][re + 1]});
        }
    }
}

// Row g of A is one part of map g / 2, even; row g + 8 is the same, odd. Within a slice of 8 pairs,
// columns t and t + 4 are pairs 2t and 2t + 1.
template <typename Real, int SLICES>
DEVICE_INLINE void load_group(const legendre_job &job, const legendre_order &order, int first,
                              int map, double (&spectra)[SLICES][4]) {
    const int t = int(threadIdx.x) % 4;
    const bool imaginary = threadIdx.x & 4;
#pragma unroll
    for (int slice = 0; slice < SLICES; slice++) {
#pragma unroll
        for (int i = 0; i < 2; i++) {
            // What lies outside is read from inside instead, so that no branch holds the loads
            // back.
            const int pair = first + 8 * slice + 2 * t + i;
            const double2 parts = PairSpectrum<Real>(job, max(pair, order.first_pair), order)
                                      .load(min(map, job.maps - 1), imaginary);
            const int slot = 2 * i;
            spectra[slice][slot] = parts.x;
            spectra[slice][slot + 1] = parts.y;
        }
    }
}

// Each warp holds the spectra of four maps on a whole group in its registers, as A. The warps make
// p together, and it is B, with one column for each step.
template <typename Real, int WARPS>
__global__ __launch_bounds__(WARPS *WARP, 8 / WARPS) void tensor_adjoint(TensorJob tensor_job) {
    constexpr int SLICES = GROUP / 8;
    constexpr int COUNT = GROUP / (WARPS * WARP);
    constexpr int PITCH = GROUP / 2 + 4; // of double2, free of bank conflicts
    __shared__ StepWindows windows[WARPS];
    __shared__ double2 chunks[2][LEGENDRE_CHUNK][PITCH];
    const legendre_job &job = tensor_job.legendre;
    const int warp = int(threadIdx.x) / WARP;
    const int lane = int(threadIdx.x) % WARP;
    const int g = lane / 4;
    const int t = lane % 4;
    BlockIndex block;
    const int first_map = block.take(tensor_job.map_tiles) * WARPS * QUAD;
    const int map = first_map + warp * QUAD + g / 2;
    const int copy = block.take(job.copies);
    const legendre_order order = job.orders[block.rest()];
    const int64_t row_stride = 2 * int64_t(job.maps);
    double2 *mixed = reinterpret_cast<double2 *>(job.mixed) +
                     (copy * job.rows + order.row + 2 * int64_t(t)) * row_stride +
                     (2 * map + g % 2);

    const int own_pairs = warp * COUNT * WARP;
    int buffer = 0;
    bool fresh = true;
    for (int first = job.pair_count - (copy + 1) * GROUP; first + GROUP > order.first_pair;
         first -= job.copies * GROUP, fresh = false) {
        for (int pair = first + int(threadIdx.x); pair < first + GROUP; pair += WARPS * WARP)
            PairSpectrum<Real>(job, max(pair, order.first_pair), order)
                .prefetch_maps(first_map, min(WARPS * QUAD, job.maps - first_map));
        double spectra[SLICES][4];
        load_group<Real>(job, order, first, map, spectra);
        Recurrence<Real, COUNT> recurrence(job, order, first + own_pairs, windows[warp]);
        bool matters = false;
        for (int k = 0; k < order.rows; k += LEGENDRE_CHUNK, buffer ^= 1) {
            double2 *rows = mixed + k * row_stride;
            const bool adds = !fresh && map < job.maps;
            const double2 low = adds ? rows[0] : double2{0, 0};
            const double2 high = adds ? rows[row_stride] : double2{0, 0};
            matters = matters || recurrence.matters();
            recurrence.write_chunk(
                k, reinterpret_cast<double *>(chunks[buffer]) + (own_pairs + lane), 2 * PITCH);
            matters = __syncthreads_or(matters);

            double sums[2][4] = {}; // two chains, to keep the tensor core busy
#pragma unroll
            for (int part = 0; part < SLICES; part += 4) {
                if (!matters || first + 8 * (part + 4) <= order.first_pair)
                    continue;
#pragma unroll
                for (int slice = part; slice < part + 4; slice++) {
                    const double2 p = chunks[buffer][g][4 * slice + t];
                    multiply_16x8x8(sums[slice % 2], spectra[slice], p.x, p.y);
                }
            }
            if (map < job.maps && (matters || fresh)) {
                rows[0] = {sums[0][0] + sums[1][0] + low.x, sums[0][2] + sums[1][2] + low.y};
                rows[row_stride] = {sums[0][1] + sums[1][1] + high.x,
                                    sums[0][3] + sums[1][3] + high.y};
            }
        }
    }
}

// For four maps, one such warp would have a whole group, and leave most of the device idle. So here
// each warp has 32 pairs, and the block adds up their sums.
template <typename Real>
__global__ __launch_bounds__(GROUP, 4) void narrow_adjoint(TensorJob tensor_job) {
    constexpr int WARPS = GROUP / WARP;
    constexpr int PITCH = WARP / 2 + 4; // of double2, free of bank conflicts
    constexpr int ROW = 4 * QUAD;       // doubles
    __shared__ StepWindows windows[WARPS];
    __shared__ double2 chunks[WARPS][LEGENDRE_CHUNK][PITCH];
    __shared__ double2 parts[2][WARPS][LEGENDRE_CHUNK][ROW / 2 + 1];
    const legendre_job &job = tensor_job.legendre;
    const int warp = uniform_warp();
    const int lane = int(threadIdx.x) % WARP;
    const int g = lane / 4;
    const int t = lane % 4;
    const int row = int(threadIdx.x) / ROW;
    const int slot = int(threadIdx.x) % ROW;
    BlockIndex block;
    const int copy = block.take(job.copies);
    const legendre_order order = job.orders[block.rest()];
    const int64_t row_stride = 4 * int64_t(job.maps);
    double *mixed = job.mixed + (copy * job.rows + order.row + row) * row_stride + slot;

    int buffer = 0;
    bool fresh = true;
    for (int group = job.pair_count - (copy + 1) * GROUP; group + GROUP > order.first_pair;
         group -= job.copies * GROUP, fresh = false) {
        const int first = group + warp * WARP;
        double spectra[WARP / 8][4];
        load_group<Real>(job, order, first, g / 2, spectra);
        Recurrence<Real, 1> recurrence(job, order, first, windows[warp]);
        const int start =
            first + WARP > order.first_pair ? recurrence.skip_negligible(order.rows) : order.rows;
        int k = 0;
        for (; k < order.rows && !__syncthreads_or(k >= start); k += LEGENDRE_CHUNK)
            if (fresh && slot < row_stride)
                mixed[k * row_stride] = 0;
        for (; k < order.rows; k += LEGENDRE_CHUNK, buffer ^= 1) {
            double total = !fresh && slot < row_stride ? mixed[k * row_stride] : 0;
            double sums[4] = {};
            if (k >= start) {
                recurrence.write_chunk(k, reinterpret_cast<double *>(chunks[warp]) + lane,
                                       2 * PITCH);
                __syncwarp();
#pragma unroll
                for (int slice = 0; slice < WARP / 8; slice++) {
                    const double2 p = chunks[warp][g][4 * slice + t];
                    multiply_16x8x8(sums, spectra[slice], p.x, p.y);
                }
            }
#pragma unroll
            for (int i = 0; i < 2; i++)
                parts[buffer][warp][2 * t + i][g] = {sums[i], sums[i + 2]};
            __syncthreads();
#pragma unroll
            for (int other = 0; other < WARPS; other++)
                total += reinterpret_cast<const double *>(parts[buffer][other][row])[slot];
            if (slot < row_stride)
                mixed[k * row_stride] = total;
        }
    }
}

using TensorKernel = void (*)(TensorJob);

template <typename Real>
TensorKernel choose_kernel(int tile_maps, bool adjoint) {
    switch (tile_maps / QUAD) {
    case 1:
        return adjoint ? narrow_adjoint<Real> : tensor_synthesis<Real, 1>;
    case 2:
        return adjoint ? tensor_adjoint<Real, 2> : tensor_synthesis<Real, 2>;
    default:
        return adjoint ? tensor_adjoint<Real, 4> : tensor_synthesis<Real, 4>;
    }
}

} // namespace

cudaError_t legendre_tensor(const legendre_job *job, bool adjoint, cudaStream_t stream) {
    const int groups = adjoint ? job->copies : int(divide_up(job->pair_count, WARP));
    const int map_tiles = int(divide_up(job->maps, job->tile_maps));
    const TensorKernel kernel = job->is_double ? choose_kernel<double>(job->tile_maps, adjoint)
                                               : choose_kernel<float>(job->tile_maps, adjoint);
    const int threads = adjoint && job->tile_maps > QUAD ? job->tile_maps / QUAD * WARP : GROUP;
    const int64_t tasks = int64_t(job->modes.orders) * groups * map_tiles;
    return launch(kernel, adjoint ? tasks : divide_up(tasks, GROUP / WARP), unsigned(threads),
                  stream, TensorJob{*job, groups, map_tiles});
}
