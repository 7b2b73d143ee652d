// What the sampling kernels share.
#pragma once

#include "points/tree.cuh"

// In place of a point's least squared distance to those taken, and below every one.
constexpr int NOT_FINITE = -1;
constexpr int TAKEN = -2;
constexpr int ABSENT = -3;

template <typename Real>
DEVICE_INLINE Real first_nearest(const Entry<Real> &point) {
    return is_finite(point) ? Real(INFINITY) : Real(NOT_FINITE);
}

template <typename Real>
DEVICE_INLINE Real next_nearest(Real nearest, const Entry<Real> &point, const Real (&sample)[3],
                                int sample_row) {
    const Real squared = squared_distance(point.at, sample);
    return point.row == sample_row ? Real(TAKEN) : squared < nearest ? squared : nearest;
}

// The lowest row among the lanes with the greatest `nearest`.
template <typename Real>
DEVICE_INLINE int winning_row(Real nearest, int row) {
    const double wide = nearest;
    int high = sizeof(Real) == 4 ? __float_as_int(float(nearest)) : __double2hiint(wide);
    high = nearest < 0 ? int(nearest) : high;
    bool best = high == warp_max(high);
    if (sizeof(Real) == 8) {
        const int low = best ? int(uint32_t(__double_as_longlong(wide)) ^ 0x80000000U) : INT_MIN;
        best &= low == warp_max(low);
    }
    return -warp_max(best ? -row : INT_MIN);
}

// What decides which point is taken first.
template <typename Real>
struct Standing {
    Real nearest; // its least squared distance to those taken
    int row;

    static DEVICE_INLINE Standing absent() { return {ABSENT, INT_MAX}; }

    DEVICE_INLINE bool beats(Standing other) const {
        return int(nearest > other.nearest) |
               (int(nearest == other.nearest) & int(row < other.row));
    }
};

// The first lane with the best of all lanes' standings.
template <typename Real>
DEVICE_INLINE int winning_lane(Standing<Real> standing) {
    return __ffs(int(__ballot_sync(ALL_LANES,
                                   standing.row == winning_row(standing.nearest, standing.row)))) -
           1;
}
