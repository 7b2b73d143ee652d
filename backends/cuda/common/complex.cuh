// Complex numbers that load and store as one vector.
#pragma once

#include "launch.cuh"

template <typename Real>
struct alignas(2 * sizeof(Real)) Complex {
    Real re;
    Real im;
};

template <typename Real>
DEVICE_INLINE Complex<Real> operator+(Complex<Real> a, Complex<Real> b) {
    return {a.re + b.re, a.im + b.im};
}

template <typename Real>
DEVICE_INLINE Complex<Real> operator-(Complex<Real> a, Complex<Real> b) {
    return {a.re - b.re, a.im - b.im};
}

template <typename Real>
DEVICE_INLINE Complex<Real> operator*(Complex<Real> a, Complex<Real> b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

template <typename Real>
DEVICE_INLINE Complex<Real> operator*(Complex<Real> a, Real b) {
    return {a.re * b, a.im * b};
}

template <typename Real>
DEVICE_INLINE Complex<Real> conjugate(Complex<Real> a) {
    return {a.re, -a.im};
}

// exp(i pi numerator / denominator), reduced in integers so that a large angle loses nothing.
template <typename Real>
DEVICE_INLINE Complex<Real> half_turns(int64_t numerator, int64_t denominator) {
    double sine = 0;
    double cosine = 0;
    const int64_t reduced = (numerator + denominator) % (2 * denominator) - denominator;
    sincospi(double(reduced) / double(denominator), &sine, &cosine);
    return {Real(cosine), Real(sine)};
}

// a * exp(i pi eighths / 8). With a constant angle, the easy cases cost less than a product.
template <typename Real>
DEVICE_INLINE Complex<Real> rotate(Complex<Real> a, int eighths) {
    const auto diagonal = Real(0.70710678118654752440);
    const auto near = Real(0.92387953251128675613);
    const auto far = Real(0.38268343236508977173);
    if (eighths & 8)
        a = {-a.re, -a.im};
    if (eighths & 4)
        a = {-a.im, a.re};
    switch (eighths & 3) {
    case 1:
        return a * Complex<Real>{near, far};
    case 2:
        return Complex<Real>{a.re - a.im, a.re + a.im} * diagonal;
    case 3:
        return a * Complex<Real>{far, near};
    default:
        return a;
    }
}
