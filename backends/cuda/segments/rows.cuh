// What the segments' kernels share.
#pragma once

#include "common/numbers.cuh"
#include "common/row_tiling.cuh"
#include "common/warp.cuh"
#include "kernels.h"

// Starts that divide rows into parts. They may be the caller's, and wrong.
struct Division {
    const void *starts; // null for one part
    geodet_dtype dtype;
    int parts;
    int rows;

    DEVICE_INLINE int start(int part) const {
        return starts ? int(min(max(read_number(starts, dtype, part), int64_t(0)), int64_t(rows)))
                      : part * rows;
    }

    // The last part from `low` to `high` that starts at or before the position; else `low`.
    DEVICE_INLINE int part_at(int position, int low, int high) const {
        while (low < high) {
            const int middle = high - (high - low) / 2;
            if (start(middle) <= position)
                low = middle;
            else
                high = middle - 1;
        }
        return low;
    }

    // The same among all parts, for a whole warp that asks for one position.
    DEVICE_INLINE int part_at_by_warp(int position) const {
        unsigned low = 0;
        for (auto span = unsigned(parts); span > 1;) {
            const unsigned step = (span + WARP - 1) / WARP;
            const unsigned own = threadIdx.x % WARP * step;
            const bool reached = own > 0 && own < span && start(int(low + own)) <= position;
            const unsigned passed = unsigned(count_bits(__ballot_sync(ALL_LANES, reached))) * step;
            low += passed;
            span = min(step, span - passed);
        }
        return int(low);
    }
};

struct SegmentJob : segment_job {
    // -1 for none.
    DEVICE_INLINE int segment_of(int64_t row, bool reports) const {
        const int64_t group = read_number(given.groups, given.group_dtype, row);
        if (uint64_t(group) < uint64_t(given.segments))
            return int(group);
        if (reports && !(group == -1 && given.allow_missing))
            record_fault(faults, SPI_FAULT_GROUP, row, group, given.segments);
        return -1;
    }

    DEVICE_INLINE Division division() const {
        return {starts, start_dtype, int(given.segments), int(given.rows)};
    }

    DEVICE_INLINE void check_offset(int64_t at) const {
        const int64_t offset = read_number(starts, start_dtype, at);
        const int64_t previous = at > 0 ? read_number(starts, start_dtype, at - 1) : 0;
        const bool leaves_rows =
            (at == 0 && offset != 0) || (at == given.segments && offset != given.rows);
        // An offset that is too large is to blame, and not the one after it.
        const bool falls = offset < 0 || (offset < previous && previous <= given.rows);
        if (falls || offset > given.rows || (leaves_rows && !given.allow_missing))
            record_fault(faults, SPI_FAULT_OFFSET, at, offset, given.rows);
    }
};

// E of geodet/segments.h, for t <= 0.
DEVICE_INLINE double exponential(double t) {
    if (!(t >= -708))
        return t < 0 ? 0 : t;
    const double n = rint(__dmul_rn(t, 0x1.71547652b82fep0));
    const double r = __dadd_rn(__dadd_rn(t, __dmul_rn(n, -0x1.62e42feep-1)),
                               __dmul_rn(n, -0x1.a39ef35793c76p-33));
    double factorial = 6227020800;
    double sum = 1 / factorial;
#pragma unroll
    for (int i = 13; i > 0; i--) {
        factorial /= i;
        sum = __dadd_rn(__dmul_rn(sum, r), 1 / factorial);
    }
    return __dmul_rn(sum, __longlong_as_double((int64_t(n) + 1023) << 52));
}

template <typename Format>
DEVICE_INLINE typename Format::Sum softmax_term(const SegmentJob &job, int64_t row, int64_t segment,
                                                int64_t column) {
    const int64_t columns = job.given.columns;
    return typename Format::Sum(
        exponential(load_value<Format>(job.given.input, row * columns + column) -
                    load_value<Format>(job.maxima, segment * columns + column)));
}
