// The Legendre stage for one or two maps, on the float64 tensor cores. A map has only four parts,
// too few for a matrix product. In the cubic form (see cubic_mix.cu) it has sixteen, and a quarter
// as many functions pass through shared memory. A warp takes 32 rows at a time, which is 8
// functions.
#include "common/mma.cuh"
#include "modes.cuh"
#include "recurrence.cuh"

namespace {

constexpr int WINDOW_CHUNKS = WARP / LEGENDRE_CHUNK;
constexpr int64_t PARTS = 4; // of a map, in a row
constexpr int WARPS = LEGENDRE_CUBIC_WARPS;

struct CubicJob {
    legendre_job legendre;
    int groups; // that run side by side
};

// Each entry has one function on two pairs of a lane. PAD keeps the reads free of bank conflicts.
template <int COUNT, int PAD>
using Functions = double2[2 * WINDOW_CHUNKS][COUNT / 2 * WARP + PAD];

// Runs through the 32 rows from k. `place(chunk, which)` is the index of each function.
template <int COUNT, int PAD, typename Real, typename Place>
DEVICE_INLINE void write_window(Recurrence<Real, COUNT> &recurrence, int k,
                                Functions<COUNT, PAD> &functions, Place place) {
    const auto write_chunk = [&](auto form, int chunk) {
        double2 middle[2][COUNT / 2];
        recurrence.run_chunk(form, k / WARP * WARP + chunk * LEGENDRE_CHUNK, [&](int step) {
#pragma unroll
            for (int i = 0; i < COUNT; i += 2)
                if (step == cubic_function(0) || step == cubic_function(1))
                    middle[step - cubic_function(0)][i / 2] = {recurrence.p[i],
                                                               recurrence.p[i + 1]};
        });
#pragma unroll
        for (int i = 0; i < COUNT; i++)
            functions[place(chunk, i % 2)][i / 2 * WARP + threadIdx.x % WARP] =
                middle[i % 2][i / 2];
    };
    // Only the usual case is worth its room in the instruction cache, and it needs no branch.
    if (recurrence.is_usual()) {
#pragma unroll
        for (int chunk = 0; chunk < WINDOW_CHUNKS; chunk++)
            write_chunk(Form<COUNT>(), chunk);
        return;
    }
    recurrence.in_its_form([&](auto form) {
#pragma unroll 1
        for (int chunk = 0; chunk < WINDOW_CHUNKS; chunk++) {
            write_chunk(form, chunk);
            recurrence.end_chunk();
        }
    });
}

// A lane has four numbers of a window of each map: of chunk t and part g / 2, two powers from
// 2 (g % 2), and both functions. They are in four neighbouring rows.
DEVICE_INLINE int own_row() {
    return int(threadIdx.x % 4 * LEGENDRE_CHUNK + threadIdx.x / 4 % 2 * 4);
}

DEVICE_INLINE int own_part() {
    return int(threadIdx.x % WARP / 8);
}

// A is the functions, with a lane's two pairs in rows g and g + 8. B is one of each two powers.
template <typename Real, int MAPS, int COUNT>
__global__ __launch_bounds__(WARP,
                             8) void cubic_synthesis(const __grid_constant__ CubicJob cubic_job) {
    constexpr int TILES = 2 * COUNT;
    __shared__ StepWindows windows;
    __shared__ Functions<COUNT, 2> functions;
    const legendre_job &job = cubic_job.legendre;
    const int lane = int(threadIdx.x);
    const int g = lane / 4;
    const int t = lane % 4;
    BlockIndex block;
    const int first = job.pair_count - (block.take(cubic_job.groups) + 1) * COUNT * WARP;
    const legendre_order order = job.orders[block.rest()];
    if (first + COUNT * WARP <= order.first_pair)
        return;

    Recurrence<Real, COUNT> recurrence(job, order, first, windows);
    const double *mixed = job.mixed + (order.row + own_row()) * 4 * MAPS + own_part();
    double sums[MAPS][TILES][2][4] = {};
    bool matters = false;
    for (int k = 0; k < order.rows; k += WARP) {
        double numbers[MAPS][4];
#pragma unroll
        for (int i = 0; i < 4 * MAPS; i++)
            numbers[i % MAPS][i / MAPS] =
                k + own_row() < order.rows ? mixed[PARTS * (k * MAPS + i)] : 0;
        write_window<COUNT, 2>(recurrence, k, functions,
                               [](int chunk, int which) { return which * WINDOW_CHUNKS + chunk; });
        matters = matters || __any_sync(ALL_LANES, recurrence.matters(0));
        if (!matters)
            continue;
        __syncwarp();
#pragma unroll
        for (int tile = 0; tile < TILES; tile++) {
            const double2 low = functions[t][8 * tile + g];
            const double2 high = functions[t + 4][8 * tile + g];
            const double p[] = {low.x, low.y, high.x, high.y};
#pragma unroll
            for (int i = 0; i < 2 * MAPS; i++)
                multiply_16x8x8(sums[i / 2][tile][i % 2], p, numbers[i / 2][i % 2 * 2],
                                numbers[i / 2][i % 2 * 2 + 1]);
        }
    }

    // A lane has all powers of part t. The parts of a pair meet in shared memory.
    auto *parts = reinterpret_cast<double *>(functions);
#pragma unroll
    for (int map = 0; map < MAPS; map++) {
        __syncwarp();
#pragma unroll
        for (int i = 0; i < 2 * TILES; i++) {
            const int pair = (i / 8 * 2 + i % 2) * WARP + i / 2 % 4 * 8 + g;
            const double v = job.pairs[max(first + pair, 0)].cosine_squared;
            const auto power = [&](int n) { return sums[map][i / 2][n % 2][i % 2 * 2 + n / 2]; };
            parts[4 * pair + t] = fma(fma(fma(power(3), v, power(2)), v, power(1)), v, power(0));
        }
        __syncwarp();
        for (int pair = lane; pair < COUNT * WARP; pair += WARP) {
            const auto *both = reinterpret_cast<const double2 *>(parts + PARTS * pair);
            if (first + pair >= order.first_pair)
                PairSpectrum<Real>(job, first + pair, order)
                    .store(map, {both[0].x, both[1].x}, {both[0].y, both[1].y});
        }
    }
}

// A of the adjoint, on slices of 8 pairs. Rows g and g + 8 are a lane's part times its two powers.
template <typename Real, int MAPS, int COUNT>
DEVICE_INLINE void load_spectra(const legendre_job &job, const legendre_order &order, int first,
                                double2 *room, double (&spectra)[MAPS][4 * COUNT][4]) {
    const int lane = int(threadIdx.x) % WARP;
#pragma unroll
    for (int map = 0; map < MAPS; map++) {
        __syncwarp();
#pragma unroll
        for (int i = 0; i < 2 * COUNT; i++) {
            // What lies outside has p = 0, and is read from inside.
            const int own = i / 2 * WARP + lane;
            const int pair = min(max(first + own, order.first_pair), job.pair_count - 1);
            room[2 * own + i % 2] = PairSpectrum<Real>(job, pair, order).load(map, i % 2);
        }
        __syncwarp();
#pragma unroll
        for (int i = 0; i < 8 * COUNT; i++) {
            const int own = (i / 16 * 2 + i % 2) * WARP + i / 2 % 8 * 4 + lane % 4;
            const double v = job.pairs[max(first + own, 0)].cosine_squared;
            const double part = reinterpret_cast<const double *>(room)[4 * own + own_part()];
            const double lower = lane & 4 ? part * v * v : part;
            spectra[map][i / 2][i % 2 * 2] = lower;
            spectra[map][i / 2][i % 2 * 2 + 1] = lower * v;
        }
    }
    __syncwarp();
}

// B is the functions. The warps of a block have neighbouring pairs, and add up their sums.
template <typename Real, int MAPS, int COUNT>
__global__ __launch_bounds__(WARPS *WARP, MAPS == 1 ? 3 : 2) void cubic_adjoint(
    const __grid_constant__ CubicJob cubic_job) {
    constexpr int GROUP = WARPS * COUNT * WARP;
    static_assert(WARPS == 4, "each adds up one of the four rows that a lane has");
    __shared__ StepWindows windows[WARPS];
    __shared__ Functions<COUNT, 4> functions[WARPS];
    __shared__ double parts[2][WARPS][4 * MAPS][WARP];
    const legendre_job &job = cubic_job.legendre;
    const int warp = uniform_warp();
    const int lane = int(threadIdx.x) % WARP;
    BlockIndex block;
    const int copy = block.take(job.copies);
    const legendre_order order = job.orders[block.rest()];
    double *mixed = job.mixed + (copy * job.rows + order.row + own_row()) * 4 * MAPS +
                    (4 * warp * MAPS + own_part());

    int buffer = 0;
    bool fresh = true;
    for (int group = job.pair_count - (copy + 1) * GROUP; group + GROUP > order.first_pair;
         group -= job.copies * GROUP, fresh = false) {
        const int first = group + warp * COUNT * WARP;
        const bool live = first + COUNT * WARP > order.first_pair;
        double spectra[MAPS][4 * COUNT][4];
        load_spectra<Real, MAPS, COUNT>(job, order, first,
                                        reinterpret_cast<double2 *>(functions[warp]), spectra);
        Recurrence<Real, COUNT> recurrence(job, order, first, windows[warp]);
        bool matters = false;
        for (int k = 0; k < order.rows; k += WARP, buffer ^= 1) {
            const bool stored = k + own_row() < order.rows;
            if (stored && !fresh)
                prefetch(mixed + PARTS * k * MAPS);
            if (live) {
                write_window<COUNT, 4>(recurrence, k, functions[warp],
                                       [](int chunk, int which) { return 2 * chunk + which; });
                matters = matters || __any_sync(ALL_LANES, recurrence.matters(0));
            }
            double totals[MAPS];
#pragma unroll
            for (int i = 0; i < MAPS; i++)
                totals[i] = stored && !fresh ? mixed[PARTS * (k * MAPS + i)] : 0;
            double sums[2][4] = {}; // a chain for each map, or two to keep the tensor core busy
            if (matters) {
                __syncwarp();
#pragma unroll
                for (int slice = 0; slice < 4 * COUNT; slice++) {
                    const double2 p = functions[warp][lane / 4][4 * slice + lane % 4];
#pragma unroll
                    for (int map = 0; map < MAPS; map++)
                        multiply_16x8x8(sums[MAPS == 1 ? slice % 2 : map], spectra[map][slice], p.x,
                                        p.y);
                }
            }
#pragma unroll
            for (int i = 0; i < 4 * MAPS; i++)
                parts[buffer][warp][i][lane] =
                    MAPS == 1 ? sums[0][i] + sums[1][i] : sums[i % 2][i / 2];
            __syncthreads();
#pragma unroll
            for (int i = 0; i < MAPS * WARPS; i++)
                totals[i % MAPS] += parts[buffer][i / MAPS][warp * MAPS + i % MAPS][lane];
#pragma unroll
            for (int i = 0; i < MAPS; i++)
                if (stored)
                    mixed[PARTS * (k * MAPS + i)] = totals[i];
        }
    }
}

template <typename Real>
auto choose_kernel(int maps, bool adjoint) {
    if (maps == 1)
        return adjoint ? cubic_adjoint<Real, 1, LEGENDRE_CUBIC_ADJOINT_PAIRS>
                       : cubic_synthesis<Real, 1, 4>;
    return adjoint ? cubic_adjoint<Real, 2, LEGENDRE_CUBIC_ADJOINT_PAIRS>
                   : cubic_synthesis<Real, 2, 2>;
}

} // namespace

cudaError_t legendre_cubic(const legendre_job *job, bool adjoint, cudaStream_t stream) {
    const int groups =
        adjoint ? job->copies : int(divide_up(job->pair_count, 4 / job->maps * int64_t(WARP)));
    const auto choose = job->is_double ? choose_kernel<double> : choose_kernel<float>;
    return launch(choose(job->maps, adjoint), int64_t(job->modes.orders) * groups,
                  adjoint ? WARPS * WARP : WARP, stream, CubicJob{*job, groups});
}
