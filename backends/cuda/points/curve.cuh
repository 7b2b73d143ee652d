// The Morton order of the coordinates themselves, each taken as a binary number of any length
// (Connor and Kumar, 2010). A key of fixed length would leave tight clusters, or a cloud with a far
// outlier, unsorted.
#pragma once

#include "tree.cuh"

DEVICE_INLINE int32_t bits_of(float value) {
    return __float_as_int(value);
}

DEVICE_INLINE int64_t bits_of(double value) {
    return __double_as_longlong(value);
}

// Rises with the place value of the first digit in which two numbers differ.
template <typename Bits>
DEVICE_INLINE int first_difference(Bits a, Bits b) {
    constexpr int FRACTION = sizeof(Bits) == 4 ? 23 : 52;
    constexpr int EXPONENTS = sizeof(Bits) == 4 ? 0xFF : 0x7FF;
    const Bits different = a ^ b;
    const int digit = sizeof(Bits) == 4 ? 31 - __clz(int(different)) : 63 - __clzll(different);
    const int exponent =
        max(max(int(a >> FRACTION) & EXPONENTS, int(b >> FRACTION) & EXPONENTS), 1);
    return different < 0 ? INT_MAX : different == 0 ? 0 : exponent + min(digit, FRACTION);
}

template <typename Real>
DEVICE_INLINE bool comes_before(const Entry<Real> &a, const Entry<Real> &b) {
    int highest = 0;
    bool before = false;
#pragma unroll
    for (int axis = 0; axis < 3; axis++) {
        const auto own = bits_of(a.at[axis]);
        const auto other = bits_of(b.at[axis]);
        const int place = first_difference(own, other);
        before = place > highest ? own < other : before;
        highest = max(highest, place);
    }
    return before;
}
