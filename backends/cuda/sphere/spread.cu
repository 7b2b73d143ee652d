#include "common/complex.cuh"
#include "spread_kernels.h"

namespace {

constexpr int THREADS = 256;
constexpr int BLOCKS_PER_PAIR = 8;

template <typename Real>
__global__ void regroup(spread_job job) {
    BlockIndex block;
    const int first = block.take(BLOCKS_PER_PAIR) * THREADS + int(threadIdx.x);
    const ring_pair &pair = job.ring.pairs[block.rest()];
    const int64_t *centres = job.centres + int64_t(pair.position) * job.ranks;
    const int maps = job.ring.maps;
    auto *spectrum =
        static_cast<Complex<Real> *>(job.ring.spectra) + (pair.centre - pair.m_limit) * maps;
    for (int index = first; index < (2 * pair.m_limit + 1) * maps;
         index += BLOCKS_PER_PAIR * THREADS) {
        const int m = index / maps - pair.m_limit;
        const int rank = abs(m) % job.ranks;
        const int order = abs(m) / job.ranks;
        const int64_t slot = centres[rank] + (m >= 0 ? order : -order - int(rank > 0));
        Complex<Real> &exchanged =
            static_cast<Complex<Real> *>(job.exchanged)[slot * maps + index % maps];
        if (job.adjoint)
            exchanged = spectrum[index];
        else
            spectrum[index] = exchanged;
    }
}

} // namespace

cudaError_t spread_regroup(const spread_job *job, cudaStream_t stream) {
    return launch(job->ring.is_double ? regroup<double> : regroup<float>,
                  int64_t(job->ring.pair_count) * BLOCKS_PER_PAIR, THREADS, stream, *job);
}
