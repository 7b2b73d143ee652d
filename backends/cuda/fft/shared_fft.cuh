// In-place power-of-two transforms in shared memory, of length 32 or more.
//
// The forward passes (exponent +) take natural order to bit-reversed order. The backward passes are
// their adjoint, so a convolution needs no reordering. Strided passes of radix up to 16 bring the
// length down to 16, and those last 16 points stay in one thread's registers.
#pragma once

#include "common/complex.cuh"

DEVICE_INLINE int reverse_bits(int value, int bits) {
    return int(__brev(unsigned(value)) >> (32 - bits));
}

// The same for at most 4 bits, in a form that folds to a constant.
DEVICE_INLINE constexpr int reverse_small(int value, int bits) {
    return ((value & 1) << 3 | (value & 2) << 1 | (value & 4) >> 1 | (value & 8) >> 3) >>
           (4 - bits);
}

template <int BITS, bool FORWARD, bool UPPER_HALF_ZERO = false, typename Real>
DEVICE_INLINE void butterfly(Complex<Real> (&v)[1 << BITS]) {
#pragma unroll
    for (int stage = 0; stage < BITS; stage++) {
        const int half = 1 << (FORWARD ? BITS - 1 - stage : stage);
#pragma unroll
        for (int i = 0; i < 1 << BITS; i++) {
            if (i & half)
                continue;
            const int eighths = i % half * 8 / half;
            const Complex<Real> a = v[i];
            const Complex<Real> b = FORWARD ? v[i + half] : rotate(v[i + half], -eighths);
            const bool alone = UPPER_HALF_ZERO && stage == 0;
            const Complex<Real> difference = alone ? a : a - b;
            v[i] = alone ? a : a + b;
            v[i + half] = FORWARD ? rotate(difference, eighths) : difference;
        }
    }
}

// One gap after every 16 points keeps each pass free of bank conflicts.
DEVICE_INLINE int with_gaps(int point) {
    return point + (point >> 4);
}

// This thread's share of the work on transforms that lie end to end.
template <typename Real>
struct FftShare {
    Complex<Real> *data;
    const Complex<Real> *roots; // exp(i pi j / half) at [half + j], for each power of two `half`
    int transforms;             // 0 for a thread with nothing to do
    int first;
    int step;
};

// Every thread of the block calls each method, and each ends in a barrier. The length is a
// constant, 2^BITS, so that offsets are too.
template <typename Real, int BITS>
class SharedFft {
  public:
    using Value = Complex<Real>;

    DEVICE_INLINE explicit SharedFft(const FftShare<Real> &share) : share_(share) {}

    DEVICE_INLINE void forward() const {
        passes<true, BITS, false>(0);
        tail<true, false>([](Value value, int, int) { return value; });
    }

    DEVICE_INLINE void backward() const {
        tail<false, true>([](Value value, int, int) { return value; });
        passes<false, BITS, false>(0);
    }

    // Reads and writes only the first `used` points, at most half; the rest count as 0. `filter` is
    // the kernel's transform over the length, in natural order.
    template <bool CONJUGATE>
    DEVICE_INLINE void convolve(const Value *filter, int used) const {
        passes<true, BITS, true>(used);
        tail<true, true>([filter](Value value, int low, int high) {
            const Value factor = (filter + low)[high];
            return value * (CONJUGATE ? conjugate(factor) : factor);
        });
        passes<false, BITS, true>(used);
    }

  private:
    static constexpr int TAIL_BITS = 4;
    static constexpr int MOST_RADIX_BITS = sizeof(Real) == 4 ? 4 : 3; // more would spill registers

    // All strided passes over spans of 2^SPAN_BITS and below, as even in radix as they can be.
    template <bool FORWARD, int SPAN_BITS, bool PADDED>
    DEVICE_INLINE void passes(int used) const {
        if constexpr (SPAN_BITS > TAIL_BITS) {
            constexpr int COUNT = (SPAN_BITS - TAIL_BITS - 1) / MOST_RADIX_BITS + 1;
            constexpr int RADIX_BITS = (SPAN_BITS - TAIL_BITS - 1) / COUNT + 1;
            if (FORWARD)
                pass<true, SPAN_BITS, RADIX_BITS, PADDED>(used);
            passes<FORWARD, SPAN_BITS - RADIX_BITS, false>(used);
            if (!FORWARD)
                pass<false, SPAN_BITS, RADIX_BITS, PADDED>(used);
        }
    }

    template <bool FORWARD, int SPAN_BITS, int RADIX_BITS>
    DEVICE_INLINE void twiddle(Value (&v)[1 << RADIX_BITS], int position) const {
        Value power[1 << RADIX_BITS];
#pragma unroll
        for (int exponent = 1; exponent < 1 << RADIX_BITS; exponent++) {
            // Powers of two are read, and the others are their products.
            const int bit = int(exponent >= 2) + int(exponent >= 4) + int(exponent >= 8);
            const int low = exponent - (1 << bit);
            power[exponent] = low == 0 ? (share_.roots + position)[1 << (SPAN_BITS - 1 - bit)]
                                       : power[1 << bit] * power[low];
            Value &value = v[reverse_small(exponent, RADIX_BITS)];
            value = value * (FORWARD ? power[exponent] : conjugate(power[exponent]));
        }
    }

    template <bool FORWARD, int SPAN_BITS, int RADIX_BITS, bool PADDED>
    DEVICE_INLINE void pass(int used) const {
        constexpr int RADIX = 1 << RADIX_BITS;
        constexpr int STRIDE = 1 << (SPAN_BITS - RADIX_BITS);
        for (int item = share_.first; item < share_.transforms << (BITS - RADIX_BITS);
             item += share_.step) {
            const int position = item & (STRIDE - 1);
            Value *at = share_.data + with_gaps((item - position) * RADIX + position);
            Value v[RADIX];
#pragma unroll
            for (int i = 0; i < RADIX; i++) {
                const bool unused =
                    PADDED && FORWARD && (i >= RADIX / 2 || position >= used - i * STRIDE);
                v[i] = unused ? Value{0, 0} : at[with_gaps(i * STRIDE)];
            }
            if (!FORWARD)
                twiddle<false, SPAN_BITS, RADIX_BITS>(v, position);
            butterfly<RADIX_BITS, FORWARD, PADDED && FORWARD>(v);
            if (FORWARD)
                twiddle<true, SPAN_BITS, RADIX_BITS>(v, position);
#pragma unroll
            for (int i = 0; i < (PADDED && !FORWARD ? RADIX / 2 : RADIX); i++)
                at[with_gaps(i * STRIDE)] = v[i];
        }
        __syncthreads();
    }

    // `change` gets each value with its frequency, in two parts.
    template <bool FORWARD, bool BACKWARD, typename Change>
    DEVICE_INLINE void tail(Change change) const {
        constexpr int POINTS = 1 << TAIL_BITS;
        constexpr int HEAD_BITS = BITS - TAIL_BITS;
        for (int item = share_.first; item < share_.transforms << HEAD_BITS; item += share_.step) {
            Value *at = share_.data + with_gaps(item * POINTS);
            const int low = reverse_bits(item, HEAD_BITS);
            Value v[POINTS];
#pragma unroll
            for (int i = 0; i < POINTS; i++)
                v[i] = at[i];
            if (FORWARD)
                butterfly<TAIL_BITS, true>(v);
#pragma unroll
            for (int i = 0; i < POINTS; i++)
                v[i] = change(v[i], low, reverse_small(i, TAIL_BITS) << HEAD_BITS);
            if (BACKWARD)
                butterfly<TAIL_BITS, false>(v);
#pragma unroll
            for (int i = 0; i < POINTS; i++)
                at[i] = v[i];
        }
        __syncthreads();
    }

    FftShare<Real> share_;
};
