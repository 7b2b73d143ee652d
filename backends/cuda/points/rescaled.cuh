// Squared distances that leave the precision's range. The trees rank by the plain ones, so their
// results are looked over, and the rare wrong one is redone by brute force.
#pragma once

#include "tree.cuh"

#include <cfloat>

template <typename Real>
struct Scales {
    static constexpr bool NARROW = sizeof(Real) == 4;
    static constexpr Real LEAST_NORMAL = Real(NARROW ? FLT_MIN : DBL_MIN);
    static constexpr Real LEAST_ROOT = Real(NARROW ? 0x1p-63 : 0x1p-511);
    static constexpr Real GREATEST = Real(NARROW ? FLT_MAX : DBL_MAX);
    // Only below this can two numbers differ by too little to square.
    static constexpr Real TINY = Real(NARROW ? 0x1p-39 : 0x1p-458);
    static constexpr Real MAGNIFIER = Real(NARROW ? 0x1p100 : 0x1p600);
    static constexpr Real REDUCER = Real(NARROW ? 0x1p-66 : 0x1p-514);
};

enum class Range { NOT_FINITE, CLOSE, ORDINARY, FAR };

DEVICE_INLINE float times(float a, float b) {
    return __fmul_rn(a, b);
}

DEVICE_INLINE double times(double a, double b) {
    return __dmul_rn(a, b);
}

template <typename Real>
struct Separation {
    using Scale = Scales<Real>;
    Range range;
    Real squared; // in the range's own scale

    static DEVICE_INLINE Separation of(const Entry<Real> &a, const Entry<Real> &b) {
        const Real plain = squared_distance(a.at, b.at);
        if (plain >= Scale::LEAST_NORMAL && plain <= Scale::GREATEST)
            return {Range::ORDINARY, plain};
        if (!is_finite(a) || !is_finite(b))
            return {Range::NOT_FINITE, 0};
        const bool close = plain < Scale::LEAST_NORMAL;
        const auto along = [&](int axis) {
            return close ? times(a.at[axis] - b.at[axis], Scale::MAGNIFIER)
                         : times(a.at[axis], Scale::REDUCER) - times(b.at[axis], Scale::REDUCER);
        };
        return {close ? Range::CLOSE : Range::FAR, sum_of_squares(along(0), along(1), along(2))};
    }

    DEVICE_INLINE bool operator<(const Separation &other) const {
        return range != other.range ? range < other.range : squared < other.squared;
    }

    DEVICE_INLINE Real distance() const {
        return times(Real(sqrt(squared)), range == Range::CLOSE ? 1 / Scale::MAGNIFIER
                                          : range == Range::FAR ? 1 / Scale::REDUCER
                                                                : Real(1));
    }
};

// One finite query's stored neighbours, from `start` on.
template <typename Real>
class StoredNeighbours {
  public:
    DEVICE_INLINE StoredNeighbours(const search_job &job, const Cloud &cloud,
                                   const Entry<Real> &query, int64_t start)
        : job_(job), cloud_(cloud), query_(query), start_(start),
          distance_(static_cast<Real *>(job.distance) + start) {}

    DEVICE_INLINE bool are_wrong() const {
        for (int64_t i = 0; i < job_.k && distance_[i] <= Scales<Real>::LEAST_ROOT; i++)
            if (from(row_at(i)).squared > 0)
                return true;
        const int others = cloud_.rows - int(!job_.include_self);
        const int64_t expected = others < job_.k ? others : job_.k;
        return job_.squared_limit == Scales<Real>::GREATEST && expected > 0 &&
               row_at(expected - 1) < 0;
    }

    DEVICE_INLINE void redo() const {
        int found = 0;
        for (int row = cloud_.first; row < cloud_.first + cloud_.rows; row++) {
            const Separation<Real> apart = from(row);
            if (apart.range == Range::NOT_FINITE || (!job_.include_self && row == query_.row) ||
                (isfinite(job_.max_distance) && !(apart.distance() < job_.max_distance)))
                continue;
            int place = found;
            for (; place > 0 && apart < from(row_at(place - 1)); place--)
                set_row(place, row_at(place - 1));
            set_row(place, row);
            found += int(found < job_.k);
        }
        for (int64_t i = 0; i < job_.k; i++) {
            distance_[i] = i < found ? from(row_at(i)).distance() : Real(INFINITY);
            if (i >= found)
                set_row(i, -1);
        }
    }

  private:
    DEVICE_INLINE int row_at(int64_t i) const {
        return int(read_number(job_.index, job_.index_dtype, start_ + i));
    }
    DEVICE_INLINE void set_row(int64_t i, int row) const {
        if (i < job_.k)
            write_number(job_.index, job_.index_dtype, start_ + i, row);
    }
    DEVICE_INLINE Separation<Real> from(int row) const {
        return Separation<Real>::of(query_, read_point<Real>(job_.points, job_.dims, row));
    }

    const search_job &job_;
    Cloud cloud_;
    Entry<Real> query_;
    int64_t start_;
    Real *distance_;
};
