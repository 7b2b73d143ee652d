// Masking, residuals and updates, for iterated analysis.
#include "common/launch.cuh"
#include "spi_sphere.h"

namespace {

constexpr int THREADS = 256;
constexpr int PER_THREAD = 4; // loads in flight

template <typename Real>
__global__ void combine(spi_combination job) {
    const auto *x = static_cast<const Real *>(job.x);
    const auto *y = static_cast<const Real *>(job.y);
    const int64_t first = int64_t(blockIdx.x) * THREADS * PER_THREAD + threadIdx.x;
    Real results[PER_THREAD] = {};
#pragma unroll
    for (int turn = 0; turn < PER_THREAD; turn++) {
        const int64_t i = first + int64_t(turn) * THREADS;
        if (i >= job.count)
            continue;
        const Real kept = !job.keep || job.keep[i % job.keep_count] ? x[i] : 0;
        results[turn] = y ? kept + Real(job.y_factor) * y[i] : kept;
    }
#pragma unroll
    for (int turn = 0; turn < PER_THREAD; turn++) {
        const int64_t i = first + int64_t(turn) * THREADS;
        if (i < job.count)
            static_cast<Real *>(job.output)[i] = results[turn];
    }
}

} // namespace

geodet_status sphere_combine(const spi_combination *job, const spi_call *call) {
    return on_device(call, "launching an update", [&](cudaStream_t stream) {
        return launch(job->precision == GEODET_FLOAT64 ? combine<double> : combine<float>,
                      divide_up(job->count, int64_t(THREADS) * PER_THREAD), THREADS, stream, *job);
    });
}
