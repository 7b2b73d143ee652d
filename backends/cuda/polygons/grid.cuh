// From coordinates to the grid's buckets. Every step is monotonic, so a point in a box is in one
// of the box's cells.
#pragma once

#include "locate.cuh"

// A level is the biased exponent of its cells' width. One cell of the last holds everything.
constexpr int FINEST_LEVEL = 1;
constexpr int COARSEST_LEVEL = 2046;

struct GridCell {
    int64_t x;
    int64_t y;
};

DEVICE_INLINE GridCell cell_of(Point point, int level) {
    const Point scaled = point * __longlong_as_double(int64_t(COARSEST_LEVEL - level) << 52);
    const auto whole = [](double value) {
        return int64_t(floor(fmin(fmax(value, -0x1p62), 0x1p62)));
    };
    return {whole(scaled.x), whole(scaled.y)};
}

// Rows are a golden part of the table apart, so cells that touch never share a bucket.
DEVICE_INLINE uint32_t bucket_of(GridCell cell, int level, int bits) {
    const uint32_t stride = 0x9E3779B9U >> (32 - bits) | 1;
    return (uint32_t(cell.x) + uint32_t(cell.y) * stride + uint32_t(level) * 0x85EBCA6BU) &
           ((1U << bits) - 1);
}
