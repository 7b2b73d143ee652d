/* Stockham's transform of one sequence in each lane. It needs no shuffle, so even the shortest ring
 * fills the vector units. */
#include "lanes.h"

INLINE void three_point_transform(number *x) {
    const number sum = plus(x[1], x[2]);
    const number along = minus(x[0], scaled(sum, (real)0.5));
    const number across = scaled(minus(x[1], x[2]), (real)0.86602540378443864676);
    x[0] = plus(x[0], sum);
    x[1] = minus_i(along, across);
    x[2] = plus_i(along, across);
}

INLINE void five_point_transform(number *x) {
    /* Of one fifth of a turn, and of two. */
    const real cosines[] = {(real)0.30901699437494742410, (real)-0.80901699437494742410};
    const real sines[] = {(real)0.95105651629515357212, (real)0.58778525229247312917};
    const number sums[] = {plus(x[1], x[4]), plus(x[2], x[3])};
    const number differences[] = {minus(x[1], x[4]), minus(x[2], x[3])};
    UNROLLED for (int i = 0; i < 2; i++) {
        const number along =
            plus(plus(x[0], scaled(sums[0], cosines[i])), scaled(sums[1], cosines[1 - i]));
        const number across = plus(scaled(differences[0], sines[i]),
                                   scaled(differences[1], i ? -sines[0] : sines[1]));
        x[1 + i] = minus_i(along, across);
        x[4 - i] = plus_i(along, across);
    }
    x[0] = plus(x[0], plus(sums[0], sums[1]));
}

INLINE void small_transform(number *x, int radix) {
    if (radix == 2) {
        const number sum = plus(x[0], x[1]);
        x[1] = minus(x[0], x[1]);
        x[0] = sum;
    } else if (radix == 3) {
        three_point_transform(x);
    } else if (radix == 4) {
        four_point_transform(x);
    } else {
        five_point_transform(x);
    }
}

/* For one position in each of `count` interleaved sequences. */
INLINE void butterflies(const fft_plan *plan, int radix, int64_t count, int64_t position,
                        bool turns, const number *restrict from, number *restrict to) {
    const int64_t part = plan->length / radix;
    const int64_t first = position * count;
    phasor twiddles[5];
    UNROLLED for (int i = 1; i < radix; i++) twiddles[i] = plan->roots[i * first];
    for (int64_t sequence = 0; sequence < count; sequence++) {
        number x[5];
        UNROLLED for (int i = 0; i < radix; i++) x[i] = from[first + sequence + i * part];
        small_transform(x, radix);
        UNROLLED for (int i = 0; i < radix; i++) to[radix * first + i * count + sequence] =
            turns && i ? rotated(x[i], twiddles[i]) : x[i];
    }
}

/* Splits each of `count` sequences into `radix` shorter ones. */
INLINE int split(const fft_plan *plan, int radix, int64_t count, const number *from, number *to) {
    butterflies(plan, radix, count, 0, false, from, to);
    for (int64_t position = 1; position * count * radix < plan->length; position++)
        butterflies(plan, radix, count, position, true, from, to);
    return radix;
}

number *lanes_fft(const fft_plan *plan, number *data, number *spare) {
    for (int64_t count = 1; count < plan->length;) {
        const int64_t left = plan->length / count;
        count *= left % 4 == 0   ? split(plan, 4, count, data, spare)
                 : left % 2 == 0 ? split(plan, 2, count, data, spare)
                 : left % 3 == 0 ? split(plan, 3, count, data, spare)
                                 : split(plan, 5, count, data, spare);
        number *const result = spare;
        spare = data;
        data = result;
    }
    return data;
}
