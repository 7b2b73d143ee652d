// What the scalar and the tensor-core Legendre kernels share: the recurrence, and a pair's
// spectrum.
#pragma once

#include "common/complex.cuh"
#include "kernels.h"

// A warp's window on an array of one double2 for each row. It reads a window ahead, so that the
// recurrence never waits for global memory.
class RowFeed {
  public:
    DEVICE_INLINE RowFeed(const double2 *source, int64_t stride, int rows, double2 *window)
        : source_(source), stride_(stride), rows_(rows), window_(window) {}

    DEVICE_INLINE void start(int k) { fetch(k / WARP * WARP); }

    // Shows the window that holds row k, with each row as `convert` leaves it.
    template <typename Convert>
    DEVICE_INLINE void turn(int k, Convert convert) {
        __syncwarp();
        convert(ahead_, window_ + threadIdx.x % WARP);
        __syncwarp();
        fetch(k / WARP * WARP + WARP);
    }

    DEVICE_INLINE void turn(int k) {
        turn(k, [](double2 row, double2 *shown) { *shown = row; });
    }

    DEVICE_INLINE const double2 *at(int k) const { return window_ + unsigned(k) % WARP; }

  private:
    DEVICE_INLINE void fetch(int k) {
        const int row = k + int(threadIdx.x % WARP);
        ahead_ = row < rows_ ? source_[row * stride_] : double2{0, 0};
    }

    const double2 *source_;
    int64_t stride_;
    int rows_;
    double2 *window_;
    double2 ahead_ = {0, 0};
};

// Near the pole, x^2 rounds away theta. There a x^2 + b is taken as (a + b) + a (x^2 - 1).
DEVICE_INLINE bool is_polar(const legendre_job &job, const legendre_order &order, int first,
                            int count) {
    const int middle = (max(first, order.first_pair) + first + count - 1) / 2;
    return job.pairs[min(max(middle, 0), job.pair_count - 1)].sine_squared < 0.5;
}

// Of a warp: each row's a and b, and for Reinsch's form its rise and fall in x^2 and in x^2 - 1.
using StepWindows = double2[3][WARP];

template <int PLAIN>
struct Form {};

// p[k] for COUNT pairs of each lane; the i-th is `first + i * WARP + lane`.
//
// sin(theta)^m underflows, so a tiny p is held times 2^(LIFT depth). While depth > 0 the held value
// stays far below anything that matters, so sums can take it as it is, with no test.
//
// The recurrence has a double root on the equator and on the pole. Near them its error grows like
// rows^1.5, which a float64 source on those rings would show. There it takes Reinsch's form,
//     d[k + 1] = a v p[k] + fall d[k],    p[k + 1] = rise p[k] + d[k + 1],
// where v is x^2 or x^2 - 1, and rise is the ratio of the p at v = 0.
template <typename Real, int COUNT>
class Recurrence {
  public:
    double p[COUNT];

    DEVICE_INLINE Recurrence(const legendre_job &job, const legendre_order &order, int first,
                             StepWindows &windows)
        : steps_(reinterpret_cast<const double2 *>(job.steps + order.row), 1, order.rows,
                 windows[0]),
          sine_power_(order.sine_power), polar_(is_polar(job, order, first, COUNT * WARP)) {
        steps_.start(0);
        if (sizeof(Real) == 8)
            plain_ = int(__shfl_sync(ALL_LANES, count_plain(job, order, first), 0)); // as uniform
#pragma unroll
        for (int i = 0; i < COUNT; i++) {
            const int index = first + i * WARP + int(threadIdx.x % WARP);
            const legendre_pair &pair = job.pairs[max(index, 0)];
            const bool live = index >= order.first_pair;
            const double log2_sine = live ? pair.log2_sine : 0;
            const double power = order.sine_power;
            const bool polar = plain_ == 0 ? pair.sine_squared < 0.5 : polar_;
            variable_[i] = polar ? -pair.sine_squared : pair.cosine_squared;
            depth_[i] = max(0, int((-power * log2_sine - HELD_BELOW) * (1.0 / LIFT)));
            p[i] = live ? order.seed * exp2(fma(power, log2_sine, depth_[i] * double(LIFT))) : 0;
            previous_[i] = 0;
        }
        lifted_ = any_lifted();
    }

    // For float32 alone, which never takes Reinsch's form.
    DEVICE_INLINE double previous(int i) const {
        return previous_[i];
    }

    // Calls run(form), where the form says how many of a lane's pairs take the plain recurrence.
    // The more of a loop that is inside, the less the usual form pays for the others.
    template <typename Run>
    DEVICE_INLINE void in_its_form(Run run) const {
        if constexpr (sizeof(Real) == 4)
            run(Form<COUNT>());
        else if (plain_ == COUNT)
            run(Form<COUNT>());
        else if (COUNT == 1 || plain_ == 0)
            run(Form<0>());
        else
            run(Form<COUNT - 1>());
    }

    // Then the form is Form<COUNT>, and end_chunk does nothing.
    DEVICE_INLINE bool is_usual() const {
        return !lifted_ && (sizeof(Real) == 4 || plain_ == COUNT);
    }

    // Calls visit(step) at each of the LEGENDRE_CHUNK rows from k.
    template <int PLAIN, typename Visit>
    DEVICE_INLINE void run_chunk(Form<PLAIN>, int k, Visit visit) {
        if (k % WARP == 0)
            steps_.turn(k, [=](double2 step, double2 *shown) {
                shown[0] = {step.x, polar_ ? step.y + step.x : step.y};
                if (PLAIN < COUNT)
                    find_ratios(k + int(threadIdx.x % WARP), step.x, shown + WARP);
            });
        run_steps<PLAIN>(steps_.at(k), visit);
    }

    // A whole chunk, to `rows[step * pitch + i * WARP]` in shared memory. The stores come last:
    // among the steps, each would hold back the next read of the constants.
    DEVICE_INLINE void write_chunk(int k, double *rows, int pitch) {
        double values[LEGENDRE_CHUNK][COUNT];
        in_its_form([&](auto form) {
            run_chunk(form, k, [&](int step) {
#pragma unroll
                for (int i = 0; i < COUNT; i++)
                    values[step][i] = p[i];
            });
        });
#pragma unroll
        for (int step = 0; step < LEGENDRE_CHUNK; step++) {
#pragma unroll
            for (int i = 0; i < COUNT; i++)
                rows[step * pitch + i * WARP] = values[step][i];
        }
        end_chunk();
    }

    DEVICE_INLINE void end_chunk() {
        if (!lifted_)
            return;
#pragma unroll
        for (int i = 0; i < COUNT; i++) {
            if (depth_[i] > 0 && exceeds(p[i], -HELD_BELOW)) {
                p[i] *= 0x1p-600;
                previous_[i] *= 0x1p-600;
                depth_[i]--;
            }
        }
        lifted_ = any_lifted();
    }

    // Whether p matters for this lane, once it has grown by 2^growth. From so small a size, it
    // grows by less than 2^40 in a chunk.
    DEVICE_INLINE bool matters(int growth = 40) const {
        bool found = false;
#pragma unroll
        for (int i = 0; i < COUNT; i++)
            found |= depth_[i] == 0 && exceeds(p[i], (sizeof(Real) == 4 ? -30 : -60) - growth);
        return found;
    }

    DEVICE_INLINE void skip_chunk(int k) {
        in_its_form([&](auto form) { run_chunk(form, k, [](int) {}); });
        end_chunk();
    }

    // Runs through the chunks that matter to no lane of the warp, and gives the row that follows.
    DEVICE_INLINE int skip_negligible(int rows) {
        int k = 0;
        for (; k < rows && !__any_sync(ALL_LANES, matters()); k += LEGENDRE_CHUNK)
            skip_chunk(k);
        return k;
    }

  private:
    static constexpr int LIFT = 600;
    static constexpr int HELD_BELOW = 200;

    // With few rows or far from a root, the error stays well within the contract. On a small grid
    // one warp has both ends, and only Reinsch's form lets each pair have its own variable.
    DEVICE_INLINE int count_plain(const legendre_job &job, const legendre_order &order,
                                  int first) const {
        const double outermost =
            job.pairs[min(max(first, order.first_pair), job.pair_count - 1)].sine_squared;
        const bool is_long = order.rows >= 96;
        if (first + COUNT * WARP != job.pair_count)
            return is_long && outermost * order.rows < 0.02 ? 0 : COUNT;
        return polar_ || outermost < 0.01 ? 0 : is_long ? COUNT - 1 : COUNT;
    }

    DEVICE_INLINE void find_ratios(int k, double a, double2 *shown) const {
        const double m = sine_power_;
        const double l = sine_power_ + 2 * k + 1;
        const double common = a / ((4 * l * l - 1) * (2 * l + 3));
        const double rise = (2 * l - 1) * (l + 2 + m);
        const double fall = (2 * l + 3) * (l - 1 - m);
        shown[0] = {common * (rise * (m - l - 2)), common * (fall * (1 - l - m))};
        shown[WARP] = {common * (rise * (l + 1 + m)), common * (fall * (l - m))};
    }

    template <int PLAIN, typename Visit>
    DEVICE_INLINE void run_steps(const double2 *constants, Visit visit) {
#pragma unroll
        for (int step = 0; step < LEGENDRE_CHUNK; step++) {
            visit(step);
            const double2 own = constants[step];
#pragma unroll
            for (int i = 0; i < COUNT; i++) {
                if (i < PLAIN) {
                    const double next = fma(fma(own.x, variable_[i], own.y), p[i], -previous_[i]);
                    previous_[i] = p[i];
                    p[i] = next;
                } else {
                    const double2 ratio =
                        constants[(PLAIN == 0 && __double2hiint(variable_[i]) < 0 ? 2 : 1) * WARP +
                                  step];
                    previous_[i] = fma(own.x * variable_[i], p[i], ratio.y * previous_[i]);
                    p[i] = fma(ratio.x, p[i], previous_[i]);
                }
            }
        }
    }

    // |value| >= 2^exponent, without the float64 unit.
    DEVICE_INLINE static bool exceeds(double value, int exponent) {
        return (__double2hiint(value) & INT_MAX) >= (1023 + exponent) << 20;
    }

    DEVICE_INLINE bool any_lifted() const {
        int depths = 0;
#pragma unroll
        for (int i = 0; i < COUNT; i++)
            depths |= depth_[i];
        return __any_sync(ALL_LANES, depths);
    }

    RowFeed steps_;
    double previous_[COUNT]; // or d
    double variable_[COUNT];
    int depth_[COUNT];
    int sine_power_;
    int plain_ = COUNT; // the lane's first pairs, which do not take Reinsch's form
    bool polar_;
    bool lifted_;
};

// One order's entries at m and -m, in a pair's spectra.
template <typename Real>
class PairSpectrum {
  public:
    DEVICE_INLINE PairSpectrum(const legendre_job &job, int pair, const legendre_order &order)
        : cosine_(job.pairs[pair].cosine) {
        auto *spectra = static_cast<Complex<Real> *>(job.spectra);
        const int64_t centre = job.pairs[pair].centre;
        positive_ = spectra + (centre + order.position) * job.maps;
        negative_ = spectra + (centre - order.position - int(job.modes.first_order > 0)) * job.maps;
    }

    // Starts to read `count` maps.
    DEVICE_INLINE void prefetch_maps(int map, int count) const {
        for (int at = 0; at < count; at += CACHE_LINE / int(sizeof(Complex<Real>))) {
            prefetch(positive_ + map + at);
            prefetch(negative_ + map + at);
        }
    }

    DEVICE_INLINE void store(int map, Complex<double> even, Complex<double> odd) const {
        store_rings(map, {Real(even.re + cosine_ * odd.re), Real(even.im + cosine_ * odd.im)},
                    {Real(even.re - cosine_ * odd.re), Real(even.im - cosine_ * odd.im)});
    }

    DEVICE_INLINE void store_rings(int map, Complex<Real> north, Complex<Real> south) const {
        positive_[map] = {north.re - south.im, north.im + south.re};
        negative_[map] = {north.re + south.im, south.re - north.im};
    }

    // Twice north + south and twice north - south.
    DEVICE_INLINE void load_doubled(int map, Complex<Real> (&both)[2]) const {
        const Complex<Real> u = positive_[map];
        const Complex<Real> v = negative_[map];
        const Complex<Real> north = {u.re + v.re, u.im - v.im};
        const Complex<Real> south = {u.im + v.im, v.re - u.re};
        both[0] = north + south;
        both[1] = north - south;
    }

    // The real or the imaginary parts of north + south and of x (north - south).
    DEVICE_INLINE double2 load(int map, bool imaginary) const {
        const Complex<Real> u = positive_[map];
        const Complex<Real> v = negative_[map];
        const Real north = (imaginary ? u.im - v.im : u.re + v.re) * Real(0.5);
        const Real south = (imaginary ? v.re - u.re : u.im + v.im) * Real(0.5);
        return {north + south, cosine_ * (north - south)};
    }

  private:
    double cosine_;
    Complex<Real> *positive_;
    Complex<Real> *negative_;
};
