// A candidate, as the searches rank it.
#pragma once

#include "points/rows.cuh"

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
