// The factor on the order that is half of a ring's length, for plans that drop the higher ones.
#include "common/complex.cuh"
#include "kernels.h"

namespace {

template <typename Real>
__global__ void scale_nyquist(ring_job job) {
    const int64_t index = item_number() / job.maps;
    if (index >= job.pair_count)
        return;
    const ring_pair &pair = job.pairs[index];
    auto *spectra = static_cast<Complex<Real> *>(job.spectra) + item_number() % job.maps;
    for (int m = (pair.pixels + 1) / 2; m <= pair.m_limit; m++) {
        for (int side = -1; side <= 1; side += 2) {
            Complex<Real> &entry = spectra[(pair.centre + int64_t(side) * m) * job.maps];
            entry = 2 * m == pair.pixels ? entry * Real(job.nyquist_factor) : Complex<Real>{0, 0};
        }
    }
}

} // namespace

cudaError_t ring_scale_nyquist(const ring_job *job, cudaStream_t stream) {
    return launch_items(job->is_double ? scale_nyquist<double> : scale_nyquist<float>,
                        int64_t(job->pair_count) * job->maps, stream, *job);
}
