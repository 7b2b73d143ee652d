// The constants of the recurrence. With eps(l)^2 = (l^2 - m^2) / (4 l^2 - 1),
//     x lambda(l) = eps(l + 1) lambda(l + 1) + eps(l) lambda(l - 1).
// Applied twice, that links odd degrees alone. h[k] makes the factor of p[k - 1] equal to -1.
//
// With a spin s, eps(l)^2 has the further factor 1 - s^2 / l^2, x + m s / (l (l + 1)) takes the
// place of x, and the rule is applied once.
#include "common/launch.cuh"
#include "kernels.h"

namespace {

DEVICE_INLINE double eps_squared(double l, double m) {
    return (l - m) * (l + m) / (4 * l * l - 1);
}

struct Link {
    double to_next; // between rows k and k + 1
    double offset;  // b / a
};

DEVICE_INLINE Link scalar_link(int k, double m) {
    const double l = m + 2.0 * k + 1;
    const double above = eps_squared(l + 1, m);
    return {sqrt(above * eps_squared(l + 2, m)), -(eps_squared(l, m) + above)};
}

DEVICE_INLINE Link spin_link(int k, double m, double s) {
    const double next = fmax(m, s) + k + 1;
    return {sqrt(eps_squared(next, m) * ((next - s) * (next + s))) / next,
            m * s / (next * (next - 1))};
}

__global__ void build_legendre_tables(legendre_job job) {
    const int position = int(blockIdx.x * blockDim.x + threadIdx.x);
    if (position >= job.modes.orders)
        return;
    const legendre_order order = job.orders[int64_t(position) * job.components];
    double h = 1;
    double previous_h = 0;
    double carried = 0; // h[k - 1] times its link
    for (int k = 0; k < order.rows; k++) {
        const Link link = job.spin ? spin_link(k, order.m, job.spin) : scalar_link(k, order.m);
        const double next_h = k == 0 ? 1 : carried / link.to_next;
        const double a = h / (link.to_next * next_h);
        job.steps[order.step_row + k] = {a, a * link.offset};
        job.scales[order.step_row + k] = h;
        const double l = order.m + 2.0 * k;
        if (job.shares)
            job.shares[order.step_row + k] = {
                LEGENDRE_HALF_GAIN * h * sqrt(eps_squared(l + 1, order.m)),
                LEGENDRE_HALF_GAIN * previous_h * sqrt(eps_squared(l, order.m))};
        previous_h = h;
        carried = h * link.to_next;
        h = next_h;
    }
}

} // namespace

cudaError_t legendre_build_tables(const legendre_job *job, cudaStream_t stream) {
    return launch(build_legendre_tables, divide_up(job->modes.orders, WARP), WARP, stream, *job);
}
