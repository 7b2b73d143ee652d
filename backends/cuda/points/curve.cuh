// The Morton order of the coordinates themselves, each taken as a binary number of any length
// (Connor and Kumar, 2010). A key of fixed length would leave tight clusters, or a cloud with a far
// outlier, unsorted.
#pragma once

#include "tree.cuh"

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

// Around a warp's nodes, cut where the smallest cell of the curve that holds them all is.
template <typename Real>
DEVICE_INLINE Node<Real> warp_node(const Node<Real> &own) {
    const Box<Real> all = warp_box(own.whole());
    int highest = 0;
    bool beyond[2] = {};
#pragma unroll
    for (int axis = 0; axis < 3; axis++) {
        const auto from_low = [&](Real other) {
            return first_difference(bits_of(all.low[axis]), bits_of(other));
        };
        const int place = from_low(all.high[axis]);
#pragma unroll
        for (int i = 0; i < 2; i++)
            beyond[i] = place > highest ? from_low(own.parts[i].low[axis]) == place : beyond[i];
        highest = max(highest, place);
    }
    const auto side = [&](bool far) {
        const auto part = [&](int i) {
            return beyond[i] == far ? own.parts[i] : empty_box<Real>();
        };
        return warp_box(box_around(part(0), part(1)));
    };
    return {{side(false), side(true)}};
}

template <typename Real>
DEVICE_INLINE Node<Real> node_of(const Entry<Real> &point) {
    return {{box_of(point), empty_box<Real>()}};
}
