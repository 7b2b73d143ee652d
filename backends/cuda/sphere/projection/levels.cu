// Between the coarse level's coefficients and their places among the full level's. A warp has one
// run of them that is contiguous: an order, or in the dense layout a degree.
#include "common/complex.cuh"
#include "kernels.h"
#include "sphere/legendre/modes.cuh"

namespace {

constexpr int WARPS = ITEM_THREADS / WARP;

__host__ __device__ int run_count(const spi_modes &modes) {
    return modes.layout == GEODET_LAYOUT_DENSE ? int(modes.lmax) + 1 : modes.orders;
}

template <typename Real>
__global__ void change_level(const __grid_constant__ level_job job) {
    const spi_modes &modes = job.coarse_modes;
    BlockIndex task(blockIdx.x * WARPS + threadIdx.x / WARP);
    const int run = task.take(run_count(modes));
    if (task.rest() >= job.maps)
        return;
    const bool dense = modes.layout == GEODET_LAYOUT_DENSE;
    const int l = dense ? run : modes.first_order + run * modes.order_step;
    const int position = dense ? 0 : run;
    auto *coarse = static_cast<Complex<Real> *>(job.coarse) + task.rest() * modes.count +
                   mode_index(modes, l, position);
    auto *full = static_cast<Complex<Real> *>(job.full) + task.rest() * job.full_modes.count +
                 mode_index(job.full_modes, l, position);
    const int count = dense ? modes.orders : int(modes.lmax) + 1 - l;
#pragma unroll 4
    for (int i = int(threadIdx.x) % WARP; i < count; i += WARP) {
        if (job.adds)
            full[i] = full[i] + coarse[i];
        else
            coarse[i] = full[i];
    }
}

} // namespace

cudaError_t projection_change_level(const level_job *job, cudaStream_t stream) {
    return launch(job->is_double ? change_level<double> : change_level<float>,
                  divide_up(int64_t(run_count(job->coarse_modes)) * job->maps, WARPS), ITEM_THREADS,
                  stream, *job);
}
