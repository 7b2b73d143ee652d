// Filters and random draws: a thread for each coefficient of the result.
#include "common/complex.cuh"
#include "common/row_tiling.cuh"
#include "sphere/legendre/modes.cuh"

namespace {

template <typename Given>
struct Job {
    Given given;
    RowTiling tiling;
};

struct Mode {
    int64_t l;
    int64_t m;
    int64_t position; // of its order in the set
};

// Where the set is dense, m may be above l.
DEVICE_INLINE Mode mode_at(const spi_modes &modes, int64_t index) {
    const int64_t step = modes.order_step;
    if (modes.layout == GEODET_LAYOUT_DENSE) {
        const int64_t position = index % modes.orders;
        return {index / modes.orders, modes.first_order + position * step, position};
    }
    const int64_t width = 2 * (modes.lmax + 1 - modes.first_order) + step;
    const auto start = [=](int64_t position) { return position * (width - step * position) / 2; };
    // The root is right to within one.
    auto position = int64_t((double(width) - sqrt(double(width * width - 8 * step * index))) / 2);
    position = step == 1 ? position : position / step;
    position += int(start(position + 1) <= index) - int(start(position) > index);
    const int64_t m = modes.first_order + position * step;
    return {m + index - start(position), m, position};
}

DEVICE_INLINE double root_power(int64_t l, int power) {
    const auto n = double(l * (l + 1));
    const double size = power == 0 ? 1 : power % 2 ? sqrt(n) : n;
    return power >= 0 ? size : l == 0 ? 0 : __ddiv_rn(1, size);
}

template <typename Format>
__global__
__launch_bounds__(ITEM_THREADS) void filter(const __grid_constant__ Job<spi_filter> job) {
    using Parts = Pack<Format, 2>;
    const spi_filter &given = job.given;
    Position element;
    if (!job.tiling.find(&element))
        return;
    const auto [l, m, position] = mode_at(given.to, element.column);
    const int64_t at = 2 * (element.row * given.to.count + element.column);
    double parts[2] = {0, 0};
    if (m <= l && (given.spacing == 1 || element.row % given.spacing == 0) &&
        l <= given.from.lmax && m <= given.from.mmax) {
        double factor = given.scale;
        if (given.factors)
            factor = __dmul_rn(
                factor,
                load_value<Format>(given.factors,
                                   element.row % given.factor_rows * (given.to.lmax + 1) + l));
        factor = __dmul_rn(__dmul_rn(factor, root_power(l, given.root_power)),
                           m > 0 ? given.order_factor : 1);
        const Parts input =
            Parts::load(given.input, 2 * (element.row / given.spacing * given.from.count +
                                          mode_index(given.from, l, position)));
        for (int part = 0; part < 2; part++)
            parts[part] = __dmul_rn(factor, input.value(part));
        if (given.by_order) {
            Complex<double> value =
                Complex<double>{parts[0], m > 0 ? parts[1] : 0} * given.by_order[m];
            for (int power = 0; power < given.order_power; power++)
                value = rotate(value, 4) * double(m * given.slope);
            parts[0] = value.re;
            parts[1] = value.im;
        }
    }
    Parts result;
    for (int part = 0; part < 2; part++) {
        if (m <= l && given.addend)
            parts[part] = __dadd_rn(parts[part], load_value<Format>(given.addend, at + part));
        result.set(part, typename Format::Sum(m == 0 && part == 1 ? 0 : parts[part]));
    }
    result.store(given.output, at);
}

// z of geodet/spectra.h.
DEVICE_INLINE Complex<double> draw(uint64_t seed, int64_t set, Mode mode) {
    auto a = uint32_t(mode.l);
    auto b = uint32_t(mode.m);
    auto c = uint32_t(set);
    auto d = uint32_t(set >> 32);
#pragma unroll
    for (uint32_t round = 0; round < 10; round++) {
        const uint64_t left = uint64_t(a) * 0xD2511F53U;
        const uint64_t right = uint64_t(c) * 0xCD9E8D57U;
        a = uint32_t(right >> 32) ^ b ^ (uint32_t(seed) + round * 0x9E3779B9U);
        c = uint32_t(left >> 32) ^ d ^ (uint32_t(seed >> 32) + round * 0xBB67AE85U);
        b = uint32_t(right);
        d = uint32_t(left);
    }
    const double size = sqrt(-log(double((uint64_t(a) << 21 | b >> 11) + 1) * 0x1p-53));
    Complex<double> phase = {};
    sincospi(double(uint64_t(c) << 21 | d >> 11) * 0x1p-52, &phase.im, &phase.re);
    return mode.m == 0 ? Complex<double>{M_SQRT2 * size * phase.re, 0} : phase * size;
}

template <typename Real>
__global__
__launch_bounds__(ITEM_THREADS) void draw_sets(const __grid_constant__ Job<spi_random> job) {
    const spi_random &given = job.given;
    Position element;
    if (!job.tiling.find(&element))
        return;
    const Mode mode = mode_at(given.modes, element.column);
    const int64_t row = element.row % given.components;
    const double *factors = given.matrices + (mode.l * given.components + row) * given.components;
    Complex<double> sum = {0, 0};
    for (int64_t column = 0; column <= row && mode.m <= mode.l; column++)
        sum = sum + draw(given.seed, element.row - row + column, mode) * factors[column];
    static_cast<Complex<Real> *>(given.output)[element.row * given.modes.count + element.column] = {
        Real(sum.re), Real(sum.im)};
}

} // namespace

geodet_status sphere_filter(const spi_filter *job, const spi_call *call) {
    return on_device(call, "launching the filter", [&](cudaStream_t stream) {
        return launch_rows(job->precision == GEODET_FLOAT64 ? filter<Float64> : filter<Float32>,
                           job->batch, job->to.count, 1, stream, Job<spi_filter>{*job, {}});
    });
}

geodet_status sphere_random(const spi_random *job, const spi_call *call) {
    return on_device(call, "drawing coefficients", [&](cudaStream_t stream) {
        return launch_rows(job->precision == GEODET_FLOAT64 ? draw_sets<double> : draw_sets<float>,
                           job->batch, job->modes.count, 1, stream, Job<spi_random>{*job, {}});
    });
}
