// The rings on the poles, where the recurrence has a double root and loses digits that float64
// needs. Only one order is not 0 there, and its functions grow as sqrt(2 l + 1). A block has one
// map.
#include "modes.cuh"
#include "recurrence.cuh"

namespace {

constexpr int THREADS = 128;

class Pole {
  public:
    DEVICE_INLINE explicit Pole(const legendre_job &job)
        : job_(job), order_(job.orders[job.pole_order]) {}

    DEVICE_INLINE PairSpectrum<double> spectrum() const { return {job_, 0, order_}; }

    // visit(p[k], the row's real parts, its imaginary parts), for this thread's rows.
    template <typename Visit>
    DEVICE_INLINE void for_each_row(Visit visit) const {
        for (int k = int(threadIdx.x); k < order_.rows; k += THREADS) {
            const int row = job_.method == LEGENDRE_CUBIC ? cubic_function(k) : k;
            const double growth = (4.0 * row + 3) / 3;
            double2 *cell = reinterpret_cast<double2 *>(job_.mixed) +
                            2 * ((order_.row + k) * job_.maps + blockIdx.x);
            visit(order_.seed * sqrt(growth) / job_.scales[order_.row + row], cell[0], cell[1]);
        }
    }

  private:
    const legendre_job &job_;
    legendre_order order_;
};

__global__
__launch_bounds__(THREADS) void pole_synthesis(const __grid_constant__ legendre_job job) {
    __shared__ Complex<double> sums[THREADS][2];
    const Pole pole(job);
    Complex<double> even = {0, 0};
    Complex<double> odd = {0, 0};
    pole.for_each_row([&](double p, double2 re, double2 im) {
        even = even + Complex<double>{re.x, im.x} * p;
        odd = odd + Complex<double>{re.y, im.y} * p;
    });
    for (unsigned half = THREADS / 2; half > 0; half /= 2) {
        if (threadIdx.x >= half && threadIdx.x < 2 * half) {
            sums[threadIdx.x][0] = even;
            sums[threadIdx.x][1] = odd;
        }
        __syncthreads();
        if (threadIdx.x < half) {
            even = even + sums[threadIdx.x + half][0];
            odd = odd + sums[threadIdx.x + half][1];
        }
    }
    if (threadIdx.x == 0)
        pole.spectrum().store(int(blockIdx.x), even, odd);
}

__global__ __launch_bounds__(THREADS) void pole_adjoint(const __grid_constant__ legendre_job job) {
    const Pole pole(job);
    const double2 real = pole.spectrum().load(int(blockIdx.x), false);
    const double2 imaginary = pole.spectrum().load(int(blockIdx.x), true);
    const bool fresh = job.pair_count == 1; // no other pair has written the rows
    pole.for_each_row([&](double p, double2 &re, double2 &im) {
        const auto add = [&](double2 &row, double2 parts) {
            const double2 before = fresh ? double2{0, 0} : row;
            row = {before.x + p * parts.x, before.y + p * parts.y};
        };
        add(re, real);
        add(im, imaginary);
    });
}

} // namespace

cudaError_t legendre_pole(const legendre_job *job, bool adjoint, cudaStream_t stream) {
    return launch(adjoint ? pole_adjoint : pole_synthesis, job->maps, THREADS, stream, *job);
}
