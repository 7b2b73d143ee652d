// One iteration, but for the sum over aliases. A warp sweeps over the pairs with four cells, each
// one order of one map, and another comes from the other end. Up to the middle each leaves its
// share of K times the sum in the scratch. From there on it takes the other's, and finishes the
// block.
#include "fragments.cuh"
#include "line.cuh"

namespace {

constexpr int SLICES = PROJECTION_BLOCK / PROJECTION_SLICE;

// In each direction. They keep roughly in step, and so share each matrix in the cache.
template <typename Real, int RANK>
constexpr int MOST_WARPS = sizeof(Real) == 4 && RANK <= 16 ? 6 : 4;

template <typename Real>
using BlockValues = Both<Rings<Real>>[SLICES][WARP];

// A line has four columns: Q and D times its values, each as north + south and x (north - south).
template <typename Real, bool SPIN, int RANK>
class Sweep {
    using Parts = Fragments<Real>;
    using Columns = typename Parts::Values[2];
    using Sums = typename Parts::Sums[2];
    static constexpr int STATE = RANK / PROJECTION_SLICE;
    static constexpr int SIZE = SLICES + STATE;

  public:
    DEVICE_INLINE Sweep(const projection_job &job, int group, bool from_equator,
                        BlockValues<Real> &stash)
        : job_(job), line_(job, group * PROJECTION_CELLS), stash_(stash), group_(group),
          from_equator_(from_equator) {}

    template <bool FINISHES>
    DEVICE_INLINE void step(int block, int next_block) {
        line_.enter_block(block);
        const Real total_before = total_;
        Columns values[SLICES];
        read_block<FINISHES>(values);
        line_.prefetch_constants(next_block);
        if (FINISHES)
            prefetch(scratch(next_block)[0] + lane() * SLICES);
        prefetch_matrix<FINISHES>(next_block);
        const Real total =
            (FINISHES ? total_ : total_before) * (Real(int(job_.modes.lmax) + 1) / Parts::LIFT);

        const typename Parts::Matrix *matrix = matrix_of(block, from_equator_);
#pragma unroll
        for (int slice = 0; slice < SLICES; slice++) {
            Both<Rings<Real>> &shared = scratch(block)[slice][lane()];
            const Both<Rings<Real>> before = FINISHES ? shared : stash_[slice][lane()];
            Sums sums = {};
            add<STATE>(sums, state_, matrix + (slice * SIZE + SLICES) * WARP);
            if (FINISHES)
                add<SLICES>(sums, values, matrix_of(block, false) + slice * SIZE * WARP);
            const Both<Rings<Real>> image = combine(slice, sums, total, before);
            if (FINISHES)
                finish(slice, image);
            else
                shared = image;
        }
        Sums next[STATE] = {};
#pragma unroll
        for (int slice = 0; slice < STATE; slice++) {
            add<STATE>(next[slice], state_, matrix + ((SLICES + slice) * SIZE + SLICES) * WARP);
            add<SLICES>(next[slice], values, matrix + (SLICES + slice) * SIZE * WARP);
        }
#pragma unroll
        for (int i = 0; i < 2 * STATE; i++) {
            next[i / 2][i % 2].finish();
            state_[i / 2][i % 2].set(next[i / 2][i % 2].c);
        }
    }

  private:
    DEVICE_INLINE static int lane() {
        return int(threadIdx.x % WARP);
    }

    DEVICE_INLINE const typename Parts::Matrix *matrix_of(int block, bool from_equator) const {
        const int step = (from_equator ? job_.blocks : 0) + block;
        return static_cast<const typename Parts::Matrix *>(job_.matrices) +
               (step * SIZE * SIZE * WARP + lane());
    }

    // The warps of a direction share that.
    template <bool FINISHES>
    DEVICE_INLINE void prefetch_matrix(int block) const {
        constexpr int LINE = CACHE_LINE / sizeof(typename Parts::Matrix);
        const int warps = int(blockDim.x) / WARP / 2;
        const int first = (int(threadIdx.x) - (from_equator_ ? warps * WARP : 0)) * LINE;
#pragma unroll 1
        for (int at = first; at < SIZE * SIZE * WARP; at += warps * WARP * LINE) {
            const bool is_within = at < SLICES * SIZE * WARP && at / WARP % SIZE < SLICES;
            if (FINISHES || !is_within)
                prefetch(matrix_of(block, from_equator_ && !is_within) - lane() + at);
        }
    }

    DEVICE_INLINE BlockValues<Real> &scratch(int block) const {
        return static_cast<BlockValues<Real> *>(
            job_.scratch)[projection_scratch_slots(job_.starts[block], job_.maps, block) + group_];
    }

    template <int COUNT>
    DEVICE_INLINE static void add(Sums &sums, const Columns (&from)[COUNT],
                                  const typename Parts::Matrix *matrix) {
#pragma unroll
        for (int slice = 0; slice < COUNT; slice++) {
            const typename Parts::Matrix b = __ldg(matrix + slice * WARP);
            sums[0].add(from[slice][0], b);
            sums[1].add(from[slice][1], b);
        }
    }

    // Also stashes what is to be added to the products: the addends, or the pairs' own terms.
    template <bool FINISHES>
    DEVICE_INLINE void read_block(Columns (&values)[SLICES]) {
        Rings<Real> read[SLICES][2];
        Rings<Real> sources[SLICES][2];
#pragma unroll
        for (int i = 0; i < 2 * SLICES; i++) {
            const uint32_t centre = line_.centres(i / 2).at[i % 2];
            read[i / 2][i % 2] = line_.read(job_.sum, centre);
            if (FINISHES)
                sources[i / 2][i % 2] = line_.read(job_.source, centre);
        }
        Real sum = 0;
#pragma unroll
        for (int slice = 0; slice < SLICES; slice++) {
            Harmonic<Real> harmonics[2];
            line_.harmonics(slice, harmonics);
            const Both<Real> x = line_.factors(PROJECTION_COSINE, slice);
            Both<Rings<Real>> stashed;
            Real columns[2][4];
#pragma unroll
            for (int i = 0; i < 2; i++) {
                const Rings<Real> own = read[slice][i];
                const Rings<Real> value = line_.mixed(own);
                const Rings<Real> lifted = {value.north * Parts::LIFT, value.south * Parts::LIFT};
#pragma unroll
                for (int which = 0; which < 2; which++) {
                    const Rings<Real> &function = which ? harmonics[i].d : harmonics[i].q;
                    const Real north = function.north * lifted.north;
                    columns[which][i] = fma(function.south, lifted.south, north);
                    columns[which][i + 2] = x.at[i] * fma(-function.south, lifted.south, north);
                }
                sum += columns[0][i];
                const Real kept = job_.keeps_sum ? 1 : 0;
                stashed.at[i] =
                    FINISHES
                        ? line_.principal({fma(kept, own.north, sources[slice][i].north),
                                           fma(kept, own.south, sources[slice][i].south)},
                                          line_.lengths(slice).at[i])
                        : line_.within_pair(harmonics[i], value, x.at[i],
                                            line_.factors(PROJECTION_COSECANT_SQUARED, slice).at[i],
                                            line_.factors(PROJECTION_HALF_SECANT, slice).at[i]);
            }
            stash_[slice][lane()] = stashed;
            values[slice][0].set(columns[0]);
            values[slice][1].set(columns[1]);
        }
        for (int mask = 1; mask <= 2; mask *= 2)
            sum += Real(__shfl_xor_sync(ALL_LANES, sum, mask));
        total_ += sum;
        __syncwarp(); // or the stash would stay in registers
    }

    DEVICE_INLINE Both<Rings<Real>> combine(int slice, Sums &sums, Real total,
                                            Both<Rings<Real>> image) const {
        sums[0].finish();
        sums[1].finish();
        Harmonic<Real> harmonics[2];
        line_.harmonics(slice, harmonics);
        const Both<Real> cosines = line_.factors(PROJECTION_COSINE, slice);
#pragma unroll
        for (int i = 0; i < 2; i++) {
            const auto on_ring = [&](Real x, Real q, Real d, Real before) {
                return fma(d, fma(x, sums[0].c[i], sums[0].c[i + 2]),
                           fma(q, fma(-x, sums[1].c[i], total - sums[1].c[i + 2]), before));
            };
            const Harmonic<Real> &h = harmonics[i];
            image.at[i] = {on_ring(cosines.at[i], h.q.north, h.d.north, image.at[i].north),
                           on_ring(-cosines.at[i], h.q.south, h.d.south, image.at[i].south)};
        }
        return image;
    }

    DEVICE_INLINE void finish(int slice, const Both<Rings<Real>> &image) const {
        const Both<Rings<Real>> addends = stash_[slice][lane()];
        const Both<Real> weights = line_.factors(PROJECTION_WEIGHT, slice);
        const Both<uint32_t> centres = line_.centres(slice);
#pragma unroll
        for (int i = 0; i < 2; i++) {
            const Rings<Real> own = line_.unmixed(image.at[i]);
            const Real factor = weights.at[i] * Real(SPIN ? -0.5 : -1);
            line_.write(centres.at[i], {fma(factor, own.north, addends.at[i].north),
                                        fma(factor, own.south, addends.at[i].south)});
        }
    }

    const projection_job &job_;
    Line<Real, SPIN> line_;
    BlockValues<Real> &stash_;
    int group_;
    bool from_equator_;
    Columns state_[STATE] = {};
    Real total_ = 0; // of Q times the values so far
};

template <typename Real, bool SPIN, int RANK>
__global__ __launch_bounds__(2 * MOST_WARPS<Real, RANK> * WARP,
                             1) void sweep_pairs(const __grid_constant__ projection_job job) {
    __shared__ BlockValues<Real> stashes[2 * MOST_WARPS<Real, RANK>];
    const int warps = int(blockDim.x) / WARP / 2;
    const int warp = uniform_warp();
    const bool from_equator = warp >= warps;
    const int group = int(blockIdx.x) * warps + (from_equator ? warp - warps : warp);
    const int position = group * PROJECTION_CELLS / job.maps;
    const int pairs = int(job.sweep.pair_count);
    const int live_pairs = position < job.orders ? pairs - job.columns[position].first_pair : 0;
    const int steps = (live_pairs + PROJECTION_BLOCK - 1) / PROJECTION_BLOCK;
    const int middle = (steps + from_equator) / 2;
    const int blocks = job.blocks;
    const auto block_of = [=](int step) {
        step = min(step, steps - 1);
        return from_equator ? blocks - 1 - step : blocks - steps + step;
    };

    Sweep<Real, SPIN, RANK> sweep(job, group, from_equator, stashes[warp]);
    for (int step = 0; step < middle; step++)
        sweep.template step<false>(block_of(step), block_of(step + 1));
    __syncthreads();
    for (int step = middle; step < steps; step++)
        sweep.template step<true>(block_of(step), block_of(step + 1));
}

template <typename Real, int RANK>
cudaError_t launch_sweeps(const projection_job &job, cudaStream_t stream) {
    const int64_t groups = divide_up(int64_t(job.orders) * job.maps, PROJECTION_CELLS);
    const int64_t warps =
        smaller(larger(divide_up(groups, job.multiprocessors), 2), MOST_WARPS<Real, RANK>);
    return launch(job.spin ? sweep_pairs<Real, true, RANK> : sweep_pairs<Real, false, RANK>,
                  divide_up(groups, warps), unsigned(2 * warps * WARP), stream, job);
}

template <typename Real, int LEAST>
cudaError_t launch_for_rank(const projection_job &job, cudaStream_t stream) {
    return job.sweep.rank == LEAST       ? launch_sweeps<Real, LEAST>(job, stream)
           : job.sweep.rank == LEAST + 8 ? launch_sweeps<Real, LEAST + 8>(job, stream)
                                         : launch_sweeps<Real, LEAST + 16>(job, stream);
}

} // namespace

cudaError_t projection_run(const projection_job *job, cudaStream_t stream) {
    return job->is_double ? launch_for_rank<double, 16>(*job, stream)
                          : launch_for_rank<float, 8>(*job, stream);
}
