// From values to fine maps, in a fixed order and with no atomics. A warp sums one tile's directions
// in registers, a lane for each longitude. Tiles that are two apart reach different pixels, so four
// launches add them all. A whole CROWD of sorted directions within one tile is summed beforehand,
// so that directions which bunch up still keep every warp busy.
#include "stencils.cuh"

namespace {

constexpr int WARPS = 4;

struct Job {
    Slab slab;
    int down, right; // 0 or 1: the first tile of this launch
    int64_t items;   // tiles or crowds, for each map
};

template <typename Real>
struct Footprint {
    static constexpr int ROWS = TILE + Kernel<Real>::TAPS - 1;
    Real rows[ROWS];
};

// One warp's next directions. The padding spreads the lanes over the banks.
template <typename Real>
struct alignas(16) Staged {
    Real down[Kernel<Real>::TAPS];
    Real across[Kernel<Real>::TAPS]; // times the value
    int row, column;
    int padding[2];
};

template <typename Real>
struct Shared {
    Staged<Real> staged[WARPS][WARP];
    alignas(16) Real polynomials[Kernel<Real>::TAPS][Kernel<Real>::TERMS];
};

// Registers need constant indices, so the warp branches on the row.
template <int FIRST, int COUNT, typename Real>
DEVICE_INLINE void add_at_row(Footprint<Real> &sums, int row, const Real *down, Real share) {
    if constexpr (COUNT == 1) {
#pragma unroll
        for (int i = 0; i < Kernel<Real>::TAPS; i++)
            sums.rows[FIRST + i] += down[i] * share;
    } else if (row < FIRST + COUNT / 2) {
        add_at_row<FIRST, COUNT / 2>(sums, row, down, share);
    } else {
        add_at_row<FIRST + COUNT / 2, COUNT / 2>(sums, row, down, share);
    }
}

template <typename Real>
DEVICE_INLINE void stage(const Slab &slab, Shared<Real> &shared, int64_t map, int position,
                         Staged<Real> &staged) {
    const int64_t direction = slab.origin + slab.sorted.sorted_values[position];
    const Real value = static_cast<const Real *>(slab.job.input)[map * slab.job.count + direction];
    const Stencil own = stencil_of(slab.job, direction);
    staged.row = own.first[0] % TILE;
    staged.column = own.first[1] % TILE;
    const Real x[2] = {Real(own.x[0]), Real(own.x[1])};
#pragma unroll 4
    for (int tap = 0; tap < Kernel<Real>::TAPS; tap++) {
        Real down = 0;
        Real across = 0;
#pragma unroll
        for (int term = 0; term < Kernel<Real>::TERMS; term++) {
            down = down * x[0] + shared.polynomials[tap][term];
            across = across * x[1] + shared.polynomials[tap][term];
        }
        staged.down[tap] = down;
        staged.across[tap] = across * value;
    }
}

template <typename Real>
DEVICE_INLINE void add_directions(const Slab &slab, Shared<Real> &shared, int64_t map, int first,
                                  int end, Footprint<Real> &sums) {
    Staged<Real> *staged = shared.staged[threadIdx.x / WARP];
    for (; first < end; first += WARP) {
        const int count = min(WARP, end - first);
        if (own_lane() < count)
            stage(slab, shared, map, first + own_lane(), staged[own_lane()]);
        __syncwarp();
        // In float32 these are summed apart, or the roundings of like values would pile up.
        constexpr bool APART = sizeof(Real) == 4;
        Footprint<Real> few = {};
        for (int i = 0; i < count; i++) {
            const Staged<Real> &next = staged[i];
            Real down[Kernel<Real>::TAPS];
#pragma unroll
            for (int tap = 0; tap < Kernel<Real>::TAPS; tap++)
                down[tap] = next.down[tap];
            const auto tap = unsigned(own_lane() - next.column);
            add_at_row<0, TILE>(APART ? few : sums, next.row, down,
                                tap < Kernel<Real>::TAPS ? next.across[tap] : Real(0));
        }
        __syncwarp();
        if constexpr (APART) {
#pragma unroll
            for (int row = 0; row < Footprint<Real>::ROWS; row++)
                sums.rows[row] += few.rows[row];
        }
    }
}

// Loads the polynomials, and gives the warp's tile or crowd and its map. False past the end.
template <typename Real>
DEVICE_INLINE bool begin(const Job &job, Shared<Real> &shared, int *item, int64_t *map) {
    constexpr int TERMS = Kernel<Real>::TERMS;
    for (int i = int(threadIdx.x); i < Kernel<Real>::TAPS * TERMS; i += WARPS * WARP)
        shared.polynomials[i / TERMS][i % TERMS] =
            Real(job.slab.job.polynomials[i % TERMS * SPI_WIDEST_KERNEL + i / TERMS]);
    __syncthreads();
    const int64_t warp = int64_t(blockIdx.x) * WARPS + uniform_warp();
    *item = int(warp % job.items);
    *map = warp / job.items;
    return *map < job.slab.job.batch;
}

template <typename Real>
DEVICE_INLINE Real *crowd_at(const Slab &slab, int64_t map, int crowd) {
    return static_cast<Real *>(slab.crowds) +
           (map * (slab.count / CROWD) + crowd) * FOOTPRINT_NUMBERS + own_lane();
}

template <typename Real>
__global__ __launch_bounds__(WARPS *WARP) void sum_crowds(const __grid_constant__ Job job) {
    __shared__ Shared<Real> shared;
    const Slab &slab = job.slab;
    int crowd = 0;
    int64_t map = 0;
    if (!begin(job, shared, &crowd, &map))
        return;
    const int first = crowd * CROWD;
    const uint32_t tile = slab.sorted.sorted_keys[first];
    if (tile != slab.sorted.sorted_keys[first + CROWD - 1] || tile == uint32_t(slab.tiles))
        return;
    Footprint<Real> sums = {};
    add_directions(slab, shared, map, first, first + CROWD, sums);
#pragma unroll
    for (int row = 0; row < Footprint<Real>::ROWS; row++)
        crowd_at<Real>(slab, map, crowd)[int64_t(row) * WARP] = sums.rows[row];
}

// In float64, since there may be very many.
template <typename Real>
DEVICE_INLINE void add_crowds(const Slab &slab, int64_t map, int first, int end,
                              Footprint<Real> &sums) {
    Footprint<double> wide = {};
    for (int crowd = first; crowd < end; crowd++) {
#pragma unroll
        for (int row = 0; row < Footprint<Real>::ROWS; row++)
            wide.rows[row] += crowd_at<Real>(slab, map, crowd)[int64_t(row) * WARP];
    }
#pragma unroll
    for (int row = 0; row < Footprint<Real>::ROWS; row++)
        sums.rows[row] = Real(wide.rows[row] + sums.rows[row]);
}

template <typename Real>
__global__ __launch_bounds__(WARPS *WARP) void add_tiles(const __grid_constant__ Job job) {
    __shared__ Shared<Real> shared;
    const Slab &slab = job.slab;
    int item = 0;
    int64_t map = 0;
    if (!begin(job, shared, &item, &map))
        return;
    const int down = item / (slab.across / 2) * 2 + job.down;
    const int right = item % (slab.across / 2) * 2 + job.right;
    const int first = slab.starts[down * slab.across + right];
    const int end = slab.starts[down * slab.across + right + 1];
    if (first == end)
        return;
    Footprint<Real> sums = {};
    const int head_end = min(end, (first + CROWD - 1) / CROWD * CROWD);
    const int tail = max(head_end, end / CROWD * CROWD);
#pragma unroll 1
    for (int part = 0; part < 2; part++)
        add_directions(slab, shared, map, part ? tail : first, part ? end : head_end, sums);
    if (head_end < tail)
        add_crowds(slab, map, head_end / CROWD, tail / CROWD, sums);

    const int longitudes = slab.job.longitudes;
    const int top = down * TILE;
    Real *pixels = static_cast<Real *>(slab.job.output) + (map * slab.rows + top) * longitudes +
                   (right * TILE + own_lane()) % longitudes;
    const int reach = own_lane() < TILE + slab.job.width - 1
                          ? min(TILE + slab.job.width - 1, slab.rows - top)
                          : 0;
    // All reads come first, so that they are in flight together.
#pragma unroll
    for (int row = 0; row < Footprint<Real>::ROWS; row++)
        sums.rows[row] += row < reach ? pixels[unsigned(row * longitudes)] : 0;
#pragma unroll
    for (int row = 0; row < Footprint<Real>::ROWS; row++)
        if (row < reach)
            pixels[unsigned(row * longitudes)] = sums.rows[row];
}

template <typename Real>
cudaError_t deposit_slab(const Slab &slab, cudaStream_t stream) {
    const auto run = [&](void (*kernel)(Job), const Job &job) {
        const int64_t blocks = divide_up(job.items * slab.job.batch, WARPS);
        return blocks ? launch(kernel, blocks, WARPS * WARP, stream, job) : cudaSuccess;
    };
    RETURN_IF_FAILED(sort_slab(slab, stream));
    RETURN_IF_FAILED(find_starts(&slab.sorted, slab.tiles, slab.starts, stream));
    RETURN_IF_FAILED(run(sum_crowds<Real>, {slab, 0, 0, slab.count / CROWD}));
    for (int turn = 0; turn < 4; turn++) {
        const int64_t tile_rows = (slab.tiles / slab.across + 1 - turn / 2) / 2;
        RETURN_IF_FAILED(
            run(add_tiles<Real>, {slab, turn / 2, turn % 2, tile_rows * (slab.across / 2)}));
    }
    return cudaSuccess;
}

} // namespace

geodet_status sphere_deposit(const spi_scattered *job, const spi_call *call) {
    const bool is_double = job->precision == GEODET_FLOAT64;
    return on_device(call, "depositing on the fine maps", [&](cudaStream_t stream) {
        const int64_t pixels = job->batch * spi_scattered_rows(job) * job->longitudes;
        RETURN_IF_FAILED(
            cudaMemsetAsync(job->output, 0, size_t(pixels) * (is_double ? 8 : 4), stream));
        for (int64_t origin = 0; origin < job->count; origin += SLAB) {
            carver memory = {static_cast<char *>(call->workspace), 0};
            const Slab slab = carve_slab(*job, origin, &memory);
            RETURN_IF_FAILED(is_double ? deposit_slab<double>(slab, stream)
                                       : deposit_slab<float>(slab, stream));
        }
        return cudaSuccess;
    });
}
