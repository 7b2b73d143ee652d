// Squared distances that leave the precision's range. The trees rank by the plain ones, so their
// results are looked over, and the rare wrong one is redone by brute force.
#pragma once

#include "points/rows.cuh"

// One finite query's stored neighbours.
template <typename Real>
class StoredNeighbours {
  public:
    DEVICE_INLINE StoredNeighbours(const search_job &job, const Cloud &cloud, int query)
        : job_(job), cloud_(cloud), query_(query), start_(query * job.k),
          distance_(static_cast<Real *>(job.distance) + start_) {}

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
            if (!apart.is_below(job_.max_distance) || (!job_.include_self && row == query_))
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
        return Separation<Real>::of(row_of<Real>(job_.query_points, job_.dims, query_),
                                    row_of<Real>(job_.points, job_.dims, row), job_.dims);
    }

    const search_job &job_;
    Cloud cloud_;
    int query_;
    int64_t start_;
    Real *distance_;
};
