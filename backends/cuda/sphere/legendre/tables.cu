// The constants of the recurrence. With eps(l)^2 = (l^2 - m^2) / (4 l^2 - 1),
//     x lambda(l) = eps(l + 1) lambda(l + 1) + eps(l) lambda(l - 1).
// Applied twice, that links odd degrees alone. h[k] makes the factor of p[k - 1] equal to -1.
#include "common/launch.cuh"
#include "kernels.h"

namespace {

DEVICE_INLINE double eps_squared(double l, double m) {
    return (l - m) * (l + m) / (4 * l * l - 1);
}

// Between rows k and k + 1.
DEVICE_INLINE double link(int k, double m) {
    const double l = m + 2.0 * k + 2;
    return sqrt(eps_squared(l, m) * eps_squared(l + 1, m));
}

// A warp has one order, and a lane one row at a time.
__global__ __launch_bounds__(WARP) void build_legendre_tables(legendre_job job) {
    __shared__ double ratios[WARP]; // h[k + 1] / h[k - 1]
    __shared__ double scales[WARP + 2];
    const legendre_order order = job.orders[blockIdx.x];
    const double m = order.sine_power;
    const int lane = int(threadIdx.x);
    double chain = 1; // h of every other row, in lanes 0 and 1
    for (int k = lane; k - lane < order.rows; k += WARP) {
        const double to_next = link(k, m);
        ratios[lane] = k == 0 ? 1 : link(k - 1, m) / to_next;
        __syncwarp();
        // In turn, since a scan would round neighbours apart, and the recurrence needs their ratio.
        if (lane < 2) {
            scales[lane] = chain;
            for (int i = lane; i < WARP; i += 2)
                scales[i + 2] = chain *= ratios[i];
        }
        __syncwarp();
        const double previous_h = scales[lane];
        const double h = scales[lane + 1];
        const double a = h / (to_next * scales[lane + 2]);
        if (k >= order.rows)
            continue;
        const double l = m + 2.0 * k;
        const double own = eps_squared(l + 1, m);
        job.steps[order.row + k] = {a, -a * (own + eps_squared(l + 2, m))};
        job.scales[order.row + k] = h;
        if (job.shares)
            job.shares[order.row + k] = {LEGENDRE_HALF_GAIN * h * sqrt(own),
                                         k ? previous_h * sqrt(eps_squared(l, m) / own) / h : 0};
    }
}

} // namespace

cudaError_t legendre_build_tables(const legendre_job *job, cudaStream_t stream) {
    return launch(build_legendre_tables, job->modes.orders, WARP, stream, *job);
}
