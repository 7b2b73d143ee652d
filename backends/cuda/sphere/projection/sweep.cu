// K times the spectra. A warp sweeps over the pairs with four cells, each one order of one map, and
// another comes from the other end. Each writes its share up to the middle, and from there on adds
// it to the other's.
//
// K is real, and the mirror image of a problem is one too. So of a cell's entries at m and -m, the
// real part of one and the imaginary part of the other can stand for a northern and a southern
// ring. A lane has one such line. With a spin, it first mixes that with the other map's, as Q and U
// do.
#include "common/complex.cuh"
#include "fragments.cuh"
#include "kernels.h"
#include <cstdlib>

namespace {

constexpr int SLICES = PROJECTION_BLOCK / PROJECTION_SLICE;
constexpr int WARP_CELLS = 4;

template <typename Real>
struct Rings {
    Real north;
    Real south;
};

DEVICE_INLINE void prefetch([[maybe_unused]] const void *address) {
#ifdef __CUDA_ARCH__
    asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
#endif
}

// A lane's line.
template <typename Real, bool SPIN>
class Line {
  public:
    struct Place {
        int64_t centre;
        bool live;
        Real x;
        Rings<Real> q;
        Rings<Real> d;
    };

    DEVICE_INLINE Line(const projection_job &job, int64_t first_cell)
        : job_(job), input_(static_cast<const Real *>(job.input)),
          output_(static_cast<Real *>(job.output)) {
        const int64_t cell = first_cell + threadIdx.x % WARP / 8;
        const int part = int(threadIdx.x / 4 % 2);
        const int map = int(cell % job.maps);
        const bool exists = cell < int64_t(job.modes.orders) * job.maps;
        position_ = exists ? int(cell / job.maps) : 0;
        first_pair_ = exists ? job.orders[position_].first_pair : INT_MAX;
        const int m = job.modes.first_order + position_ * job.modes.order_step;
        north_ = 2 * (position_ * job.maps + map) + part;
        south_ = 2 * (map - (position_ + int(job.modes.first_order > 0)) * job.maps) + 1 - part;
        writes_ = m > 0 || part == 0; // at m = 0 the two lines are one
        m_ = Real(m);
        sign_ = (SPIN ? map : int(job.modes.lmax) - m) % 2 ? -1 : 1;
    }

    // Pair `index` of a block that starts at `first`.
    DEVICE_INLINE Place place(int64_t table_start, int first, int index) const {
        const projection_pair &pair = job_.pairs[max(first + index, 0)];
        Place at = {
            pair.centre * 2 * job_.maps, first + index >= first_pair_, factor(pair, 0), {}, {}};
        const Complex<Real> *entry = entries(table_start) + index;
        const Complex<Real> north = at.live ? entry[0] : Complex<Real>{0, 0};
        Complex<Real> south = conjugate(north) * sign_;
        if (SPIN && at.live)
            south = entry[PROJECTION_BLOCK];
        at.q = {north.re, south.re};
        at.d = {north.im, south.im};
        return at;
    }

    DEVICE_INLINE Rings<Real> read(const Place &at) const { return mixed(read(input_, at), sign_); }

    DEVICE_INLINE Rings<Real> read_output(const Place &at, bool adds) const {
        return adds && writes_ ? read(output_, at) : Rings<Real>{0, 0};
    }

    DEVICE_INLINE void write(const Place &at, Rings<Real> before, Rings<Real> value) const {
        constexpr Real SHARE = SPIN ? 0.5 : 1;
        value = mixed(value, -sign_);
        if (at.live && writes_) {
            output_[at.centre + north_] = before.north + SHARE * value.north;
            output_[at.centre + south_] = before.south + SHARE * value.south;
        }
    }

    // What the sweeps leave out: K between a pair's own rings, but for the term (L + 1) Q Q.
    DEVICE_INLINE Rings<Real> within_pair(const Place &at, int pair_index) const {
        const projection_pair &pair = job_.pairs[max(pair_index, 0)];
        const Real degree = Real(int(job_.modes.lmax));
        const Real spin = SPIN ? Real(job_.spin) : 0;
        const auto diagonal = [&](Real q, Real d, Real x) {
            const Real turning = (SPIN ? fma(spin, x, m_) : m_) * q;
            return (degree * (degree + 1) - spin * spin) * q * q +
                   (d - turning) * (d + turning) * factor(pair, 1);
        };
        const Real north = diagonal(at.q.north, at.d.north, at.x);
        const Real south = SPIN ? diagonal(at.q.south, at.d.south, -at.x) : north;
        const Real across =
            pair_index == job_.sweep.pair_count - 1
                ? north
                : (at.d.north * at.q.south - at.q.north * at.d.south) * factor(pair, 2);
        const Rings<Real> value = read(at);
        return {north * value.north + across * value.south,
                south * value.south + across * value.north};
    }

    // The eight lanes of a cell share the pairs of a block.
    DEVICE_INLINE void prefetch_block(int64_t table_start, int first, bool adds) const {
        const int lane = int(threadIdx.x) % WARP;
        if (first + lane >= first_pair_) {
            const int64_t centre = job_.pairs[first + lane].centre * 2 * job_.maps;
            prefetch(input_ + centre + north_);
            prefetch(input_ + centre + south_);
            if (adds) {
                prefetch(output_ + centre + north_);
                prefetch(output_ + centre + south_);
            }
        }
        if (first + PROJECTION_BLOCK > first_pair_)
            prefetch(entries(table_start) + lane % 8 * (SPIN ? 8 : 4));
    }

  private:
    DEVICE_INLINE static Real factor(const projection_pair &pair, int which) {
        return reinterpret_cast<const Real *>(&pair.factors)[which];
    }

    DEVICE_INLINE const Complex<Real> *entries(int64_t table_start) const {
        return static_cast<const Complex<Real> *>(job_.table) +
               (table_start + position_) * (SPIN ? 2 : 1) * PROJECTION_BLOCK;
    }

    DEVICE_INLINE Rings<Real> read(const Real *spectra, const Place &at) const {
        return at.live ? Rings<Real>{spectra[at.centre + north_], spectra[at.centre + south_]}
                       : Rings<Real>{0, 0};
    }

    DEVICE_INLINE static Rings<Real> mixed(Rings<Real> own, Real sign) {
        if (!SPIN)
            return own;
        return {own.north + sign * Real(__shfl_xor_sync(ALL_LANES, own.south, 8)),
                own.south + sign * Real(__shfl_xor_sync(ALL_LANES, own.north, 8))};
    }

    const projection_job &job_;
    const Real *input_;
    Real *output_;
    int position_;
    int first_pair_;
    int north_;
    int south_;
    bool writes_;
    Real m_;
    Real sign_; // of the other map with a spin, and else of Q's mirror image
};

// A line has four columns: Q and D times its values, each as north + south and x (north - south).
template <typename Real, bool SPIN, int RANK>
class Sweep {
    using Parts = Fragments<Real>;
    static constexpr int STATE = RANK / PROJECTION_SLICE;
    static constexpr int SIZE = SLICES + STATE;

  public:
    DEVICE_INLINE Sweep(const projection_job &job, int64_t first_cell, bool from_equator)
        : job_(job), line_(job, first_cell), from_equator_(from_equator) {}

    DEVICE_INLINE void prefetch_block(int block, bool adds) const {
        line_.prefetch_block(job_.starts[block], int(spi_sweep_first_pair(&job_.sweep, block)),
                             adds);
    }

    DEVICE_INLINE void step(int block, bool adds) {
        const int lane = int(threadIdx.x) % WARP;
        const int first = int(spi_sweep_first_pair(&job_.sweep, block));
        const int64_t table_start = job_.starts[block];
        const auto *matrix =
            static_cast<const typename Parts::Matrix *>(job_.matrices) + lane +
            (from_equator_ * spi_sweep_blocks(&job_.sweep) + block) * SIZE * SIZE * WARP;
        const auto index = [=](int slice, int i) {
            return slice * PROJECTION_SLICE + lane % 4 * 2 + i;
        };
        const Real total_before = total_;
        typename Parts::Values values[SLICES][2];
        read_block(first, table_start, values);
        const Real total = (from_equator_ ? total_before : total_) * Real(int(job_.modes.lmax) + 1);

        const auto multiply = [&](int to, bool with_block, typename Parts::Sums(&sums)[2]) {
            const auto add = [&](int from, const typename Parts::Values(&both)[2]) {
                const typename Parts::Matrix b = matrix[(to * SIZE + from) * WARP];
                sums[0].add(both[0], b);
                sums[1].add(both[1], b);
            };
#pragma unroll
            for (int from = 0; from < STATE; from++)
                add(SLICES + from, state_[from]);
            if (with_block) {
#pragma unroll
                for (int from = 0; from < SLICES; from++)
                    add(from, values[from]);
            }
            sums[0].finish();
            sums[1].finish();
        };
#pragma unroll 1
        for (int slice = 0; slice < SLICES; slice++) {
            typename Line<Real, SPIN>::Place places[2];
            Rings<Real> before[2];
#pragma unroll
            for (int i = 0; i < 2; i++) {
                places[i] = line_.place(table_start, first, index(slice, i));
                before[i] = line_.read_output(places[i], adds);
            }
            typename Parts::Sums sums[2];
            multiply(slice, !from_equator_, sums);
#pragma unroll
            for (int i = 0; i < 2; i++) {
                const auto &at = places[i];
                const auto on_ring = [&](Real x, Real q, Real d, Real own) {
                    return own + d * fma(x, sums[0].c[i], sums[0].c[i + 2]) +
                           q * (total - fma(x, sums[1].c[i], sums[1].c[i + 2]));
                };
                const Rings<Real> own = from_equator_
                                            ? line_.within_pair(at, first + index(slice, i))
                                            : Rings<Real>{0, 0};
                line_.write(at, before[i],
                            {on_ring(at.x, at.q.north, at.d.north, own.north),
                             on_ring(-at.x, at.q.south, at.d.south, own.south)});
            }
        }
        typename Parts::Sums next[STATE][2];
#pragma unroll
        for (int slice = 0; slice < STATE; slice++)
            multiply(SLICES + slice, true, next[slice]);
#pragma unroll
        for (int i = 0; i < 2 * STATE; i++)
            state_[i / 2][i % 2].set(next[i / 2][i % 2].c);
    }

  private:
    DEVICE_INLINE void read_block(int first, int64_t table_start,
                                  typename Parts::Values (&values)[SLICES][2]) {
        Real sum = 0;
#pragma unroll
        for (int slice = 0; slice < SLICES; slice++) {
            Real columns[2][4];
#pragma unroll
            for (int i = 0; i < 2; i++) {
                const auto at = line_.place(
                    table_start, first, slice * PROJECTION_SLICE + int(threadIdx.x % 4) * 2 + i);
                const Rings<Real> value = line_.read(at);
#pragma unroll
                for (int which = 0; which < 2; which++) {
                    const Rings<Real> &function = which ? at.d : at.q;
                    const Real north = function.north * value.north;
                    columns[which][i] = fma(function.south, value.south, north);
                    columns[which][i + 2] = at.x * fma(-function.south, value.south, north);
                }
                sum += columns[0][i];
            }
            values[slice][0].set(columns[0]);
            values[slice][1].set(columns[1]);
        }
        for (int mask = 1; mask <= 2; mask *= 2)
            sum += Real(__shfl_xor_sync(ALL_LANES, sum, mask));
        total_ += sum;
    }

    const projection_job &job_;
    Line<Real, SPIN> line_;
    bool from_equator_;
    typename Parts::Values state_[STATE][2] = {};
    Real total_ = 0; // of Q times the values so far
};

// The warps of one direction keep in step, so they share each matrix in the cache.
template <typename Real, bool SPIN, int RANK>
__global__ __launch_bounds__(4 * WARP, sizeof(Real) == 4 && RANK <= 16 ? 3 : 2) void sweep_pairs(
    const __grid_constant__ projection_job job) {
    const int warps = int(blockDim.x) / WARP / 2; // in each direction
    const int warp = int(threadIdx.x) / WARP;
    const bool from_equator = warp >= warps;
    const int64_t first_cell = int64_t(blockIdx.x) * warps * WARP_CELLS;
    const int blocks = int(spi_sweep_blocks(&job.sweep));
    const int live_pairs = int(job.sweep.pair_count) - job.orders[first_cell / job.maps].first_pair;
    const int steps = (live_pairs + PROJECTION_BLOCK - 1) / PROJECTION_BLOCK;
    const int middle = (steps + from_equator) / 2;
    const auto block_of = [=](int step) {
        return from_equator ? blocks - 1 - step : blocks - steps + step;
    };

    Sweep<Real, SPIN, RANK> sweep(job, first_cell + warp % warps * WARP_CELLS, from_equator);
    int step = 0;
#pragma unroll 1
    for (int adds = 0; adds < 2; adds++) {
        for (; step < (adds ? steps : middle); step++) {
            if (step + 1 < steps)
                sweep.prefetch_block(block_of(step + 1), adds);
            sweep.step(block_of(step), adds);
        }
        __syncthreads();
    }
}

template <typename Real, bool SPIN>
auto choose_kernel(int rank) {
    constexpr int LEAST = sizeof(Real) == 4 ? 8 : 16;
    return rank == LEAST       ? sweep_pairs<Real, SPIN, LEAST>
           : rank == LEAST + 8 ? sweep_pairs<Real, SPIN, LEAST + 8>
                               : sweep_pairs<Real, SPIN, LEAST + 16>;
}

} // namespace

cudaError_t projection_run(const projection_job *job, cudaStream_t stream) {
    const auto choose =
        job->is_double ? (job->spin ? choose_kernel<double, true> : choose_kernel<double, false>)
                       : (job->spin ? choose_kernel<float, true> : choose_kernel<float, false>);
    const int64_t cells = int64_t(job->modes.orders) * job->maps;
    const int warps = getenv("K_SWEEP") ? atoi(getenv("K_SWEEP")) : 2;
    return launch(choose(job->sweep.rank), divide_up(cells, int64_t(warps) * WARP_CELLS),
                  unsigned(2 * warps * WARP), stream, *job);
}
