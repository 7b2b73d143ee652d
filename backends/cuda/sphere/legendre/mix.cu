// Between the caller's coefficients and the mixed ones. A block moves one tile of (m, l, map)
// through shared memory, so that both sides are read and written in their own order.
#include "common/complex.cuh"
#include "modes.cuh"

namespace {

constexpr int THREADS = 256;
constexpr int ORDERS = 16;

struct MixJob {
    legendre_job legendre;
    int order_tiles;
    int map_tiles;
};

// How row k enters degree l = m + 2k and its neighbours. All is 0 where there is no such row.
struct Link {
    int64_t row;
    int copies;
    double odd;          // h[k]
    double previous_odd; // h[k - 1]
    double even;         // the share of p[k] in lambda(l)
    double neighbour;    // to mix, of p[k] in lambda(l + 2); to unmix, of p[k - 1] in lambda(l)
};

template <typename Real, int MAPS>
struct Tile {
    static constexpr int STEPS = MAPS == 1 ? 16 : 8;
    static constexpr int DEGREES = 2 * STEPS;
    static constexpr int TURNS = ORDERS * STEPS * MAPS * 2 / THREADS;
    static constexpr int PITCH = DEGREES + 3; // two more degrees, and odd
    struct Storage {
        Complex<Real> values[MAPS][ORDERS * PITCH + 2];
        Link links[ORDERS * STEPS];
    };

    const legendre_job &job;
    Storage &shared;
    int first_map;
    int first_column; // among the orders that the rank has
    int first_l;

    DEVICE_INLINE Tile(const MixJob &mix_job, Storage &storage)
        : job(mix_job.legendre), shared(storage) {
        BlockIndex block;
        first_map = block.take(mix_job.map_tiles) * MAPS;
        first_column = block.take(mix_job.order_tiles) * ORDERS;
        first_l = block.rest() * DEGREES;
    }

    DEVICE_INLINE bool dense() const { return job.modes.layout == GEODET_LAYOUT_DENSE; }
    DEVICE_INLINE bool below_diagonal() const { return first_l + DEGREES <= m_of(0); }
    DEVICE_INLINE int m_of(int order) const {
        return job.modes.first_order + (first_column + order) * job.modes.order_step;
    }

    // Step s of order m is the row whose even degree is first_l + 2s, or one more.
    DEVICE_INLINE void find_links(bool to_mix) const {
        const int index = int(threadIdx.x);
        if (index >= ORDERS * STEPS)
            return;
        const int m = m_of(index / STEPS);
        const int k = first_l / 2 + index % STEPS - m / 2;
        Link link = {};
        if (m <= job.modes.mmax && k >= 0) {
            const legendre_order order = job.orders[first_column + index / STEPS];
            const int mu = order.sine_power;
            const int l = mu + 2 * k;
            const double factor = m > 0 ? job.order_factor : 1;

            const double h = k < order.rows ? factor * job.scales[order.row + k] : 0;
            const double previous_h =
                !to_mix && k > 0 && k <= order.rows ? factor * job.scales[order.row + k - 1] : 0;
            link.row = order.row + k;
            link.copies = legendre_written_copies(job, order);
            link.even = h * eps(l + 1, mu);
            link.odd = h;
            link.neighbour = to_mix ? h * eps(l + 2, mu) : previous_h * eps(l, mu);
            link.previous_odd = previous_h;
        }
        shared.links[index] = link;
    }

    // For `COUNT` degrees, in the caller's order: visit(the caller's coefficient, the tile's,
    // whether the former exists, whether l >= m).
    template <int COUNT, typename Visit>
    DEVICE_INLINE void for_each_coefficient(Visit visit) const {
        auto *coefficients = static_cast<Complex<Real> *>(job.coefficients);
        const spi_modes &modes = job.modes;
        for (int index = int(threadIdx.x); index < ORDERS * COUNT; index += THREADS) {
            const int order = dense() ? index % ORDERS : index / COUNT;
            const int degree = dense() ? index / ORDERS : index % COUNT;
            const int m = m_of(order);

            const int l = first_l + degree;
            const bool stored = m <= modes.mmax && l <= modes.lmax && (dense() || l >= m);
            const int64_t at = mode_index(modes, l, first_column + order);
#pragma unroll
            for (int map = 0; map < MAPS; map++) {
                const bool exists = stored && first_map + map < job.maps;
                visit(coefficients[exists ? (first_map + map) * modes.count + at : 0],
                      shared.values[map][order * PITCH + degree], exists, l >= m);
            }
        }
    }

    // In the mixed order: visit(turn, link, mixed cell, one part of the tile's values from degree
    // first_l + 2s, m). Odd threads have the imaginary parts.
    template <typename Visit>
    DEVICE_INLINE void for_each_cell(Visit visit) const {
        const int part = int(threadIdx.x) % 2;
        const int map = int(threadIdx.x) / 2 % MAPS;
        if (first_map + map >= job.maps)
            return;
#pragma unroll
        for (int turn = 0; turn < TURNS; turn++) {
            const int index = (turn * THREADS + int(threadIdx.x)) / (2 * MAPS);
            const int order = index / STEPS;
            const Link &link = shared.links[index];
            Complex<Real> *values = &shared.values[map][order * PITCH + index % STEPS * 2];
            visit(turn, link,
                  reinterpret_cast<double2 *>(job.mixed) +
                      2 * (link.row * job.maps + first_map + map) + part,
                  reinterpret_cast<Real *>(values) + part, m_of(order));
        }
    }
};

template <typename Real, int MAPS>
__global__ __launch_bounds__(THREADS) void mix(const __grid_constant__ MixJob job) {
    using MixTile = Tile<Real, MAPS>;
    __shared__ typename MixTile::Storage storage;
    const MixTile tile(job, storage);
    if (tile.below_diagonal())
        return;
    tile.template for_each_coefficient<MixTile::DEGREES + 2>(
        [](const Complex<Real> &given, Complex<Real> &value, bool exists, bool in_triangle) {
            const Complex<Real> read = given; // without a branch, so that the reads overlap
            value = exists && in_triangle ? read : Complex<Real>{0, 0};
        });
    tile.find_links(true);
    __syncthreads();
    tile.for_each_cell([](int, const Link &link, double2 *cell, const Real *parts, int m) {
        const Real *from = m % 2 ? parts + 2 : parts;
        if (link.odd != 0)
            *cell =
                m == 0 && threadIdx.x % 2
                    ? double2{0, 0}
                    : double2{link.even * from[0] + link.neighbour * from[4], link.odd * from[2]};
    });
}

template <typename Real, int MAPS>
__global__ __launch_bounds__(THREADS) void unmix(const __grid_constant__ MixJob job) {
    using MixTile = Tile<Real, MAPS>;
    __shared__ typename MixTile::Storage storage;
    const MixTile tile(job, storage);
    if (!tile.below_diagonal()) {
        tile.find_links(false);
        __syncthreads();
        const int64_t row_stride = 2 * int64_t(job.legendre.maps);
        const int64_t copy_stride = job.legendre.rows * row_stride;
        double even[MixTile::TURNS] = {};
        double odd[MixTile::TURNS] = {};
        for (int copy = 0; copy < job.legendre.copies; copy++) {
            tile.for_each_cell([&](int turn, const Link &link, const double2 *cell, Real *, int m) {
                cell += copy * copy_stride;
                const bool written = copy < link.copies;
                const double2 here = written && link.odd != 0 ? cell[0] : double2{0, 0};
                const double2 before =
                    written && link.previous_odd != 0 ? cell[-row_stride] : double2{0, 0};
                even[turn] += link.even * here.x + link.neighbour * before.x;
                odd[turn] += m % 2 ? link.previous_odd * before.y : link.odd * here.y;
            });
        }
        tile.for_each_cell([&](int turn, const Link &, const double2 *, Real *parts, int m) {
            parts[m % 2 ? 2 : 0] = Real(even[turn]);
            parts[m % 2 ? 0 : 2] = Real(odd[turn]);
        });
        __syncthreads();
    } else if (!tile.dense()) {
        return;
    }
    tile.template for_each_coefficient<MixTile::DEGREES>(
        [](Complex<Real> &given, const Complex<Real> &value, bool exists, bool in_triangle) {
            if (exists)
                given = in_triangle ? value : Complex<Real>{0, 0};
        });
}

template <typename Real, int MAPS>
cudaError_t launch_tiles(const legendre_job &job, bool adjoint, cudaStream_t stream) {
    const MixJob mix_job = {job, int(divide_up(job.modes.orders, ORDERS)),
                            int(divide_up(job.maps, MAPS))};
    // Mixing also zeroes the rows that pad each m.
    const int64_t degrees = job.modes.lmax + 1 + (adjoint ? 0 : 2 * LEGENDRE_CHUNK);
    const int64_t blocks =
        divide_up(degrees, Tile<Real, MAPS>::DEGREES) * mix_job.order_tiles * mix_job.map_tiles;
    return launch(adjoint ? unmix<Real, MAPS> : mix<Real, MAPS>, blocks, THREADS, stream, mix_job);
}

template <typename Real>
cudaError_t launch_for_batch(const legendre_job &job, bool adjoint, cudaStream_t stream) {
    return job.maps < 3 ? launch_tiles<Real, 1>(job, adjoint, stream)
                        : launch_tiles<Real, LEGENDRE_TENSOR_MAPS>(job, adjoint, stream);
}

} // namespace

cudaError_t legendre_mix(const legendre_job *job, bool adjoint, cudaStream_t stream) {
    return job->is_double ? launch_for_batch<double>(*job, adjoint, stream)
                          : launch_for_batch<float>(*job, adjoint, stream);
}
