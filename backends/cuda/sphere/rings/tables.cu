// The tables that kernels.h describes, and the roots of unity of SharedFft.
#include "fft/shared_fft.cuh"
#include "kernels.h"

namespace {

constexpr int THREADS = 256;

struct RootsJob {
    void *roots;
    int count;
};

template <typename Real>
__global__ void build_roots(RootsJob job) {
    const int index = int(blockIdx.x * THREADS + threadIdx.x);
    if (index >= job.count)
        return;
    const int half = 1 << (31 - __clz(max(index, 1)));
    static_cast<Complex<Real> *>(job.roots)[index] = half_turns<Real>(index - half, half);
}

// A plain radix-2 transform in global memory, which suits every length and runs once.
template <typename Real>
DEVICE_INLINE void build_filter(Complex<Real> *filter, int64_t quarter, int length) {
    const int bits = 31 - __clz(length);
    for (int j = int(threadIdx.x); j < length; j += THREADS) {
        const int64_t lag = min(j, length - j);
        filter[reverse_bits(j, bits)] =
            lag < quarter
                ? conjugate(half_turns<Real>(lag * lag, quarter)) * (Real(1) / Real(length))
                : Complex<Real>{0, 0};
    }
    for (int half = 1; half < length; half *= 2) {
        __syncthreads();
        for (int item = int(threadIdx.x); item < length / 2; item += THREADS) {
            const int position = item & (half - 1);
            const int low = 2 * item - position;
            double sine = 0;
            double cosine = 0;
            sincospi(double(position) / half, &sine, &cosine);
            const Complex<Real> a = filter[low];
            const Complex<Real> b = filter[low + half] * Complex<Real>{Real(cosine), Real(sine)};
            filter[low] = a + b;
            filter[low + half] = a - b;
        }
    }
}

template <typename Real>
__global__ void build_ring_tables(ring_job job) {
    const ring_pair pair = job.pairs[blockIdx.x];
    if (!pair.builds_table)
        return;
    Complex<Real> *table = static_cast<Complex<Real> *>(job.tables) + pair.table;
    const int64_t n = pair.length;
    for (int64_t j = threadIdx.x; pair.quarter == 0 && j < n; j += THREADS) {
        table[j] = half_turns<Real>(2 * j, n);
        if (pair.shifted)
            table[n + j] = half_turns<Real>(2 * j > n ? j - n : j, n);
    }
    if (pair.quarter == 0)
        return;
    const int64_t r = pair.quarter;
    const bool direct = pair.length == r;
    for (int64_t j = threadIdx.x; j < r; j += THREADS) {
        const int64_t chirp = direct ? 0 : 4 * j * j;
        for (int i = 0; i < 4; i++)
            table[i * r + j] = half_turns<Real>(chirp + j * (2 * i + pair.shifted), 4 * r);
        if (!direct)
            table[4 * r + j] = half_turns<Real>(j * j, r);
    }
    if (!direct)
        build_filter(table + 5 * r, r, pair.length);
}

} // namespace

cudaError_t ring_build_roots(const ring_job *job, int32_t longest, cudaStream_t stream) {
    return launch(job->is_double ? build_roots<double> : build_roots<float>,
                  divide_up(longest, THREADS), THREADS, stream, RootsJob{job->roots, longest});
}

cudaError_t ring_build_tables(const ring_job *job, cudaStream_t stream) {
    return launch(job->is_double ? build_ring_tables<double> : build_ring_tables<float>,
                  job->pair_count, THREADS, stream, *job);
}
