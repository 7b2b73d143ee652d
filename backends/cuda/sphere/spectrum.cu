// Power and cross spectra. A block has SIDE degrees, and SIDE threads share the sum of each.
#include "common/complex.cuh"
#include "sphere/legendre/modes.cuh"

namespace {

constexpr int SIDE = 16;

template <typename Real>
__global__ void spectrum(spi_spectrum job) {
    __shared__ double sums[SIDE][SIDE + 1];
    const spi_modes &modes = job.modes;
    // The lanes run along whichever of l and m is contiguous.
    const bool dense = modes.layout == GEODET_LAYOUT_DENSE;
    const unsigned slot = dense ? threadIdx.y : threadIdx.x;
    const unsigned share = dense ? threadIdx.x : threadIdx.y;
    BlockIndex block;
    const int64_t l = int64_t(block.take(int(modes.lmax / SIDE + 1))) * SIDE + slot;
    const int64_t item = block.rest();
    // A digit for each of TB, EB, TE, BB, EE and TT.
    const auto set = [&](int digits) {
        return job.polarised ? item / 6 * 3 + (digits >> 4 * (item % 6) & 15) : item;
    };
    const auto *a = static_cast<const Complex<Real> *>(job.a) + set(0x010210) * modes.count;
    const auto *b = static_cast<const Complex<Real> *>(job.b) + set(0x221210) * modes.count;

    double sum = 0;
    for (int64_t m = share; l <= modes.lmax && m <= l && m <= modes.mmax; m += SIDE) {
        const int64_t i = mode_index(modes, l, m);
        const double real_parts = double(a[i].re) * b[i].re;
        sum += m == 0 ? real_parts : 2 * (real_parts + double(a[i].im) * b[i].im);
    }
    sums[slot][share] = sum;
    __syncthreads();
    if (share > 0 || l > modes.lmax)
        return;
    for (int other = 1; other < SIDE; other++)
        sum += sums[slot][other];
    const int64_t at = item * (modes.lmax + 1) + l;
    if (job.output_precision == GEODET_FLOAT64)
        static_cast<double *>(job.output)[at] = sum / double(2 * l + 1);
    else
        static_cast<float *>(job.output)[at] = float(sum / double(2 * l + 1));
}

} // namespace

geodet_status sphere_spectrum(const spi_spectrum *job, const spi_call *call) {
    return on_device(call, "launching the spectrum", [&](cudaStream_t stream) {
        return launch(job->precision == GEODET_FLOAT64 ? spectrum<double> : spectrum<float>,
                      (job->modes.lmax / SIDE + 1) * job->batch, dim3(SIDE, SIDE), stream, *job);
    });
}
