/* Numbers with more digits than a double, for loops whose work grows as the square of the rings.
 * x86 has them in hardware. Elsewhere a long double is emulated, and a pair of doubles is faster.
 */
#pragma once

#include <float.h>
#include <math.h>

#if LDBL_MANT_DIG == 64 && !defined(GEODET_PAIRS_OF_DOUBLES)

typedef long double extended;

static inline extended extend(long double x) {
    return x;
}

static inline long double extended_value(extended x) {
    return x;
}

static inline extended extended_exact(double x) {
    return x;
}

static inline double extended_rounded(extended x) {
    return (double)x;
}

static inline extended extended_add(extended a, extended b) {
    return a + b;
}

static inline extended extended_subtract(extended a, extended b) {
    return a - b;
}

static inline extended extended_multiply(extended a, extended b) {
    return a * b;
}

static inline extended extended_divide(extended a, double b) {
    return a / b;
}

#else

typedef struct extended {
    double high, low;
} extended;

static inline extended extend(long double x) {
    return (extended){(double)x, (double)(x - (double)x)};
}

static inline long double extended_value(extended x) {
    return (long double)x.high + x.low;
}

static inline extended extended_exact(double x) {
    return (extended){x, 0};
}

static inline double extended_rounded(extended x) {
    return x.high;
}

/* Knuth's sum, which loses nothing. */
static inline extended extended_sum_of(double a, double b) {
    const double sum = a + b;
    const double from_b = sum - a;
    return (extended){sum, (a - (sum - from_b)) + (b - from_b)};
}

static inline extended extended_add(extended a, extended b) {
    const extended sum = extended_sum_of(a.high, b.high);
    return extended_sum_of(sum.high, sum.low + (a.low + b.low));
}

static inline extended extended_subtract(extended a, extended b) {
    return extended_add(a, (extended){-b.high, -b.low});
}

static inline extended extended_multiply(extended a, extended b) {
    const double product = a.high * b.high;
    return extended_sum_of(product,
                           fma(a.high, b.high, -product) + (a.high * b.low + a.low * b.high));
}

static inline extended extended_divide(extended a, double b) {
    const double quotient = a.high / b;
    return extended_sum_of(quotient, (fma(-quotient, b, a.high) + a.low) / b);
}

#endif

static inline extended extended_scale(double factor, extended x) {
    return extended_multiply(extended_exact(factor), x);
}

/* Yields cos(k angle) for k = 0, 1, ... by rotation, which is accurate at every angle. */
typedef struct cosine_wave {
    extended cosine, sine, step_cosine, step_sine;
} cosine_wave;

static inline cosine_wave wave_start(long double cosine, long double sine) {
    return (cosine_wave){extended_exact(1), extended_exact(0), extend(cosine), extend(sine)};
}

static inline extended wave_next(cosine_wave *wave) {
    const extended cosine = wave->cosine;
    wave->cosine = extended_subtract(extended_multiply(cosine, wave->step_cosine),
                                     extended_multiply(wave->sine, wave->step_sine));
    wave->sine = extended_add(extended_multiply(cosine, wave->step_sine),
                              extended_multiply(wave->sine, wave->step_cosine));
    return cosine;
}
