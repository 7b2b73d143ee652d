// The constants of the recurrence. With eps(l)^2 = (l^2 - m^2) / (4 l^2 - 1),
//     x lambda(l) = eps(l + 1) lambda(l + 1) + eps(l) lambda(l - 1).
// Applied twice, that links odd degrees alone. h[k] makes the factor of p[k - 1] equal to -1.
#include "../launch.cuh"
#include "legendre_kernels.h"

namespace {

DEVICE_INLINE double eps_squared(double l, double m) {
    return (l - m) * (l + m) / (4 * l * l - 1);
}

__global__ void build_legendre_tables(legendre_job job) {
    const int column = int(blockIdx.x * blockDim.x + threadIdx.x);
    if (column >= job.modes.orders)
        return;
    const legendre_order order = job.orders[column];
    const int m = order.m;
    double h = 1;
    double carried = 0; // h[k - 1] times the link between degrees l - 2 and l
    for (int k = 0; k < order.rows; k++) {
        const double l = m + 2.0 * k + 1;
        const double here = eps_squared(l, m);
        const double above = eps_squared(l + 1, m);
        const double link = sqrt(above * eps_squared(l + 2, m));
        const double next_h = k == 0 ? 1 : carried / link;
        const double a = h / (link * next_h);
        job.steps[order.row + k] = {a, -a * (here + above)};
        job.scales[order.row + k] = h;
        carried = h * link;
        h = next_h;
    }
}

} // namespace

cudaError_t legendre_build_tables(const legendre_job *job, cudaStream_t stream) {
    return launch(build_legendre_tables, divide_up(job->modes.orders, WARP), WARP, stream, *job);
}
