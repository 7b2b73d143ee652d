// The ring stage in one pass. A block takes one pair and as many maps as fill its shared memory.
// Neighbouring threads have neighbouring maps, except at the pixels, where they have neighbouring
// points; so both sides coalesce.
#include "common/overlap.cuh"
#include "ends.cuh"
#include "fft/shared_fft.cuh"

extern __shared__ double2 dynamic_shared[];

namespace {

constexpr int MOST_THREADS = 512;
constexpr int MOST_SEGMENTS = 12;
constexpr int MOST_MAP_BITS = 5;
template <typename Real>
constexpr int LONGEST_BITS = sizeof(Real) == 4 ? 12 : 11; // 136 KB

// The blocks of one run, within a launch.
struct Segment {
    int first_block;
    int first_pair;
    int map_tiles;
    int map_bits;
    int length_bits;
    int pitch; // between maps in shared memory
};

struct SharedJob {
    ring_job ring;
    int segment_count;
    Segment segments[MOST_SEGMENTS];
};

template <bool ADJOINT, int BITS = RING_SHORTEST_BITS, typename Real>
DEVICE_INLINE void transform(const Ring<Real> &ring, const FftShare<Real> &share, int bits) {
    if constexpr (BITS < LONGEST_BITS<Real>) {
        if (bits > BITS)
            return transform<ADJOINT, BITS + 1>(ring, share, bits);
    }
    const SharedFft<Real, BITS> fft(share);
    if (ring.direct())
        ADJOINT ? fft.backward() : fft.forward();
    else
        fft.template convolve<ADJOINT>(ring.filter(), ring.quarter());
}

template <typename Real, bool ADJOINT>
__global__ __launch_bounds__(MOST_THREADS, sizeof(Real) == 4 ? 2 : 1) void transform_rings(
    const __grid_constant__ SharedJob job) {
    using Value = Complex<Real>;
    let_next_start();
    int index = job.segment_count - 1;
    while (int(blockIdx.x) < job.segments[index].first_block)
        index--;
    const Segment &segment = job.segments[index];
    const int block = int(blockIdx.x) - segment.first_block;
    const int first_map = block % segment.map_tiles << segment.map_bits;
    const int maps = min(job.ring.maps - first_map, 1 << segment.map_bits);
    const Ring<Real> ring(job.ring, segment.first_pair + block / segment.map_tiles);
    const int bits = segment.length_bits;
    const int spacing = with_gaps(1 << bits);
    const int own_map = int(threadIdx.x) & ((1 << segment.map_bits) - 1);
    auto *shared = reinterpret_cast<Value *>(dynamic_shared);
    const FftShare<Real> share = {shared + own_map * int64_t(segment.pitch),
                                  static_cast<const Value *>(job.ring.roots),
                                  own_map < maps ? 4 : 0, int(threadIdx.x) >> segment.map_bits,
                                  int(blockDim.x) >> segment.map_bits};

    // Moves the four values of one point between shared memory and `visit`.
    const auto move = [spacing](Value *at, bool inward, auto visit) {
        Value v[4];
        if (inward)
            visit(v);
#pragma unroll
        for (int i = 0; i < 4; i++, at += spacing) {
            if (inward)
                *at = v[i];
            else
                v[i] = *at;
        }
        if (!inward)
            visit(v);
    };
    const auto spectrum_side = [&] {
        for (int j = share.first; own_map < maps && j < ring.quarter(); j += share.step)
            move(share.data + with_gaps(j), !ADJOINT, [&](Value(&v)[4]) {
                if (ADJOINT)
                    ring.store_spectrum(first_map + own_map, j, v);
                else
                    ring.load_spectrum(first_map + own_map, j, v);
            });
    };
    const auto pixel_side = [&] {
        for (int item = int(threadIdx.x); item < maps * ring.quarter(); item += int(blockDim.x)) {
            const int map = int(unsigned(item) / unsigned(ring.quarter()));
            const int j = item - map * ring.quarter();
            const int point =
                map * segment.pitch + with_gaps(ring.direct() ? reverse_bits(j, bits) : j);
            move(shared + point, ADJOINT, [&](Value(&v)[4]) {
                if (ADJOINT)
                    ring.load_pixels(first_map + map, j, v);
                else
                    ring.store_pixels(first_map + map, j, v);
            });
        }
    };

    ADJOINT ? pixel_side() : spectrum_side();
    __syncthreads();
    transform<ADJOINT>(ring, share, bits);
    ADJOINT ? spectrum_side() : pixel_side();
    wait_for_previous();
}

using RingKernel = void (*)(SharedJob);

RingKernel choose_kernel(bool is_double, bool adjoint) {
    if (is_double)
        return adjoint ? transform_rings<double, true> : transform_rings<double, false>;
    return adjoint ? transform_rings<float, true> : transform_rings<float, false>;
}

int64_t value_bytes(bool is_double) {
    return is_double ? sizeof(Complex<double>) : sizeof(Complex<float>);
}

// The maps of a tile start spread evenly over the banks.
int64_t map_pitch(int64_t length, int map_bits, bool is_double) {
    const int64_t bank_values = 128 / value_bytes(is_double);
    return round_up(4 * (length + length / 16), bank_values) + larger(1, bank_values >> map_bits);
}

int64_t tile_bytes(int64_t length, int map_bits, bool is_double) {
    return (map_pitch(length, map_bits, is_double) << map_bits) * value_bytes(is_double);
}

} // namespace

bool ring_shared_fits(int64_t length, bool is_double, int shared_bytes) {
    const int bits = log2_up(length);
    return length == int64_t(1) << bits && bits >= RING_SHORTEST_BITS &&
           bits <= (is_double ? LONGEST_BITS<double> : LONGEST_BITS<float>)&&tile_bytes(
                       length, 0, is_double) <= shared_bytes;
}

cudaError_t ring_shared_prepare(bool is_double, int shared_capacity, bool *overlaps) {
    const auto attribute = cudaFuncAttributeMaxDynamicSharedMemorySize;
    for (const bool adjoint : {false, true})
        RETURN_IF_FAILED(
            cudaFuncSetAttribute(choose_kernel(is_double, adjoint), attribute, shared_capacity));
    return can_overlap(choose_kernel(is_double, false), overlaps);
}

cudaError_t ring_shared(const ring_job *job, const ring_run *runs, int run_count, int shared_bytes,
                        bool overlaps, bool adjoint, cudaStream_t stream) {
    // Small enough that several blocks share a multiprocessor and hide each other's barriers. But
    // long float32 rings take more, since it costs more to move only part of the spectra's sectors.
    const int sector_bits = int(smaller(log2_up(job->maps), 2));
    const auto usual_bytes = [&](const ring_run &run) {
        const bool is_small =
            !job->is_double &&
            (sector_bits == 0 || tile_bytes(run.length, sector_bits, false) <= 36 << 10);
        return smaller(shared_bytes, (is_small ? 36 : 72) << 10);
    };
    const auto size_class = [&](const ring_run &run) {
        return larger(usual_bytes(run), tile_bytes(run.length, 0, job->is_double));
    };
    // Runs of one size class share a launch.
    for (int run = 0; run < run_count;) {
        SharedJob shared_job = {*job, 0, {}};
        const int64_t launch_class = size_class(runs[run]);
        const bool follows = run > 0;
        int64_t blocks = 0;
        int64_t bytes = 0;
        for (; run < run_count && size_class(runs[run]) == launch_class &&
               shared_job.segment_count < MOST_SEGMENTS;
             run++) {
            const int length = runs[run].length;
            int map_bits = int(smaller(log2_up(job->maps), MOST_MAP_BITS));
            while (map_bits > 0 &&
                   tile_bytes(length, map_bits, job->is_double) > usual_bytes(runs[run]))
                map_bits--;
            const int map_tiles = int(divide_up(job->maps, int64_t(1) << map_bits));
            shared_job.segments[shared_job.segment_count++] = {
                int(blocks),     runs[run].first_pair,
                map_tiles,       map_bits,
                log2_up(length), int(map_pitch(length, map_bits, job->is_double))};
            blocks += int64_t(map_tiles) * runs[run].pair_count;
            bytes = larger(bytes, tile_bytes(length, map_bits, job->is_double));
        }
        // One thread for each 16 points, which is what the widest pass can use.
        const int64_t wanted = (int64_t(1) << log2_up(bytes / value_bytes(job->is_double))) / 32;
        const int64_t threads = smaller(larger(wanted, 2 * int64_t(WARP)), MOST_THREADS);
        RETURN_IF_FAILED(launch(choose_kernel(job->is_double, adjoint), blocks, unsigned(threads),
                                stream, shared_job, bytes, overlaps && follows));
    }
    return cudaSuccess;
}
