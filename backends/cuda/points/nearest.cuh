// One thread's k nearest so far. Each list starts full of a mark that any kept neighbour beats.
#pragma once

#include "rescaled.cuh"

template <typename Real>
struct Neighbour {
    Real squared;
    int row;

    // Without branches, and not for NaN. In float32 it is one comparison of 64-bit integers.
    DEVICE_INLINE bool operator<(const Neighbour &other) const {
        if constexpr (sizeof(Real) == 4)
            return key() < other.key();
        else
            return int(squared < other.squared) |
                   (int(squared == other.squared) & int(row < other.row));
    }

    DEVICE_INLINE int64_t key() const {
        return int64_t(uint64_t(__float_as_uint(float(squared))) << 32 | uint32_t(row));
    }
};

template <typename Real>
DEVICE_INLINE void store_neighbour(const search_job &job, int64_t at, Neighbour<Real> neighbour) {
    const bool missing = neighbour.row == INT_MAX;
    write_number(job.index, job.index_dtype, at, missing ? -1 : neighbour.row);
    static_cast<Real *>(job.distance)[at] =
        missing ? Real(INFINITY) : Real(sqrt(neighbour.squared));
}

// Sorted, in registers. For k below SLOTS, the first slots hold what nothing beats.
template <typename Real, int SLOTS>
class ShortList {
  public:
    DEVICE_INLINE ShortList(const search_job &job, int64_t) {
#pragma unroll
        for (int i = 0; i < SLOTS; i++)
            slots_[i] = {i < SLOTS - job.k ? Real(-INFINITY) : Real(job.squared_limit), INT_MAX};
    }

    DEVICE_INLINE Neighbour<Real> worst() const {
        return slots_[SLOTS - 1];
    }

    DEVICE_INLINE void insert(const search_job &, Neighbour<Real> neighbour) {
        bool beats_this = true;
#pragma unroll
        for (int i = SLOTS - 1; i > 0; i--) {
            const bool beats_previous = neighbour < slots_[i - 1];
            slots_[i].squared = beats_previous ? slots_[i - 1].squared
                                : beats_this   ? neighbour.squared
                                               : slots_[i].squared;
            slots_[i].row = beats_previous ? slots_[i - 1].row
                            : beats_this   ? neighbour.row
                                           : slots_[i].row;
            beats_this = beats_previous;
        }
        if (beats_this)
            slots_[0] = neighbour;
    }

    DEVICE_INLINE void finish(const search_job &job, int64_t start) const {
#pragma unroll
        for (int i = 0; i < SLOTS; i++) {
            if (i >= SLOTS - job.k)
                store_neighbour(job, start + job.k - SLOTS + i, slots_[i]);
        }
    }

    // Whether a neighbour is missing with no limit, or is too near to square and is not `own_row`.
    DEVICE_INLINE bool may_be_out_of_range(int own_row) const {
        bool doubt = worst().row == INT_MAX && worst().squared == Scales<Real>::GREATEST;
#pragma unroll
        for (const Neighbour<Real> &slot : slots_)
            doubt |= int(slot.squared <= Scales<Real>::LEAST_NORMAL) & int(slot.row != own_row) &
                     int(slot.row != INT_MAX);
        return doubt;
    }

  private:
    Neighbour<Real> slots_[SLOTS];
};

// A heap with the worst on top, in the query's own rows of the output. `start` is -1 for no query.
template <typename Real>
class LongList {
  public:
    DEVICE_INLINE LongList(const search_job &job, int64_t start)
        : start_(start), worst_{Real(job.squared_limit), INT_MAX} {
        for (int64_t i = 0; start >= 0 && i < job.k; i++)
            set(job, i, worst_);
    }

    DEVICE_INLINE Neighbour<Real> worst() const { return worst_; }

    DEVICE_INLINE void insert(const search_job &job, Neighbour<Real> neighbour) {
        replace_top(job, neighbour, job.k);
        worst_ = get(job, 0);
    }

    DEVICE_INLINE void finish(const search_job &job, int64_t) {
        for (int64_t last = job.k - 1; last >= 0; last--) {
            const Neighbour<Real> top = get(job, 0);
            replace_top(job, get(job, last), last);
            store_neighbour(job, start_ + last, top);
        }
    }

    DEVICE_INLINE bool may_be_out_of_range(int) const { return true; }

  private:
    DEVICE_INLINE Neighbour<Real> get(const search_job &job, int64_t i) const {
        const int64_t at = start_ + i;
        return {static_cast<Real *>(job.distance)[at],
                int(read_number(job.index, job.index_dtype, at))};
    }

    DEVICE_INLINE void set(const search_job &job, int64_t i, Neighbour<Real> neighbour) const {
        static_cast<Real *>(job.distance)[start_ + i] = neighbour.squared;
        write_number(job.index, job.index_dtype, start_ + i, neighbour.row);
    }

    DEVICE_INLINE void replace_top(const search_job &job, Neighbour<Real> neighbour,
                                   int64_t size) const {
        int64_t hole = 0;
        for (int64_t child = 1; child < size; hole = child, child = 2 * child + 1) {
            Neighbour<Real> worse = get(job, child);
            if (child + 1 < size && worse < get(job, child + 1))
                worse = get(job, ++child);
            if (!(neighbour < worse))
                break;
            set(job, hole, worse);
        }
        set(job, hole, neighbour);
    }

    int64_t start_;
    Neighbour<Real> worst_;
};
