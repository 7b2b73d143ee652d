// What one lane of a sweep reads and writes.
//
// K is real, and the mirror image of a problem is one too. So of a cell's entries at m and -m, the
// real part of one and the imaginary part of the other can stand for a northern and a southern
// ring. A lane has one such line, on two neighbouring pairs at a time. With a spin, it first mixes
// that with the other map's, as Q and U do in Q + i U.
#pragma once

#include "common/complex.cuh"
#include "kernels.h"

#include <type_traits>

template <typename Real>
struct alignas(2 * sizeof(Real)) Rings {
    Real north;
    Real south;
};

// Of two neighbouring pairs.
template <typename Item>
struct alignas(sizeof(Item) < 8 ? 8 : 16) Both {
    Item at[2];
};

template <typename Real>
struct Harmonic {
    Rings<Real> q;
    Rings<Real> d;
};

// Pairs are counted from the start of block 0. Where the line's order is negligible, its harmonic
// is 0 and its values are read from the first pair that has it, so no read waits for a branch.
template <typename Real, bool SPIN>
class Line {
  public:
    DEVICE_INLINE Line(const projection_job &job, int first_cell) : job_(job) {
        const int own_cell = first_cell + int(threadIdx.x % WARP / 8);
        const int cell = min(own_cell, job.orders * job.maps - 1);
        const int part = int(threadIdx.x / 4 % 2);
        const int map = cell % job.maps;
        position_ = cell / job.maps;
        const int m = job.modes.first_order + position_ * job.modes.order_step;
        const int first_pair = job.columns[position_].first_pair;
        first_centre_ =
            job.centres[job.blocks * int64_t(PROJECTION_BLOCK) - job.sweep.pair_count + first_pair];
        const int below = position_ + int(job.modes.first_order > 0);
        north_ = (2 * ((position_ - 1) * job.maps + map) + part) * int(sizeof(Real));
        south_ = (2 * (map - (below + 1) * job.maps) + 1 - part) * int(sizeof(Real));
        writes_ = cell == own_cell && (m > 0 || part == 0); // at m = 0 the two lines are one
        m_ = m;
        sign_ = (SPIN ? map : int(job.modes.lmax) - m) % 2 ? -1 : 1;
    }

    DEVICE_INLINE void enter_block(int block) {
        const int64_t row = job_.starts[block] + position_;
        const int64_t zeros = job_.starts[job_.blocks];
        entries_ =
            static_cast<const Complex<Real> *>(job_.table) +
            (row < job_.starts[block + 1] ? row : zeros) * (SPIN ? 2 : 1) * PROJECTION_BLOCK +
            threadIdx.x % 4 * 2;
        first_ = block * PROJECTION_BLOCK + int(threadIdx.x % 4 * 2);
    }

    DEVICE_INLINE Both<uint32_t> centres(int slice) const {
        return both(job_.centres + first_, slice);
    }

    DEVICE_INLINE Both<int32_t> lengths(int slice) const {
        return both(job_.lengths + first_, slice);
    }

    DEVICE_INLINE Both<Real> factors(projection_factor which, int slice) const {
        return both(static_cast<const Real *>(job_.factors[which]) + first_, slice);
    }

    DEVICE_INLINE void harmonics(int slice, Harmonic<Real> (&found)[2]) const {
        const Both<Complex<Real>> north = both(entries_, slice);
        const Both<Complex<Real>> south = both(entries_ + (SPIN ? PROJECTION_BLOCK : 0), slice);
#pragma unroll
        for (int i = 0; i < 2; i++) {
            const Complex<Real> mirrored = SPIN ? south.at[i] : conjugate(north.at[i]) * sign_;
            found[i] = {{north.at[i].re, mirrored.re}, {north.at[i].im, mirrored.im}};
        }
    }

    DEVICE_INLINE Rings<Real> read(const void *spectra, uint32_t centre) const {
        const char *at = place(static_cast<const char *>(spectra), max(centre, first_centre_));
        return {*reinterpret_cast<const Real *>(at + north_),
                *reinterpret_cast<const Real *>(at + south_)};
    }

    DEVICE_INLINE void write(uint32_t centre, Rings<Real> value) const {
        char *at = place(static_cast<char *>(job_.output), centre);
        if (writes_ && centre >= first_centre_) {
            *reinterpret_cast<Real *>(at + north_) = value.north;
            *reinterpret_cast<Real *>(at + south_) = value.south;
        }
    }

    // The eight lanes of a cell share its entries, and the warp shares the pairs' arrays.
    DEVICE_INLINE void prefetch_constants(int block) const {
        const int64_t row = min(job_.starts[block] + position_, job_.starts[block + 1]);
        prefetch(static_cast<const Complex<Real> *>(job_.table) +
                 (row * PROJECTION_BLOCK + int(threadIdx.x % 8 * 4)) * (SPIN ? 2 : 1));
        const int first = block * PROJECTION_BLOCK + int(threadIdx.x % 2) * (PROJECTION_BLOCK / 2);
        const unsigned which = threadIdx.x / 2 % PROJECTION_FACTORS;
        prefetch(static_cast<const Real *>(job_.factors[which]) + first);
        prefetch(which % 2 ? static_cast<const void *>(job_.lengths + first)
                           : job_.centres + first);
    }

    DEVICE_INLINE Rings<Real> mixed(Rings<Real> own) const {
        return mixed(own, sign_);
    }

    // But for a factor of 2, with a spin.
    DEVICE_INLINE Rings<Real> unmixed(Rings<Real> own) const {
        return mixed(own, -sign_);
    }

    // Keeps what is at the frequency that names its bin.
    DEVICE_INLINE Rings<Real> principal(Rings<Real> value, int length) const {
        return {2 * m_ <= length ? value.north : 0, 2 * m_ < length ? value.south : 0};
    }

    // K between a pair's own rings, but for the term (L + 1) Q Q.
    DEVICE_INLINE Rings<Real> within_pair(const Harmonic<Real> &h, Rings<Real> value, Real x,
                                          Real cosecant_squared, Real half_secant) const {
        const Real degree = Real(int(job_.modes.lmax));
        const Real spin = SPIN ? Real(job_.spin) : 0;
        const auto diagonal = [&](Real q, Real d, Real cosine) {
            const Real turning = (SPIN ? fma(spin, cosine, Real(m_)) : Real(m_)) * q;
            return (degree * (degree + 1) - spin * spin) * q * q +
                   (d - turning) * (d + turning) * cosecant_squared;
        };
        const Real north = diagonal(h.q.north, h.d.north, x);
        const Real south = SPIN ? diagonal(h.q.south, h.d.south, -x) : north;
        const Real across =
            x == 0 ? north : (h.d.north * h.q.south - h.q.north * h.d.south) * half_secant;
        return {north * value.north + across * value.south,
                south * value.south + across * value.north};
    }

  private:
    template <typename Item>
    DEVICE_INLINE static Both<Item> both(const Item *own, int slice) {
        // As read-only data, so that the reads need not wait for earlier writes.
        using Word = std::conditional_t<sizeof(Item) == 4, unsigned long long, uint4>;
        Word words[sizeof(Both<Item>) / sizeof(Word)];
        const auto *from = reinterpret_cast<const Word *>(own + slice * PROJECTION_SLICE);
        for (Word &word : words)
            word = __ldg(from++);
        Both<Item> found;
        memcpy(&found, words, sizeof found);
        return found;
    }

    template <typename Byte>
    DEVICE_INLINE Byte *place(Byte *spectra, uint32_t centre) const {
        const uint32_t stride = uint32_t(job_.maps) * uint32_t(sizeof(Complex<Real>));
        return spectra + uint64_t(centre) * stride;
    }

    DEVICE_INLINE static Rings<Real> mixed(Rings<Real> own, Real sign) {
        if (!SPIN)
            return own;
        return {own.north + sign * Real(__shfl_xor_sync(ALL_LANES, own.south, 8)),
                own.south + sign * Real(__shfl_xor_sync(ALL_LANES, own.north, 8))};
    }

    const projection_job &job_;
    const Complex<Real> *entries_ = nullptr;
    int first_ = 0;
    int position_;
    uint32_t first_centre_;
    int north_; // bytes from a pair's place
    int south_;
    int m_;
    bool writes_;
    Real sign_; // of the other map with a spin, and else of Q's mirror image
};
