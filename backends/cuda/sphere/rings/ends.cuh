// The two ends of the ring stage. Each load is the adjoint of the store on the same side.
#pragma once

#include "common/complex.cuh"
#include "kernels.h"

// Where one pair's signals are.
template <typename Real>
class RingEnds {
  public:
    using Value = Complex<Real>;

    DEVICE_INLINE RingEnds(const ring_job &job, int pair)
        : job_(job), pair_(job.pairs[pair]),
          table_(static_cast<const Value *>(job.tables) + pair_.table),
          weight_(job.weighted ? Real(pair_.weight) : Real(1)) {}

  protected:
    // The ring that is a signal's real or imaginary part. Null if the pair lacks it.
    DEVICE_INLINE Real *pixels(int map, bool imaginary) const {
        const int64_t start = imaginary ? pair_.south : pair_.north;
        return start < 0 ? nullptr : static_cast<Real *>(job_.map) + map * job_.pixels + start;
    }

    DEVICE_INLINE Value *spectrum(int map) const {
        return static_cast<Value *>(job_.spectra) + pair_.centre * job_.maps + map;
    }

    DEVICE_INLINE Value entry(const Value *centre, int m) const {
        const int index = m * job_.maps;
        return abs(m) <= pair_.m_limit ? centre[index] : Value{0, 0};
    }

    DEVICE_INLINE void set_entry(Value *centre, int m, Value value) const {
        const int index = m * job_.maps;
        if (abs(m) <= pair_.m_limit)
            centre[index] = value;
    }

    // For the frequencies up to `reach` that fold onto one. A whole turn in m changes the sign on a
    // shifted ring.
    template <typename Visit>
    DEVICE_INLINE void for_each_turn(int length, int reach, Visit visit) const {
        Real sign = 1;
        for (int shift = length; shift <= reach; shift += length) {
            sign = pair_.shifted ? -sign : sign;
            visit(shift, sign);
        }
    }

    ring_job job_;
    ring_pair pair_;
    const Value *table_;
    Real weight_;
};

// For points `first`, `first + step` and so on, of one transform as long as the ring.
template <typename Real>
class WholeRing : RingEnds<Real> {
    using Ends = RingEnds<Real>;
    using Ends::pair_;

  public:
    using Value = Complex<Real>;
    using Ends::Ends;

    DEVICE_INLINE int length() const { return pair_.length; }
    DEVICE_INLINE Value root(int j) const { return Ends::table_[j]; }

    template <bool INWARD, int N>
    DEVICE_INLINE void move_spectrum(int map, int first, int step, Value (&v)[N]) const {
        Value *centre = Ends::spectrum(map);
        const auto each = [&](auto visit) {
#pragma unroll
            for (int i = 0; i < N; i++) {
                const int j = first + i * step;
                visit(v[i], j, 2 * j > length() ? j - length() : j);
            }
        };
        const auto move = [&](int shift, Real sign) {
            each([&](Value &value, int, int m) {
                if (INWARD)
                    value = value + Ends::entry(centre, m + shift) * sign;
                else
                    Ends::set_entry(centre, m + shift, value * sign);
            });
        };
        if (INWARD)
            each([&](Value &value, int, int m) { value = Ends::entry(centre, m); });
        else if (pair_.shifted)
            each([&](Value &value, int j, int) { value = value * conjugate(root(length() + j)); });
        if (!INWARD)
            move(0, 1);
        Ends::for_each_turn(length(), pair_.m_limit + length() / 2, [&](int shift, Real sign) {
#pragma unroll 1
            for (int side = -1; side <= 1; side += 2)
                move(side * shift, sign);
        });
        if (INWARD && pair_.shifted)
            each([&](Value &value, int j, int) { value = value * root(length() + j); });
    }

    template <bool INWARD, int N>
    DEVICE_INLINE void move_pixels(int map, int first, int step, Value (&v)[N]) const {
#pragma unroll
        for (int part = 0; part < 2; part++) {
            Real *ring = Ends::pixels(map, part == 1);
#pragma unroll
            for (int i = 0; i < N; i++) {
                Real &value = part == 1 ? v[i].im : v[i].re;
                if (INWARD)
                    value = ring ? ring[first + i * step] * Ends::weight_ : 0;
                else if (ring)
                    ring[first + i * step] = value * Ends::weight_;
            }
        }
    }
};

// For point j of a ring's four transforms.
template <typename Real>
class Ring : RingEnds<Real> {
    using Ends = RingEnds<Real>;
    using Ends::entry, Ends::job_, Ends::pair_, Ends::pixels, Ends::set_entry, Ends::spectrum,
        Ends::table_, Ends::weight_;

  public:
    using Value = Complex<Real>;
    using Ends::Ends;

    DEVICE_INLINE int quarter() const { return pair_.quarter; }
    DEVICE_INLINE bool direct() const { return pair_.length == pair_.quarter; }
    DEVICE_INLINE const Value *filter() const { return table_ + 5 * int64_t(quarter()); }

    DEVICE_INLINE void load_spectrum(int map, int j, Value (&v)[4]) const {
        const Value *centre = spectrum(map);
        Value z[4];
#pragma unroll
        for (int i = 0; i < 4; i++)
            z[i] = entry(centre, frequency(j, i));
        for_each_alias(j, [&](int shift, Real sign) {
#pragma unroll
            for (int i = 0; i < 4; i++) {
                const int m = frequency(j, i);
                z[i] = z[i] + (entry(centre, m + shift) + entry(centre, m - shift)) * sign;
            }
        });
        shift_phase<1>(z);
        radix4<1>(z, v);
#pragma unroll
        for (int i = 0; i < 4; i++)
            v[i] = v[i] * table_[i * quarter() + j];
    }

    DEVICE_INLINE void store_spectrum(int map, int j, Value (&v)[4]) const {
        Value *centre = spectrum(map);
#pragma unroll
        for (int i = 0; i < 4; i++)
            v[i] = v[i] * conjugate(table_[i * quarter() + j]);
        Value z[4];
        radix4<-1>(v, z);
        shift_phase<-1>(z);
#pragma unroll
        for (int i = 0; i < 4; i++)
            set_entry(centre, frequency(j, i), z[i]);
        for_each_alias(j, [&](int shift, Real sign) {
#pragma unroll
            for (int i = 0; i < 4; i++) {
                set_entry(centre, frequency(j, i) + shift, z[i] * sign);
                set_entry(centre, frequency(j, i) - shift, z[i] * sign);
            }
        });
    }

    DEVICE_INLINE void load_pixels(int map, int j, Value (&v)[4]) const {
        const Pixels real = load_four(pixels(map, false), j);
        const Pixels imaginary = load_four(pixels(map, true), j);
        const Value factor = conjugate(pixel_factor(j));
#pragma unroll
        for (int i = 0; i < 4; i++)
            v[i] = Value{real.at[i], imaginary.at[i]} * factor;
    }

    DEVICE_INLINE void store_pixels(int map, int j, const Value (&v)[4]) const {
        const Value factor = pixel_factor(j);
        Pixels real;
        Pixels imaginary;
#pragma unroll
        for (int i = 0; i < 4; i++) {
            const Value both = v[i] * factor;
            real.at[i] = both.re;
            imaginary.at[i] = both.im;
        }
        store_four(pixels(map, false), j, real);
        store_four(pixels(map, true), j, imaginary);
    }

  private:
    struct alignas(16) Pixels {
        Real at[4];
    };

    // The four frequencies of point j, each the nearest to 0 of those that fold onto it.
    DEVICE_INLINE int frequency(int j, int i) const {
        return j + (i < 2 ? i : i - 4) * quarter();
    }

    template <typename Visit>
    DEVICE_INLINE void for_each_alias(int j, Visit visit) const {
        const int reach = pair_.m_limit + max(j + quarter(), 2 * quarter() - j);
        Ends::for_each_turn(4 * quarter(), reach, visit);
    }

    template <int SIGN>
    DEVICE_INLINE void shift_phase(Value (&z)[4]) const {
        if (!pair_.shifted)
            return;
        z[1] = rotate(z[1], 2 * SIGN);
        z[2] = rotate(z[2], -4 * SIGN);
        z[3] = rotate(z[3], -2 * SIGN);
    }

    template <int SIGN>
    DEVICE_INLINE static void radix4(const Value (&in)[4], Value (&out)[4]) {
        const Value turned = rotate(in[1] - in[3], 4 * SIGN);
        out[0] = (in[0] + in[2]) + (in[1] + in[3]);
        out[1] = (in[0] - in[2]) + turned;
        out[2] = (in[0] + in[2]) - (in[1] + in[3]);
        out[3] = (in[0] - in[2]) - turned;
    }

    DEVICE_INLINE Value pixel_factor(int j) const {
        return direct() ? Value{weight_, 0} : table_[4 * quarter() + j] * weight_;
    }

    DEVICE_INLINE static bool aligned(const Real *ring) {
        return reinterpret_cast<uintptr_t>(ring) % alignof(Pixels) == 0;
    }

    // Whether the ring has only every second or fourth point. Such a ring is never shifted.
    DEVICE_INLINE bool thinned() const {
        return pair_.pixels != 4 * quarter();
    }

    DEVICE_INLINE Pixels load_four(const Real *ring, int j) const {
        if (!ring)
            return {};
        if (thinned())
            return pair_.pixels == quarter()
                       ? Pixels{{ring[j], 0, 0, 0}}
                       : Pixels{{ring[2 * int64_t(j)], 0, ring[2 * j + 1], 0}};
        const Real *from = ring + 4 * int64_t(j);
        if (aligned(ring))
            return *reinterpret_cast<const Pixels *>(from);
        return {{from[0], from[1], from[2], from[3]}};
    }

    DEVICE_INLINE void store_four(Real *ring, int j, const Pixels &four) const {
        if (!ring)
            return;
        const Real(&at)[4] = four.at;
        if (thinned()) {
            ring[pair_.pixels == quarter() ? j : 2 * j] = at[0];
            if (pair_.pixels != quarter())
                ring[2 * j + 1] = at[2];
            return;
        }
        Real *to = ring + 4 * int64_t(j);
        if (!aligned(ring)) {
#pragma unroll
            for (int i = 0; i < 4; i++)
                to[i] = at[i];
        } else if constexpr (sizeof(Real) == 4) {
            // nvcc splits a plain vector store here.
            __stwb(reinterpret_cast<float4 *>(to), float4{at[0], at[1], at[2], at[3]});
        } else {
            __stwb(reinterpret_cast<double2 *>(to), double2{at[0], at[1]});
            __stwb(reinterpret_cast<double2 *>(to) + 1, double2{at[2], at[3]});
        }
    }
};
