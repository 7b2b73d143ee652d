// Each dtype as bits: widening, rounding, and its order. Intrinsics keep the compiler from fusing
// or approximating anything.
#pragma once

#include "launch.cuh"

#include <initializer_list>
#include <type_traits>

// A format has:
//   Stored        an element in memory
//   Bits          an element in a register; one of 16 bits is in the upper half, with 0 below
//   Sum           what sums accumulate in
//   Wide          the format whose elements are Sums
//   widen, round  from Bits to Sum, and back

template <typename Unsigned>
struct Integer {
    using Stored = Unsigned;
    using Bits = Unsigned;
    using Sum = Unsigned;
    using Wide = Integer;
    static constexpr bool is_real = false;
    static DEVICE_INLINE Sum zero() { return 0; }
    static DEVICE_INLINE Sum add(Sum a, Sum b) { return a + b; }
    static DEVICE_INLINE Sum multiply(Sum a, Sum b) { return a * b; }
    static DEVICE_INLINE Sum divide(Sum a, int count) {
        return Sum(std::make_signed_t<Sum>(a) / count);
    }
    static DEVICE_INLINE Sum widen(Bits bits) { return bits; }
    static DEVICE_INLINE Bits round(Sum sum) { return sum; }
};

// For a mean: its sums hold 2^31 elements without wrapping.
template <typename Format>
struct TrueSums : Format {
    using Bits = typename Format::Bits;
    using Sum = std::conditional_t<sizeof(Bits) == 4, int64_t, __int128_t>;
    static DEVICE_INLINE Sum zero() { return 0; }
    static DEVICE_INLINE Sum add(Sum a, Sum b) { return a + b; }
    static DEVICE_INLINE Sum divide(Sum a, int count) { return a / count; }
    static DEVICE_INLINE Sum widen(Bits bits) { return std::make_signed_t<Bits>(bits); }
    static DEVICE_INLINE Bits round(Sum sum) { return Bits(sum); }
};

template <typename Format>
using ForMeans = std::conditional_t<Format::is_real, Format, TrueSums<Format>>;

// -0 + x is x for every x, which +0 + x is not.
struct Float64 {
    using Stored = uint64_t;
    using Bits = uint64_t;
    using Sum = double;
    using Wide = Float64;
    static constexpr bool is_real = true;
    static constexpr Bits infinity = 0x7FF0000000000000;
    static constexpr Bits nan = 0x7FF8000000000000;
    static DEVICE_INLINE Sum zero() { return -0.0; }
    static DEVICE_INLINE Sum add(Sum a, Sum b) { return __dadd_rn(a, b); }
    static DEVICE_INLINE Sum multiply(Sum a, Sum b) { return __dmul_rn(a, b); }
    static DEVICE_INLINE Sum ratio(Sum a, Sum b) { return __ddiv_rn(a, b); }
    static DEVICE_INLINE Sum divide(Sum a, int count) { return ratio(a, count); }
    static DEVICE_INLINE Sum widen(Bits bits) { return __longlong_as_double(int64_t(bits)); }
    static DEVICE_INLINE Bits round(Sum sum) {
        return sum == sum ? Bits(__double_as_longlong(sum)) : nan; // NOLINT(misc-redundant-*)
    }
};

struct Float32 {
    using Stored = uint32_t;
    using Bits = uint32_t;
    using Sum = float;
    using Wide = Float32;
    static constexpr bool is_real = true;
    static constexpr Bits infinity = 0x7F800000;
    static constexpr Bits nan = 0x7FC00000;
    static DEVICE_INLINE Sum zero() { return -0.0F; }
    static DEVICE_INLINE Sum add(Sum a, Sum b) { return __fadd_rn(a, b); }
    static DEVICE_INLINE Sum multiply(Sum a, Sum b) { return __fmul_rn(a, b); }
    static DEVICE_INLINE Sum ratio(Sum a, Sum b) { return __fdiv_rn(a, b); }
    static DEVICE_INLINE Sum divide(Sum a, int count) { return ratio(a, float(count)); }
    static DEVICE_INLINE Sum widen(Bits bits) { return __uint_as_float(bits); }
    static DEVICE_INLINE Bits round(Sum sum) {
        return sum == sum ? __float_as_uint(sum) : nan; // NOLINT(misc-redundant-*)
    }
};

struct Bfloat16 : Float32 {
    using Stored = uint16_t;
    static DEVICE_INLINE Bits round(Sum sum) {
        const Bits bits = Float32::round(sum);
        return (bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF0000;
    }
};

struct Float16 : Float32 {
    using Stored = uint16_t;
    static constexpr Bits infinity = 0x7C000000;
    static constexpr Bits nan = 0x7E000000;

    // Moved into float32's fields, the value is 2^112 too small, subnormal or not.
    static DEVICE_INLINE Sum widen(Bits bits) {
        const Bits moved = Bits(int32_t(bits) >> 3) & 0x8FFFE000;
        const float value = __fmul_rn(__uint_as_float(moved), 0x1p112F);
        return fabsf(value) < 0x1p16F ? value
                                      : __uint_as_float(__float_as_uint(value) | Float32::infinity);
    }

    static DEVICE_INLINE Bits round(Sum sum) {
        const Bits sign = __float_as_uint(sum) & 0x80000000;
        const Bits size = __float_as_uint(sum) ^ sign;
        // A float32 near 1/2 steps by 2^-24, as a subnormal float16 does, so this addition rounds.
        const Bits subnormal = __float_as_uint(__fadd_rn(fabsf(sum), 0.5F)) << 16;
        const Bits normal = (size - (112U << 23) + 0xFFF + (size >> 13 & 1)) << 3 & 0xFFFF0000;
        const Bits finite = fabsf(sum) < 0x1p-14F ? subnormal : normal;
        return size > Float32::infinity ? nan : sign | (fabsf(sum) < 0x1p16F ? finite : infinity);
    }
};

template <typename Format>
constexpr int PADDING = 8 * int(sizeof(typename Format::Bits) - sizeof(typename Format::Stored));

template <typename Format>
using Order = std::make_signed_t<typename Format::Bits>;

template <typename Format>
constexpr Order<Format> LAST_ORDER = Order<Format>(~typename Format::Bits(0) >> 1);

// Between bits and a signed integer of the same order, either way. NaNs lie past the infinities.
template <typename Format>
DEVICE_INLINE Order<Format> flip(Order<Format> value) {
    return Format::is_real ? value ^ ((value >> (8 * sizeof value - 1)) & LAST_ORDER<Format>)
                           : value;
}

template <typename Visit>
cudaError_t with_real_format(geodet_dtype dtype, Visit visit) {
    switch (dtype) {
    case GEODET_FLOAT16:
        return visit(Float16{});
    case GEODET_BFLOAT16:
        return visit(Bfloat16{});
    case GEODET_FLOAT32:
        return visit(Float32{});
    default:
        return visit(Float64{});
    }
}

template <typename Visit>
cudaError_t with_format(geodet_dtype dtype, Visit visit) {
    if (dtype == GEODET_INT32)
        return visit(Integer<uint32_t>{});
    return dtype == GEODET_INT64 ? visit(Integer<uint64_t>{}) : with_real_format(dtype, visit);
}

template <typename Visit>
cudaError_t with_each_format(Visit visit) {
    cudaError_t result = cudaSuccess;
    for (const geodet_dtype dtype : {GEODET_FLOAT16, GEODET_BFLOAT16, GEODET_FLOAT32,
                                     GEODET_FLOAT64, GEODET_INT32, GEODET_INT64})
        if (result == cudaSuccess)
            result = with_format(dtype, visit);
    return result;
}
