// What the two stages of a search in many dimensions agree on.
#pragma once

#include "points/rows.cuh"

// Coordinates in float16 that stand together, of which each of four lanes loads eight.
constexpr int CHUNK = 32;

// What a point's squared slip counts in a bound. It is over 1 + 1 / t, where t = 2^-10 splits the
// square of a sum: (x + slip)^2 <= (1 + t) x^2 + (1 + 1 / t) slip^2.
constexpr double SLIP_WEIGHT = 1100;

// The error of a squared distance from the tensor cores, over the two squared norms. Each addition
// is cut to at least 24 bits of its largest term, and this is twice what that allows.
DEVICE_INLINE double product_error(int dims) {
    return (dims + 16) * 0x1p-21;
}

DEVICE_INLINE const double *frame_of(const search_job &job, int cloud) {
    return job.filter.frames + int64_t(cloud) * (job.dims + 1);
}
