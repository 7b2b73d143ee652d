// A turn about y is a quarter turn, a turn about z, and the quarter turn back. So a rotation is
// three phases, with Wigner's matrix at a right angle between each two. A thread runs down two of
// its columns from m = l. They start from any size, and a column's norm, which is 1, gives the
// scale at the end.
#include "common/complex.cuh"
#include "sphere/legendre/modes.cuh"

namespace {

using Number = Complex<double>;

constexpr int THREADS = 128;
constexpr int COLUMNS = 2 * THREADS;
constexpr int STEPS = 8; // between two looks at the numbers' size

struct Job {
    spi_rotation given;
    Number *phases;  // [stage][m]
    Number *between; // the quarter turns: [set][l][m up to l]
};

Job carve_job(const spi_rotation &given, int64_t lmax, int64_t batch, carver *memory) {
    auto *phases = static_cast<Number *>(carve(memory, 3 * (lmax + 1) * int64_t(sizeof(Number))));
    const int64_t count = batch * ((lmax + 1) * (lmax + 2) / 2);
    return {given, phases, static_cast<Number *>(carve(memory, count * int64_t(sizeof(Number))))};
}

__global__ __launch_bounds__(ITEM_THREADS) void list_phases(const __grid_constant__ Job job) {
    const spi_rotation &given = job.given;
    const int stage = int(item_number() / (given.modes.lmax + 1));
    const int m = int(item_number() % (given.modes.lmax + 1));
    if (stage >= 3)
        return;
    const int which = given.gradient ? 2 - stage : stage;
    double angle = given.angles[which];
    if (given.more_angles)
        angle += given.angle_dtype == GEODET_FLOAT64
                     ? static_cast<const double *>(given.more_angles)[which]
                     : static_cast<const float *>(given.more_angles)[which];
    const auto rate = double(given.gradient ? m : -m);
    const double rounded = __dmul_rn(rate, angle);
    const double rest = fma(rate, angle, -rounded);
    Number phase = Number{cos(rounded), sin(rounded)} * Number{cos(rest), sin(rest)};
    for (int done = 0; done < given.derivatives[which]; done++)
        phase = rotate(phase, 4) * rate;
    if (given.gradient && m > 0 && stage != 1)
        phase = phase * (stage ? 2.0 : 0.5);
    // Of i^m, for the quarter turns, and for the convention's sign.
    const int powers = stage == 1 ? 2 : given.plain_phase ? 3 : 1;
    job.phases[item_number()] = rotate(phase, powers * m % 4 * 4);
}

// d(m - 1, k) = k gain d(m, k) - loss d(m + 1, k).
struct alignas(16) Step {
    double gain, loss;
    double parts[2]; // of the coefficient
};

struct Column {
    double k, value, before, norm;
    double sums[2];

    DEVICE_INLINE void advance(const Step &step, int part) {
        sums[part] += value * step.parts[part];
        norm += value * value;
        const double next = k * step.gain * value - step.loss * before;
        before = value;
        value = next;
    }

    DEVICE_INLINE void shrink_if_large() {
        if (norm <= 0x1p200)
            return;
        value *= 0x1p-100;
        before *= 0x1p-100;
        norm *= 0x1p-200;
        sums[0] *= 0x1p-100;
        sums[1] *= 0x1p-100;
    }
};

DEVICE_INLINE Number *between_at(const Job &job, int64_t set, int64_t l) {
    const int64_t degrees = job.given.modes.lmax + 1;
    return job.between + set * (degrees * (degrees + 1) / 2) + l * (l + 1) / 2;
}

// The order 0 has no partner at -m, so it counts half in the sums and the norms: its value and its
// coefficient each take the root of that.
template <typename Real, bool FIRST>
DEVICE_INLINE Step step_at(const Job &job, int64_t set, int l, int m) {
    if (m < 0)
        return {};
    const spi_modes &modes = job.given.modes;
    Number x = {};
    if constexpr (FIRST) {
        const Real *parts = static_cast<const Real *>(job.given.input) +
                            2 * (set * modes.count + mode_index(modes, l, m));
        x = Number{parts[0], m ? parts[1] : 0} * job.phases[m];
    } else {
        x = between_at(job, set, l)[m];
    }
    if (m == 0)
        return {0, 0, {M_SQRT1_2 * x.re, 0}};
    const double scale = (m == 1 ? M_SQRT1_2 : 1) / sqrt(double(l + m) * (l - m + 1));
    return {2 * scale, sqrt(double(l + m + 1) * (l - m)) * scale, {x.re, x.im}};
}

template <typename Real, bool FIRST>
DEVICE_INLINE void finish(const Job &job, int64_t set, int l, int k, const Column &own) {
    const spi_modes &modes = job.given.modes;
    Number result = {0, 0};
    if (k <= l)
        result = Number{own.sums[0], own.sums[1]} * sqrt(2 / own.norm) *
                 job.phases[(FIRST ? 1 : 2) * (modes.lmax + 1) + k];
    if (FIRST && k <= l)
        between_at(job, set, l)[k] = result;
    if (!FIRST && k <= (modes.layout == GEODET_LAYOUT_DENSE ? modes.lmax : l)) {
        Real *parts = static_cast<Real *>(job.given.output) +
                      2 * (set * modes.count + mode_index(modes, l, k));
        parts[0] = Real(result.re);
        parts[1] = k ? Real(result.im) : 0;
    }
}

template <typename Real, bool FIRST>
__global__ __launch_bounds__(THREADS) void quarter_turn(const __grid_constant__ Job job) {
    __shared__ Step steps[THREADS];
    const int lmax = int(job.given.modes.lmax);
    BlockIndex block;
    const int first = block.take(lmax / COLUMNS + 1) * COLUMNS;
    const int l = lmax - block.take(lmax + 1);
    const int64_t set = block.rest();
    const int k = first + 2 * int(threadIdx.x);
    const double sign = l % 2 ? -1 : 1;
    Column even = {double(k), sign, 0, 0, {0, 0}};
    Column odd = {double(k + 1), -sign, 0, 0, {0, 0}};
    for (int done = 0; first <= l && done <= l; done += THREADS) {
        __syncthreads();
        steps[threadIdx.x] = step_at<Real, FIRST>(job, set, l, l - done - int(threadIdx.x));
        __syncthreads();
        const int count = k <= l ? min(THREADS, l + 1 - done) : 0;
        for (int s = 0; s < count; s += STEPS) {
#pragma unroll
            for (int i = 0; i < STEPS; i++) {
                const Step step = steps[s + i];
                even.advance(step, i % 2);
                odd.advance(step, 1 - i % 2);
            }
            even.shrink_if_large();
            odd.shrink_if_large();
        }
    }
    finish<Real, FIRST>(job, set, l, k, even);
    finish<Real, FIRST>(job, set, l, k + 1, odd);
}

} // namespace

int64_t sphere_rotate_workspace_bytes(int64_t lmax, int64_t batch) {
    carver sizes = {};
    (void)carve_job({}, lmax, batch, &sizes);
    return batch ? sizes.bytes : 0;
}

geodet_status sphere_rotate(const spi_rotation *given, const spi_call *call) {
    const int64_t lmax = given->modes.lmax;
    carver memory = {static_cast<char *>(call->workspace), 0};
    const Job job = carve_job(*given, lmax, given->batch, &memory);
    const int64_t blocks = (lmax / COLUMNS + 1) * (lmax + 1) * given->batch;
    const bool is_double = given->precision == GEODET_FLOAT64;
    return on_device(call, "launching the rotation", [&](cudaStream_t stream) {
        RETURN_IF_FAILED(launch_items(list_phases, 3 * (lmax + 1), stream, job));
        RETURN_IF_FAILED(launch(is_double ? quarter_turn<double, true> : quarter_turn<float, true>,
                                blocks, THREADS, stream, job));
        return launch(is_double ? quarter_turn<double, false> : quarter_turn<float, false>, blocks,
                      THREADS, stream, job);
    });
}
