// Pairs of float16, and the instructions of halves.cuh that are written there in PTX.
#ifndef GEODET_STANDIN_CUDA_FP16_H
#define GEODET_STANDIN_CUDA_FP16_H

#include <cuda_runtime.h>

inline uint16_t narrow_half(float value) {
    const float size = std::fabs(value);
    const int exponent = size < 0x1p-14F ? -14 : std::ilogb(size);
    const int bits = std::isnan(size) ? 0x7E00
                     : size >= 65520
                         ? 0x7C00
                         : (exponent + 14) * 1024 + int(std::rint(std::ldexp(size, 10 - exponent)));
    return uint16_t(bits | (std::signbit(value) ? 0x8000 : 0));
}

inline float widen_half(uint32_t bits) {
    const uint32_t size = bits & 0x7FFF;
    const float value = size >= 0x7C00 ? __uint_as_float(size << 13 | 0x7F800000)
                        : size >= 1024 ? __uint_as_float((size + 112 * 1024) << 13)
                                       : float(size) * 0x1p-24F;
    return bits & 0x8000 ? -value : value;
}

// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the names are CUDA's
struct __half2_raw {
    uint16_t x;
    uint16_t y;
};
using __half2 = __half2_raw;

inline __half2 __floats2half2_rn(float low, float high) {
    return {narrow_half(low), narrow_half(high)};
}
inline float __low2float(__half2 both) {
    return widen_half(both.x);
}
inline float __high2float(__half2 both) {
    return widen_half(both.y);
}
// NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)

inline void multiply_halves(float (&c)[4], uint32_t a0, uint32_t a1, uint32_t b) {
    const float own[3][2] = {{widen_half(a0), widen_half(a0 >> 16)},
                             {widen_half(a1), widen_half(a1 >> 16)},
                             {widen_half(b), widen_half(b >> 16)}};
    const unsigned lane = standin_thread() % 32;
    look_at_lanes(&own, [&](auto of) {
        for (unsigned i = 0; i < 4; i++) {
            double sum = c[i];
            for (unsigned k = 0; k < 8; k++)
                sum += double(of(lane / 4 * 4 + k / 2)[i / 2][k % 2]) *
                       of(lane % 4 * 8 + i % 2 * 4 + k / 2)[2][k % 2];
            c[i] = toward_zero(sum);
        }
    });
}

template <bool TRANSPOSED>
void load_matrices(const uint4 *row, uint32_t (&words)[4]) {
    const unsigned lane = standin_thread() % 32;
    look_at_lanes(row, [&](auto of) {
        const auto element = [&](unsigned matrix, unsigned along) -> uint32_t {
            uint16_t halves[8];
            std::memcpy(halves, &of(8 * matrix + (TRANSPOSED ? along : lane / 4)), sizeof halves);
            return halves[TRANSPOSED ? lane / 4 : along];
        };
        for (unsigned i = 0; i < 4; i++)
            words[i] = element(i, lane % 4 * 2) | element(i, lane % 4 * 2 + 1) << 16;
    });
}

#endif
