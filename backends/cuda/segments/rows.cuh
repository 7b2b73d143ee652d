// What the segments' kernels share.
#pragma once

#include "common/numbers.cuh"
#include "common/row_tiling.cuh"
#include "kernels.h"

struct SegmentJob : segment_job {
    RowTiling tiling;
    int level;

    // -1 for none.
    DEVICE_INLINE int segment_of(int64_t row, bool reports) const {
        const int64_t group = read_number(given.groups, given.group_dtype, row);
        if (uint64_t(group) < uint64_t(given.segments))
            return int(group);
        if (reports && !(group == -1 && given.allow_missing))
            record_fault(faults, SPI_FAULT_GROUP, row, group, given.segments);
        return -1;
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
