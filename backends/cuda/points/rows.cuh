// Points with all their coordinates, in the caller's arrays.
#pragma once

#include "tree.cuh"

#include <cfloat>

template <typename Real>
struct Scales {
    static constexpr bool NARROW = sizeof(Real) == 4;
    static constexpr Real LEAST_NORMAL = Real(NARROW ? FLT_MIN : DBL_MIN);
    static constexpr Real LEAST_ROOT = Real(NARROW ? 0x1p-63 : 0x1p-511);
    static constexpr Real GREATEST = Real(NARROW ? FLT_MAX : DBL_MAX);
    static constexpr Real EPSILON = Real(NARROW ? FLT_EPSILON : DBL_EPSILON);
    // Only below this can two numbers differ by too little to square.
    static constexpr Real TINY = Real(NARROW ? 0x1p-39 : 0x1p-458);
    static constexpr Real MAGNIFIER = Real(NARROW ? 0x1p100 : 0x1p600);
    static constexpr Real REDUCER = Real(NARROW ? 0x1p-66 : 0x1p-514);
};

DEVICE_INLINE float times(float a, float b) {
    return __fmul_rn(a, b);
}

DEVICE_INLINE double times(double a, double b) {
    return __dmul_rn(a, b);
}

DEVICE_INLINE float over(float a, float b) {
    return __fdiv_rn(a, b);
}

DEVICE_INLINE double over(double a, double b) {
    return __ddiv_rn(a, b);
}

// The rounded product cannot be fused.
template <typename Real>
DEVICE_INLINE Real add_square(Real sum, Real term) {
    return sum + times(term, term);
}

template <typename Real>
DEVICE_INLINE const Real *row_of(const void *points, int dims, int row) {
    return static_cast<const Real *>(points) + int64_t(row) * dims;
}

// Goes on with a squared distance from `axis`.
template <typename Real>
DEVICE_INLINE Real add_squares(Real sum, const Real *a, const Real *b, int axis, int dims) {
#pragma unroll 1
    for (; axis < dims; axis++)
        sum = add_square(sum, a[axis] - b[axis]);
    return sum;
}

template <typename Real>
DEVICE_INLINE bool is_finite(const Real *point, int dims) {
    return add_squares(Real(0), point, point, 0, dims) == 0;
}

// By a whole warp.
template <typename Real>
DEVICE_INLINE bool all_are_finite(const Real *point, int dims) {
    bool wrong = false;
    for (int axis = own_lane(); axis < dims; axis += WARP)
        wrong |= !isfinite(point[axis]);
    return !__any_sync(ALL_LANES, wrong);
}

enum class Range { NOT_FINITE, CLOSE, ORDINARY, FAR };

// A squared distance that may have left the precision's range.
template <typename Real>
struct Separation {
    using Scale = Scales<Real>;
    Range range;
    Real squared; // in the range's own scale

    static DEVICE_INLINE Separation of(const Real *a, const Real *b, int dims) {
        const Real plain = add_squares(Real(0), a, b, 0, dims);
        if (plain >= Scale::LEAST_NORMAL && plain <= Scale::GREATEST)
            return {Range::ORDINARY, plain};
        const bool close = plain < Scale::LEAST_NORMAL;
        Real sum = 0;
#pragma unroll 1
        for (int axis = 0; axis < dims; axis++) {
            if (!isfinite(a[axis]) || !isfinite(b[axis]))
                return {Range::NOT_FINITE, 0};
            sum = add_square(sum, close ? times(a[axis] - b[axis], Scale::MAGNIFIER)
                                        : times(a[axis], Scale::REDUCER) -
                                              times(b[axis], Scale::REDUCER));
        }
        return {close ? Range::CLOSE : Range::FAR, sum};
    }

    DEVICE_INLINE bool operator<(const Separation &other) const {
        return range != other.range ? range < other.range : squared < other.squared;
    }

    DEVICE_INLINE Real distance() const {
        return times(Real(sqrt(squared)), range == Range::CLOSE ? 1 / Scale::MAGNIFIER
                                          : range == Range::FAR ? 1 / Scale::REDUCER
                                                                : Real(1));
    }

    DEVICE_INLINE bool is_below(double max_distance) const {
        return range != Range::NOT_FINITE && (!isfinite(max_distance) || distance() < max_distance);
    }
};
