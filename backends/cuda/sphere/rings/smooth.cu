// The ring stage for a length with no prime factor above 5, in shared memory and without padding.
// A block takes one pair and a few maps, which are innermost. The first pass reads the spectrum in
// digit-reversed order and the last writes the pixels, so only the others' data is ever shared.
#include "common/overlap.cuh"
#include "ends.cuh"
#include "fft/small_dft.cuh"

#include <utility>

extern __shared__ double2 dynamic_shared[];

namespace {

constexpr int MOST_THREADS = 256;
constexpr int MOST_PASSES = 12;
constexpr int MOST_MAP_BITS = 2; // with more, a warp's pixels would not fill their sectors

struct SmoothJob {
    ring_job ring;
    int first_pair;
    int map_tiles;
    int map_bits;
    int passes;
    int radices[MOST_PASSES];
};

template <typename Real, bool ADJOINT>
class Smooth {
  public:
    using Value = Complex<Real>;

    DEVICE_INLINE explicit Smooth(const SmoothJob &job)
        : job_(job), ring_(job.ring, job.first_pair + int(blockIdx.x) / job.map_tiles),
          data_(reinterpret_cast<Value *>(dynamic_shared) + own_map(job)),
          map_((int(blockIdx.x) % job.map_tiles << job.map_bits) + own_map(job)) {}

    // `span` is the product of the radices before this one.
    DEVICE_INLINE void pass(int number, int span) const {
        switch (job_.radices[number]) {
        case 16:
            return pass_of<16>(number, span);
        case 15:
            return pass_of<15>(number, span);
        case 12:
            return pass_of<12>(number, span);
        case 10:
            return pass_of<10>(number, span);
        case 8:
            return pass_of<8>(number, span);
        case 6:
            return pass_of<6>(number, span);
        case 5:
            return pass_of<5>(number, span);
        case 4:
            return pass_of<4>(number, span);
        case 3:
            return pass_of<3>(number, span);
        default:
            return pass_of<2>(number, span);
        }
    }

  private:
    DEVICE_INLINE static int own_map(const SmoothJob &job) {
        return int(threadIdx.x) & ((1 << job.map_bits) - 1);
    }

    DEVICE_INLINE int reversed(unsigned butterfly) const {
        unsigned frequency = 0;
        for (int number = 1; number < job_.passes; number++) {
            const auto radix = unsigned(job_.radices[number]);
            frequency = frequency * radix + butterfly % radix;
            butterfly /= radix;
        }
        return int(frequency);
    }

    template <bool INWARD, int R>
    DEVICE_INLINE void move_shared(int first, int span, Value (&v)[R]) const {
#pragma unroll
        for (int i = 0; i < R; i++) {
            Value &shared = data_[(first + i * span) << job_.map_bits];
            (INWARD ? v[i] : shared) = INWARD ? shared : v[i];
        }
    }

    template <int R>
    DEVICE_INLINE void twiddle(int step, Value (&v)[R]) const {
#pragma unroll
        for (int i = 1; i < R; i++)
            v[i] = v[i] * (ADJOINT ? conjugate(ring_.root(i * step)) : ring_.root(i * step));
    }

    template <int R>
    DEVICE_INLINE void pass_of(int number, int span) const {
        const int count = ring_.length() / R;
        const int root_step = count / span;
        const int threads = int(blockDim.x) >> job_.map_bits;
        for (int own = int(threadIdx.x) >> job_.map_bits; own < count && map_ < job_.ring.maps;
             own += threads) {
            const int position = int(unsigned(own) % unsigned(span));
            const int first = (own - position) * R + position;
            Value v[R];
            const auto spectrum_side = [&] {
                if (number == 0)
                    return ring_.template move_spectrum<!ADJOINT>(map_, reversed(unsigned(own)),
                                                                  count, v);
                if (ADJOINT)
                    twiddle(position * root_step, v);
                move_shared<!ADJOINT>(first, span, v);
                if (!ADJOINT)
                    twiddle(position * root_step, v);
            };
            const auto pixel_side = [&] {
                if (number == job_.passes - 1)
                    return ring_.template move_pixels<ADJOINT>(map_, first, span, v);
                move_shared<ADJOINT>(first, span, v);
            };
            ADJOINT ? pixel_side() : spectrum_side();
            ADJOINT ? small_dft_adjoint(v) : small_dft(v);
            ADJOINT ? spectrum_side() : pixel_side();
        }
    }

    const SmoothJob &job_;
    WholeRing<Real> ring_;
    Value *data_;
    int map_;
};

template <typename Real, bool ADJOINT>
__global__ __launch_bounds__(MOST_THREADS, sizeof(Real) == 4 ? 3 : 1) void transform_smooth(
    const __grid_constant__ SmoothJob job) {
    let_next_start();
    const Smooth<Real, ADJOINT> smooth(job);
    for (int done = 0; done < job.passes; done++) {
        const int number = ADJOINT ? job.passes - 1 - done : done;
        int span = 1;
        for (int earlier = 0; earlier < number; earlier++)
            span *= job.radices[earlier];
        if (done > 0)
            __syncthreads();
        smooth.pass(number, span);
    }
    wait_for_previous();
}

auto choose_kernel(bool is_double, bool adjoint) {
    if (is_double)
        return adjoint ? transform_smooth<double, true> : transform_smooth<double, false>;
    return adjoint ? transform_smooth<float, true> : transform_smooth<float, false>;
}

// Odd radices come first, where an even stride would make the banks conflict. The last pass meets
// the pixels, where a radix of 2 would keep too few reads in flight.
bool find_radices(int64_t length, SmoothJob *job) {
    for (const int radix : {15, 12, 10, 5, 6, 3, 16, 8, 4, 2}) {
        const auto leaves_two = [&] { return radix == 16 && length == 32; };
        for (; length % radix == 0 && !leaves_two() && job->passes < MOST_PASSES; length /= radix)
            job->radices[job->passes++] = radix;
    }
    return length == 1 && job->radices[0] > 0;
}

// The more points the last pass has, the more pixels are in flight. Splitting the pass before it to
// that end pays only where they are read.
void widen_last_pass(SmoothJob *job, bool adjoint) {
    if (job->passes < 3)
        return;
    int &last = job->radices[job->passes - 1];
    int &before = job->radices[job->passes - 2];
    if (last >= 8 && last < before) {
        std::swap(last, before);
    } else if (adjoint && last == 2 && before % 2 == 0) {
        before /= 2;
        last = 4;
    }
}

int64_t tile_bytes(int64_t length, int map_bits, bool is_double) {
    return length * (is_double ? 16 : 8) << map_bits;
}

} // namespace

bool ring_smooth_fits(int64_t length, bool is_double, int shared_bytes) {
    SmoothJob job = {};
    return find_radices(length, &job) && tile_bytes(length, 0, is_double) <= shared_bytes;
}

cudaError_t ring_smooth_prepare(bool is_double, int shared_capacity) {
    const auto attribute = cudaFuncAttributeMaxDynamicSharedMemorySize;
    RETURN_IF_FAILED(
        cudaFuncSetAttribute(choose_kernel(is_double, false), attribute, shared_capacity));
    return cudaFuncSetAttribute(choose_kernel(is_double, true), attribute, shared_capacity);
}

cudaError_t ring_smooth(const ring_job *job, ring_run run, int shared_bytes, bool overlaps,
                        bool adjoint, cudaStream_t stream) {
    SmoothJob smooth = {*job, run.first_pair, 0, int(smaller(log2_up(job->maps), MOST_MAP_BITS)), 0,
                        {}};
    if (!find_radices(run.length, &smooth))
        return cudaErrorInvalidConfiguration;
    widen_last_pass(&smooth, adjoint);
    // Small enough that several blocks share a multiprocessor and hide each other's barriers.
    while (smooth.map_bits > 0 && tile_bytes(run.length, smooth.map_bits, job->is_double) >
                                      smaller(shared_bytes, 72 << 10))
        smooth.map_bits--;
    smooth.map_tiles = int(divide_up(job->maps, 1 << smooth.map_bits));
    const int64_t butterflies = int64_t(run.length / smooth.radices[0]) << smooth.map_bits;
    const int64_t turns = divide_up(butterflies, MOST_THREADS);
    return launch(choose_kernel(job->is_double, adjoint),
                  int64_t(smooth.map_tiles) * run.pair_count,
                  unsigned(round_up(divide_up(butterflies, turns), WARP)), stream, smooth,
                  tile_bytes(run.length, smooth.map_bits, job->is_double), overlaps);
}
