// Points, boxes and distances, in arithmetic that is never fused.
#pragma once

#include "common/numbers.cuh"
#include "kernels.h"

#include <cmath>
#include <type_traits>

// A row as wide as a coordinate, so that these structs have no unwritten padding to load.
template <typename Real>
using Row = std::conditional_t<sizeof(Real) == 4, int32_t, int64_t>;

// A 2-D point has z = 0, which changes no distance.
template <typename Real>
struct alignas(16) Entry {
    Real at[3];
    Row<Real> row;
};

// Of the finite points only. With none, it is inside out and infinitely far from everything.
template <typename Real>
struct alignas(16) Box {
    Real low[3];
    Row<Real> least_row;
    Real high[3];
    Row<Real> unused;
};

DEVICE_INLINE float sum_of_squares(float x, float y, float z) {
    return __fadd_rn(__fadd_rn(__fmul_rn(x, x), __fmul_rn(y, y)), __fmul_rn(z, z));
}

DEVICE_INLINE double sum_of_squares(double x, double y, double z) {
    return __dadd_rn(__dadd_rn(__dmul_rn(x, x), __dmul_rn(y, y)), __dmul_rn(z, z));
}

template <typename Real>
DEVICE_INLINE Real squared_distance(const Real (&a)[3], const Real (&b)[3]) {
    return sum_of_squares(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

// Rounding is monotonic, so this is at most the computed distance of any two points in the boxes.
template <typename Real>
DEVICE_INLINE Real squared_gap(const Real (&low)[3], const Real (&high)[3],
                               const Real (&other_low)[3], const Real (&other_high)[3]) {
    Real gap[3];
#pragma unroll
    for (int axis = 0; axis < 3; axis++)
        gap[axis] = fmax(fmax(low[axis] - other_high[axis], other_low[axis] - high[axis]), Real(0));
    return sum_of_squares(gap[0], gap[1], gap[2]);
}

template <typename Real>
DEVICE_INLINE bool is_finite(const Entry<Real> &point) {
    return squared_distance(point.at, point.at) == 0;
}

template <typename Real>
DEVICE_INLINE Entry<Real> read_point(const void *points, int dims, int row) {
    const Real *at = static_cast<const Real *>(points) + int64_t(row) * dims;
    return {{at[0], at[1], dims == 3 ? at[2] : Real(0)}, row};
}

template <typename Real>
DEVICE_INLINE Box<Real> empty_box() {
    const auto far = Real(INFINITY);
    return {{far, far, far}, INT_MAX, {-far, -far, -far}, 0};
}

template <typename Real>
DEVICE_INLINE Box<Real> box_of(const Entry<Real> &point) {
    const Real(&at)[3] = point.at;
    return is_finite(point) ? Box<Real>{{at[0], at[1], at[2]}, point.row, {at[0], at[1], at[2]}, 0}
                            : empty_box<Real>();
}

// Every lane gets the box around all lanes'.
template <typename Real>
DEVICE_INLINE Box<Real> warp_box(Box<Real> box) {
#pragma unroll
    for (int mask = WARP / 2; mask > 0; mask /= 2) {
#pragma unroll
        for (int axis = 0; axis < 3; axis++) {
            box.low[axis] =
                fmin(box.low[axis], Real(__shfl_xor_sync(ALL_LANES, box.low[axis], mask)));
            box.high[axis] =
                fmax(box.high[axis], Real(__shfl_xor_sync(ALL_LANES, box.high[axis], mask)));
        }
        box.least_row =
            min(int(box.least_row), int(__shfl_xor_sync(ALL_LANES, int(box.least_row), mask)));
    }
    return box;
}

DEVICE_INLINE int warp_max(int value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    return __reduce_max_sync(ALL_LANES, value);
#else
    for (int mask = WARP / 2; mask > 0; mask /= 2)
        value = max(value, int(__shfl_xor_sync(ALL_LANES, value, mask)));
    return value;
#endif
}

// One cloud's rows, and its boxes on each level.
struct Cloud {
    int number;
    int first;
    int rows;

    DEVICE_INLINE Cloud(const sorted_points &points, int cloud)
        : number(cloud), first(points.offsets[cloud]), rows(points.offsets[cloud + 1] - first) {}

    DEVICE_INLINE int64_t first_box(int level) const {
        return int64_t(first >> POINTS_FAN_BITS * (level + 1)) + number;
    }
    // Level -1 counts the points.
    DEVICE_INLINE int count(int level) const {
        return rows == 0 ? 0 : ((rows - 1) >> POINTS_FAN_BITS * (level + 1)) + 1;
    }
};

// The cloud that owns box `slot` of a level, or at level -1 row `slot`. A box may be a spare one.
DEVICE_INLINE Cloud cloud_at(const sorted_points &points, int64_t slot, int level) {
    int low = 0;
    int high = points.clouds;
    while (high - low > 1) {
        const int middle = low + (high - low) / 2;
        const Cloud cloud(points, middle);
        if ((level < 0 ? cloud.first : cloud.first_box(level)) <= slot)
            low = middle;
        else
            high = middle;
    }
    return {points, low};
}
