// Points and boxes in the plane, and the exact side of a line.
#pragma once

#include "common/numbers.cuh"
#include "kernels.h"

#include <cmath>

template <typename Real>
struct Vertex {
    Real x;
    Real y;
};

using Point = Vertex<double>;

template <typename Real>
DEVICE_INLINE Point widen(Vertex<Real> vertex) {
    return {vertex.x, vertex.y};
}

DEVICE_INLINE Point read_point(const void *data, geodet_dtype precision, int64_t row) {
    return precision == GEODET_FLOAT64 ? static_cast<const Point *>(data)[row]
                                       : widen(static_cast<const Vertex<float> *>(data)[row]);
}

DEVICE_INLINE Point read_point(const spi_plane_points &points, int64_t row) {
    return read_point(points.data, points.precision, row);
}

DEVICE_INLINE bool is_finite(Point point) {
    return isfinite(point.x) && isfinite(point.y);
}

DEVICE_INLINE Point operator-(Point a, Point b) {
    return {__dadd_rn(a.x, -b.x), __dadd_rn(a.y, -b.y)};
}

DEVICE_INLINE Point operator+(Point a, Point b) {
    return {__dadd_rn(a.x, b.x), __dadd_rn(a.y, b.y)};
}

DEVICE_INLINE Point operator*(Point a, double factor) {
    return {__dmul_rn(a.x, factor), __dmul_rn(a.y, factor)};
}

DEVICE_INLINE double dot(Point a, Point b) {
    return __dadd_rn(__dmul_rn(a.x, b.x), __dmul_rn(a.y, b.y));
}

DEVICE_INLINE double cross(Point a, Point b) {
    return __dadd_rn(__dmul_rn(a.x, b.y), -__dmul_rn(a.y, b.x));
}

template <typename Real>
struct alignas(16) Rectangle {
    Vertex<Real> low;
    Vertex<Real> high;

    static DEVICE_INLINE Rectangle around(Vertex<Real> vertex) { return {vertex, vertex}; }

    DEVICE_INLINE Rectangle with(const Rectangle &other) const {
        return {{fmin(low.x, other.low.x), fmin(low.y, other.low.y)},
                {fmax(high.x, other.high.x), fmax(high.y, other.high.y)}};
    }

    // Rounding is monotonic, so a box within another still is once both have grown.
    DEVICE_INLINE Rectangle<double> grown(double by) const {
        return {widen(low) - Point{by, by}, widen(high) + Point{by, by}};
    }

    template <typename Other>
    DEVICE_INLINE bool holds(Vertex<Other> vertex) const {
        return int(vertex.x >= low.x) & int(vertex.x <= high.x) & int(vertex.y >= low.y) &
               int(vertex.y <= high.y);
    }
};

// A product of two finite numbers, as an integer of at most 106 bits times a power of two.
struct Product {
    __int128_t digits = 1;
    int exponent = 0;

    DEVICE_INLINE Product(double a, double b) {
        multiply(a);
        multiply(b);
    }

    DEVICE_INLINE void multiply(double factor) {
        const int64_t bits = __double_as_longlong(factor);
        const int field = int(bits >> 52 & 0x7FF);
        const int64_t size = (bits & ((int64_t(1) << 52) - 1)) | int64_t(field > 0) << 52;
        digits *= bits < 0 ? -size : size;
        exponent += max(field, 1);
    }
};

// The determinant's six products are added from the largest scale down, for as long as those that
// are left could change the sign. No input overflows or underflows it.
inline __device__ __attribute__((noinline)) int exact_side(Point a, Point b, Point p) {
    const Product products[] = {{a.x, b.y},  {-a.y, b.x}, {b.x, p.y},
                                {-b.y, p.x}, {p.x, a.y},  {-p.y, a.x}};
    constexpr int DECIDING_BITS = 110;
    __int128_t sum = 0;
    int scale = 0;
    for (unsigned left = 0x3F; left;) {
        int next = __ffs(int(left)) - 1;
        for (int i = next + 1; i < 6; i++)
            next = (left >> i & 1) && products[i].exponent > products[next].exponent ? i : next;
        left ^= 1U << next;
        const int drop = scale - products[next].exponent;
        if (sum != 0) {
            if (drop >= DECIDING_BITS || (sum < 0 ? -sum : sum) >> (DECIDING_BITS - drop) != 0)
                break;
            sum *= __int128_t(1) << drop;
        }
        sum += products[next].digits;
        scale = products[next].exponent;
    }
    return int(sum > 0) - int(sum < 0);
}

// 1 if p is left of the line from a to b, -1 if it is right of it, and 0 if on it.
DEVICE_INLINE int side(Point a, Point b, Point p) {
    const double left = __dmul_rn(b.x - a.x, p.y - a.y);
    const double right = __dmul_rn(b.y - a.y, p.x - a.x);
    // Rounding costs less than 3.1 * 2^-53 of the sizes, and underflow less than the constant.
    if (fabs(left - right) > 0x1p-51 * (fabs(left) + fabs(right)) + 0x1p-1000)
        return left > right ? 1 : -1;
    return exact_side(a, b, p);
}
