// The functions of one pair in each lane, for the float16 kernels: lambda at the even degrees, and
// eps times lambda at the odd ones, all times the gain.
#pragma once

#include "common/halves.cuh"
#include "recurrence.cuh"

using ChunkValues = float[2][LEGENDRE_CHUNK];

// Each row's legendre_share, in the form that `Shown` makes of it.
template <typename Shown>
class ShareFeed {
  public:
    DEVICE_INLINE ShareFeed(const legendre_job &job, const legendre_order &order, double2 *window)
        : feed_(reinterpret_cast<const double2 *>(job.shares + order.row), 1, order.rows, window) {}

    DEVICE_INLINE void start(int k) {
        feed_.start(k);
        if (k % WARP != 0)
            turn(k);
    }

    DEVICE_INLINE const Shown *chunk(int k) {
        if (k % WARP == 0)
            turn(k);
        return reinterpret_cast<const Shown *>(feed_.at(k));
    }

  private:
    static_assert(sizeof(Shown) == sizeof(double2));

    DEVICE_INLINE void turn(int k) {
        feed_.turn(k, [](double2 share, double2 *shown) {
            *reinterpret_cast<Shown *>(shown) = Shown::of(share.x, share.y);
        });
    }

    RowFeed feed_;
};

DEVICE_INLINE const legendre_pair &pair_of_lane(const legendre_job &job, int first) {
    return job.pairs[max(first + int(threadIdx.x % WARP), 0)];
}

// The shares take the window that Reinsch's form would.
class DoubleFunctions {
  public:
    DEVICE_INLINE DoubleFunctions(const legendre_job &job, const legendre_order &order, int first,
                                  StepWindows &windows)
        : recurrence_(job, order, first, windows), shares_(job, order, windows[1]),
          cosine_(float(pair_of_lane(job, first).cosine)) {}

    DEVICE_INLINE bool matters() const { return recurrence_.matters(); }
    DEVICE_INLINE void skip_chunk(int k) { recurrence_.skip_chunk(k); }

    // Call before the first chunk that is not skipped.
    DEVICE_INLINE void start(int k) { shares_.start(k); }

    DEVICE_INLINE void find_chunk(int k, ChunkValues &values) {
        const Share *shares = shares_.chunk(k);
        recurrence_.run_chunk(Form<1>(), k, [&](int step) {
            const Share share = shares[step];
            const double own = share.own * recurrence_.p[0];
            values[0][step] = float(fma(share.previous, recurrence_.previous(0), own));
            values[1][step] = float(own) * cosine_;
        });
    }

    DEVICE_INLINE void end_chunk() { recurrence_.end_chunk(); }

  private:
    struct alignas(16) Share {
        double own;
        double previous;
        DEVICE_INLINE static Share of(double scale, double ratio) { return {scale, scale * ratio}; }
    };

    Recurrence<float, 1> recurrence_;
    ShareFeed<Share> shares_;
    float cosine_;
};

// The same with no float64 in a step. One float would do for the sums, but not for the recurrence,
// whose roundings add up to a phase. So p is a float and the error that it has gathered.
class PairedFunctions {
  public:
    DEVICE_INLINE PairedFunctions(const legendre_job &job, const legendre_order &order, int first,
                                  StepWindows &windows)
        : steps_(reinterpret_cast<const double2 *>(job.steps + order.row), 1, order.rows,
                 windows[0]),
          shares_(job, order, windows[1]), polar_(is_polar(job, order, first, WARP)) {
        steps_.start(0);
        const legendre_pair &pair = pair_of_lane(job, first);
        const double variable = polar_ ? -pair.sine_squared : pair.cosine_squared;
        cosine_ = float(pair.cosine);
        variable_ = float(variable);
        variable_high_ = rintf(variable_ * VARIABLE_GRID) * (1 / VARIABLE_GRID);
        variable_low_ = float(variable - variable_high_);

        const bool live = first + int(threadIdx.x % WARP) >= order.first_pair;
        const double exponent = live ? order.sine_power * pair.log2_sine : 0;
        exponent_ = int(exponent);
        p_ = {live ? float(order.seed) * exp2f(float(exponent - exponent_)) : 0, 0};
        lower();
        lifted_ = __any_sync(ALL_LANES, exponent_ < 0);
    }

    // As for the recurrence in float64.
    DEVICE_INLINE bool matters() const { return fabsf(p_.high) * size_ >= 0x1p-70F; }

    DEVICE_INLINE void skip_chunk(int k) {
        run_chunk(k, [](int) {});
        end_chunk();
    }

    DEVICE_INLINE void start(int k) { shares_.start(k); }

    DEVICE_INLINE void find_chunk(int k, ChunkValues &values) {
        const Share *shares = shares_.chunk(k);
        run_chunk(k, [&](int step) {
            const Share share = shares[step];
            const float low = fmaf(share.ratio.low, previous_.high,
                                   fmaf(share.ratio.high, previous_.low, p_.low));
            const float scale = share.scale * size_;
            values[0][step] = (fmaf(share.ratio.high, previous_.high, p_.high) + low) * scale;
            values[1][step] = (p_.high + p_.low) * scale * cosine_;
        });
    }

    DEVICE_INLINE void end_chunk() {
        // Or the error would grow until its own roundings mattered.
        p_ = settled(p_);
        previous_ = settled(previous_);
        if (!lifted_)
            return;
        lower();
        lifted_ = __any_sync(ALL_LANES, exponent_ < 0);
    }

  private:
    struct Paired {
        float high;
        float low;
    };

    struct alignas(16) Share {
        Paired ratio;
        float scale;
        DEVICE_INLINE static Share of(double scale, double ratio) {
            return {{float(ratio), float(ratio - float(ratio))}, float(scale)};
        }
    };

    // The high parts of a, b and the variable are so short that their a x^2 + b is exact.
    struct alignas(16) Step {
        Paired a;
        Paired b;
    };
    static constexpr float VARIABLE_GRID = 0x1p12F;

    DEVICE_INLINE static Paired settled(Paired value) {
        const float high = value.high + value.low;
        return {high, value.low - (high - value.high)};
    }

    DEVICE_INLINE static Step split_step(double a, double b) {
        const float a_high = __uint_as_float(__float_as_uint(float(a)) & 0xffffe000U); // 11 bits
        const float rounder = __uint_as_float(__float_as_uint(a_high) & 0x7f800000U) * 6;
        const float b_high = __fadd_rn(__fadd_rn(float(b), rounder), -rounder);
        return {{a_high, float(a - a_high)}, {b_high, float(b - b_high)}};
    }

    template <typename Visit>
    DEVICE_INLINE void run_chunk(int k, Visit visit) {
        if (k % WARP == 0)
            steps_.turn(k, [this](double2 step, double2 *shown) {
                *reinterpret_cast<Step *>(shown) =
                    split_step(step.x, polar_ ? step.y + step.x : step.y);
            });
        const Step *steps = reinterpret_cast<const Step *>(steps_.at(k));
#pragma unroll
        for (int step = 0; step < LEGENDRE_CHUNK; step++) {
            // A whole chunk could outgrow a float.
            if (step == LEGENDRE_CHUNK / 2 && lifted_)
                lower();
            visit(step);
            advance(steps[step]);
        }
    }

    DEVICE_INLINE void advance(Step step) {
        const float exact = fmaf(step.a.high, variable_high_, step.b.high);
        const float rest =
            fmaf(step.a.high, variable_low_, fmaf(step.a.low, variable_, step.b.low));
        const float factor = exact + rest;
        const float product = __fmul_rn(factor, p_.high);
        const float product_error = fmaf(rest, p_.high, fmaf(exact, p_.high, -product));
        const float next = product - previous_.high;
        const float taken = product - next;
        const float sum_error = (product - (next + taken)) + (taken - previous_.high);
        const float low = fmaf(factor, p_.low, product_error - previous_.low) + sum_error;
        previous_ = p_;
        p_ = {next, low};
    }

    // Moves what p has grown by into its exponent, which stops at 0.
    DEVICE_INLINE void lower() {
        constexpr int BIAS = 127;
        const int grown = max(int(__float_as_uint(fabsf(p_.high)) >> 23) - BIAS, 0);
        const int shift = min(grown, -exponent_);
        const float factor = __int_as_float((BIAS - shift) << 23);
        p_ = {p_.high * factor, p_.low * factor};
        previous_ = {previous_.high * factor, previous_.low * factor};
        exponent_ += shift;
        size_ = __int_as_float(max(BIAS + exponent_, 0) << 23);
    }

    RowFeed steps_;
    ShareFeed<Share> shares_;
    Paired p_ = {0, 0};
    Paired previous_ = {0, 0};
    int exponent_; // the true p is this power of two times that
    float size_ = 1;
    float cosine_;
    float variable_;
    float variable_high_;
    float variable_low_;
    bool polar_;
    bool lifted_;
};

// A chunk of the functions of so many pairs: [even, odd][high, low][pair].
template <int PAIRS>
using Planes = uint4[2][2][PAIRS];

template <typename Functions, int PAIRS>
DEVICE_INLINE void write_chunk(Functions &functions, int k, Planes<PAIRS> &planes, int pair) {
    ChunkValues values;
    functions.find_chunk(k, values);
#pragma unroll
    for (int parity = 0; parity < 2; parity++) {
        const float(&v)[LEGENDRE_CHUNK] = values[parity];
        const Halves h[] = {split(v[0], v[1]), split(v[2], v[3]), split(v[4], v[5]),
                            split(v[6], v[7])};
        planes[parity][0][pair] = {h[0].high, h[1].high, h[2].high, h[3].high};
        planes[parity][1][pair] = {h[0].low, h[1].low, h[2].low, h[3].low};
    }
    functions.end_chunk();
}
