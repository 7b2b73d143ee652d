// Points, boxes and distances, in arithmetic that is never fused.
#pragma once

#include "common/numbers.cuh"
#include "common/warp.cuh"
#include "kernels.h"

#include <cmath>
#include <type_traits>

// A row as wide as a coordinate, so that these structs have no unwritten padding to load.
template <typename Real>
using Row = std::conditional_t<sizeof(Real) == 4, int32_t, int64_t>;

// The first three coordinates. A missing one is 0, which changes no distance.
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
    Row<Real> count;
};

DEVICE_INLINE int32_t bits_of(float value) {
    return __float_as_int(value);
}

DEVICE_INLINE int64_t bits_of(double value) {
    return __double_as_longlong(value);
}

template <typename Real>
DEVICE_INLINE int high_word(Real value) {
    return int(bits_of(value) >> 8 * (sizeof(Real) - 4));
}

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

// Likewise, from a finite point.
template <typename Real>
DEVICE_INLINE Real squared_gap(const Box<Real> &box, const Real (&at)[3]) {
    const auto along = [&](int axis) {
        return at[axis] - fmin(fmax(at[axis], box.low[axis]), box.high[axis]);
    };
    return sum_of_squares(along(0), along(1), along(2));
}

template <typename Real>
DEVICE_INLINE bool is_finite(const Entry<Real> &point) {
    return squared_distance(point.at, point.at) == 0;
}

template <typename Real>
DEVICE_INLINE Entry<Real> read_point(const void *points, int dims, int row) {
    const Real *at = static_cast<const Real *>(points) + int64_t(row) * dims;
    return {{at[0], dims > 1 ? at[1] : Real(0), dims > 2 ? at[2] : Real(0)}, row};
}

template <typename Real>
DEVICE_INLINE Box<Real> empty_box() {
    const auto far = Real(INFINITY);
    return {{far, far, far}, INT_MAX, {-far, -far, -far}, 0};
}

template <typename Real>
DEVICE_INLINE Box<Real> box_of(const Entry<Real> &point) {
    const Real(&at)[3] = point.at;
    return is_finite(point) ? Box<Real>{{at[0], at[1], at[2]}, point.row, {at[0], at[1], at[2]}, 1}
                            : empty_box<Real>();
}

template <typename Real>
DEVICE_INLINE Box<Real> box_around(const Box<Real> &a, const Box<Real> &b) {
    return {{fmin(a.low[0], b.low[0]), fmin(a.low[1], b.low[1]), fmin(a.low[2], b.low[2])},
            min(a.least_row, b.least_row),
            {fmax(a.high[0], b.high[0]), fmax(a.high[1], b.high[1]), fmax(a.high[2], b.high[2])},
            a.count + b.count};
}

// Every lane gets the box around all lanes'.
template <typename Real>
DEVICE_INLINE Box<Real> warp_box(Box<Real> box) {
#pragma unroll
    for (int axis = 0; axis < 3; axis++) {
        box.low[axis] = warp_least(box.low[axis]);
        box.high[axis] = -warp_least(-box.high[axis]);
    }
    box.least_row = warp_min(int(box.least_row));
    box.count = warp_sum(int(box.count));
    return box;
}

// A stretch of the curve, as its boxes on the two sides of its longest jump. One box around both
// would overlap many others: a query would meet three times as many.
template <typename Real>
struct Node {
    Box<Real> parts[2];

    DEVICE_INLINE Box<Real> whole() const { return box_around(parts[0], parts[1]); }
    DEVICE_INLINE int least_row() const { return int(min(parts[0].least_row, parts[1].least_row)); }

    DEVICE_INLINE Real gap(const Real (&at)[3]) const {
        return fmin(squared_gap(parts[0], at), squared_gap(parts[1], at));
    }

    DEVICE_INLINE Real gap(const Node &other) const {
        auto least = Real(INFINITY);
#pragma unroll
        for (int i = 0; i < 4; i++) {
            const Box<Real> &own = parts[i / 2];
            least = fmin(least, squared_gap(own.low, own.high, other.parts[i % 2].low,
                                            other.parts[i % 2].high));
        }
        return least;
    }

    // In memory, 32 nodes have each of their four corners side by side, so that a warp's loads
    // join.
    static constexpr int64_t APART = WARP;
    static DEVICE_INLINE Entry<Real> *corners(const point_tree &tree, int level, unsigned slot) {
        return static_cast<Entry<Real> *>(tree.nodes[level]) +
               (uint64_t(slot - slot % WARP) * 3 + slot);
    }

    static DEVICE_INLINE Node load(const point_tree &tree, int level, unsigned slot) {
        const Entry<Real> *at = corners(tree, level, slot);
        const auto part = [](Entry<Real> low, Entry<Real> high) {
            return Box<Real>{{low.at[0], low.at[1], low.at[2]},
                             low.row,
                             {high.at[0], high.at[1], high.at[2]},
                             high.row};
        };
        return {{part(at[0], at[APART]), part(at[2 * APART], at[3 * APART])}};
    }

    DEVICE_INLINE void store(const point_tree &tree, int level, unsigned slot) const {
        Entry<Real> *at = corners(tree, level, slot);
#pragma unroll
        for (const Box<Real> &part : parts) {
            at[0] = {{part.low[0], part.low[1], part.low[2]}, part.least_row};
            at[APART] = {{part.high[0], part.high[1], part.high[2]}, part.count};
            at += 2 * APART;
        }
    }
};

// One cloud's rows, and its boxes on each level.
struct Cloud {
    int number;
    int first;
    int rows;

    DEVICE_INLINE Cloud(const sorted_points &points, int cloud)
        : number(cloud), first(points.offsets[cloud]), rows(points.offsets[cloud + 1] - first) {}

    DEVICE_INLINE unsigned first_box(int level) const {
        return unsigned(first >> POINTS_FAN_BITS * (level + 1)) + number;
    }
    // Level -1 counts the points.
    DEVICE_INLINE int count(int level) const {
        const int bits = POINTS_FAN_BITS * (level + 1);
        return int((unsigned(rows) + (1U << bits) - 1) >> bits);
    }
};

// The cloud that owns box `slot` of a level, or at level -1 row `slot`. A box may be a spare one.
DEVICE_INLINE Cloud cloud_at(const sorted_points &points, int64_t slot, int level) {
    int low = 0;
    int high = points.clouds;
    while (high - low > 1) {
        const int middle = low + (high - low) / 2;
        const Cloud cloud(points, middle);
        if ((level < 0 ? unsigned(cloud.first) : cloud.first_box(level)) <= slot)
            low = middle;
        else
            high = middle;
    }
    return {points, low};
}
