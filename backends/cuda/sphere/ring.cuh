// The two ends of the ring stage, for point j of a ring's four transforms. Each load is the adjoint
// of the store on the same side.
#ifndef GEODET_CUDA_RING_CUH
#define GEODET_CUDA_RING_CUH

#include "../complex.cuh"
#include "ring_kernels.h"

template <typename Real>
class Ring {
  public:
    using Value = Complex<Real>;

    DEVICE_INLINE Ring(const ring_job &job, int pair)
        : job_(job), pair_(job.pairs[pair]),
          table_(static_cast<const Value *>(job.tables) + pair_.table),
          weight_(job.weighted ? Real(pair_.weight) : Real(1)) {}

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
        const Pixels north = load_four(pixels(map, pair_.north, j));
        const Pixels south = pair_.south < 0 ? Pixels{} : load_four(pixels(map, pair_.south, j));
        const Value factor = conjugate(pixel_factor(j));
#pragma unroll
        for (int i = 0; i < 4; i++)
            v[i] = Value{north.at[i], south.at[i]} * factor;
    }

    DEVICE_INLINE void store_pixels(int map, int j, const Value (&v)[4]) const {
        const Value factor = pixel_factor(j);
        Pixels north;
        Pixels south;
#pragma unroll
        for (int i = 0; i < 4; i++) {
            const Value both = v[i] * factor;
            north.at[i] = both.re;
            south.at[i] = both.im;
        }
        store_four(pixels(map, pair_.north, j), north);
        if (pair_.south >= 0)
            store_four(pixels(map, pair_.south, j), south);
    }

  private:
    struct alignas(16) Pixels {
        Real at[4];
    };

    // The four frequencies of point j, each the nearest to 0 of those that fold onto it.
    DEVICE_INLINE int frequency(int j, int i) const {
        return j + (i < 2 ? i : i - 4) * quarter();
    }

    // A whole turn in m changes the sign on a shifted ring.
    template <typename Visit>
    DEVICE_INLINE void for_each_alias(int j, Visit visit) const {
        const int reach = pair_.m_limit + max(j + quarter(), 2 * quarter() - j);
        Real sign = 1;
        for (int shift = 4 * quarter(); shift <= reach; shift += 4 * quarter()) {
            sign = pair_.shifted ? -sign : sign;
            visit(shift, sign);
        }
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

    DEVICE_INLINE Value pixel_factor(int j) const {
        return direct() ? Value{weight_, 0} : table_[4 * quarter() + j] * weight_;
    }

    DEVICE_INLINE Real *pixels(int map, int64_t start, int j) const {
        return static_cast<Real *>(job_.map) + map * job_.pixels + start + 4 * int64_t(j);
    }

    // Rings start at multiples of four pixels, so the map's own address decides.
    DEVICE_INLINE bool aligned() const {
        return reinterpret_cast<uintptr_t>(job_.map) % alignof(Pixels) == 0;
    }

    DEVICE_INLINE Pixels load_four(const Real *from) const {
        if (aligned())
            return *reinterpret_cast<const Pixels *>(from);
        return {{from[0], from[1], from[2], from[3]}};
    }

    DEVICE_INLINE void store_four(Real *to, const Pixels &four) const {
        const Real(&at)[4] = four.at;
        if (!aligned()) {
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

    ring_job job_;
    ring_pair pair_;
    const Value *table_;
    Real weight_;
};

#endif
