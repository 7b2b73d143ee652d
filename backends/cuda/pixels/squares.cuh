// Counting through square faces: their insides, and the rims around those.
#pragma once

#include "common/launch.cuh"

// For numbers below 2^31.
struct Divisor {
    int value;
    int shift;
    uint32_t factor;

    DEVICE_INLINE int divide(int number) const {
        return int(uint64_t(uint32_t(number)) * factor >> shift);
    }
    // Leaves the remainder.
    DEVICE_INLINE int take(int &number) const {
        const int quotient = divide(number);
        number -= quotient * value;
        return quotient;
    }
};

inline Divisor divisor_of(int64_t given) {
    const int64_t value = larger(given, 1);
    const int shift = 31 + log2_up(value);
    return {int(value), shift, uint32_t(divide_up(int64_t(1) << shift, value))};
}

// Squares that lie end to end, each an inside with a rim around it. Lengths are in units.
struct Squares {
    Divisor size;
    Divisor row;
    Divisor rim_size;
    Divisor rim_in_row; // of one that crosses the inside
    int width;          // in rows
    int inside;         // in rows
    int inside_row;

    DEVICE_INLINE int inside_before(int offset) const {
        const int square = size.take(offset);
        const int rows = row.take(offset) - width;
        const int own = min(max(offset - rim_in_row.value / 2, 0), inside_row);
        return (square * inside + min(max(rows, 0), inside)) * inside_row +
               (rows >= 0 && rows < inside ? own : 0);
    }

    // The offset of a unit of one square's rim.
    DEVICE_INLINE int rim_offset(int number) const {
        const int beyond = number - width * row.value + rim_in_row.value / 2;
        return number + min(rim_in_row.divide(max(beyond, 0)), inside) * inside_row;
    }
};

inline Squares squares_of(int64_t side, int64_t width, int64_t depth) {
    const int64_t inside = larger(side - 2 * width, 0);
    return {divisor_of(side * side * depth),
            divisor_of(side * depth),
            divisor_of((side * side - inside * inside) * depth),
            divisor_of(2 * width * depth),
            int(width),
            int(inside),
            int(inside * depth)};
}

// The four corners of each square's rim, pushed together into a smaller square. A unit is a pixel.
struct Corners {
    const Squares &whole;
    const Divisor &row;
    const Divisor &size;

    DEVICE_INLINE int before(int offset) const {
        const int square = whole.size.take(offset);
        const int rows = whole.row.take(offset);
        const auto pushed = [&](int at) {
            return at - min(max(at - whole.width, 0), whole.inside);
        };
        const bool crosses = rows >= whole.width && rows < whole.width + whole.inside;
        return square * size.value + pushed(rows) * row.value + (crosses ? 0 : pushed(offset));
    }

    // From a number among the corners to that among the rims.
    DEVICE_INLINE int rim_number(int number) const {
        const int square = size.take(number);
        const int rows = row.take(number);
        const int skipped = int(number >= whole.width) + (rows >= whole.width ? row.value : 0);
        return square * whole.rim_size.value + rows * whole.row.value + number +
               skipped * whole.inside;
    }
};
