// Transforms of a few points in registers, from natural order to natural order.
#pragma once

#include "shared_fft.cuh"

template <int N, typename Real>
DEVICE_INLINE void small_dft(Complex<Real> (&v)[N]);

template <typename Real>
DEVICE_INLINE void dft_of_three(Complex<Real> (&v)[3]) {
    const Complex<Real> middle = v[0] - (v[1] + v[2]) * Real(0.5);
    const Complex<Real> turned = rotate(v[1] - v[2], 4) * Real(0.86602540378443864676);
    v[0] = v[0] + (v[1] + v[2]);
    v[1] = middle + turned;
    v[2] = middle - turned;
}

template <typename Real>
DEVICE_INLINE void dft_of_five(Complex<Real> (&v)[5]) {
    const Real cosines[] = {Real(0.30901699437494742410), Real(-0.80901699437494742410)};
    const Real sines[] = {Real(0.95105651629515357212), Real(0.58778525229247312917)};
    const Complex<Real> sums[] = {v[1] + v[4], v[2] + v[3]};
    const Complex<Real> turned[] = {rotate(v[1] - v[4], 4), rotate(v[2] - v[3], 4)};
#pragma unroll
    for (int k = 0; k < 2; k++) {
        const Complex<Real> even = v[0] + sums[0] * cosines[k] + sums[1] * cosines[1 - k];
        const Complex<Real> odd =
            turned[0] * sines[k] + turned[1] * (k == 0 ? sines[1] : -sines[0]);
        v[1 + k] = even + odd;
        v[4 - k] = even - odd;
    }
    v[0] = v[0] + (sums[0] + sums[1]);
}

// Good's mapping: with coprime factors there are no twiddles.
template <int A, int B, typename Real>
DEVICE_INLINE void dft_of_product(Complex<Real> (&v)[A * B]) {
    Complex<Real> columns[B][A];
    Complex<Real> rows[A][B];
#pragma unroll
    for (int b = 0; b < B; b++) {
#pragma unroll
        for (int a = 0; a < A; a++)
            columns[b][a] = v[(B * a + A * b) % (A * B)];
        small_dft(columns[b]);
    }
#pragma unroll
    for (int a = 0; a < A; a++) {
#pragma unroll
        for (int b = 0; b < B; b++)
            rows[a][b] = columns[b][a];
        small_dft(rows[a]);
    }
#pragma unroll
    for (int k = 0; k < A * B; k++)
        v[k] = rows[k % A][k % B];
}

// With the exponent +. N is at most 16, and has no factor 7, 9, 11 or 13.
template <int N, typename Real>
DEVICE_INLINE void small_dft(Complex<Real> (&v)[N]) {
    if constexpr (N == 3) {
        dft_of_three(v);
    } else if constexpr (N == 5) {
        dft_of_five(v);
    } else if constexpr ((N & (N - 1)) != 0) {
        constexpr int ODD = N % 3 == 0 ? 3 : 5;
        dft_of_product<ODD, N / ODD>(v);
    } else if constexpr (N > 1) {
        constexpr int BITS = 1 + int(N >= 4) + int(N >= 8) + int(N >= 16);
        Complex<Real> reversed[N];
#pragma unroll
        for (int i = 0; i < N; i++)
            reversed[i] = v[i];
        butterfly<BITS, true>(reversed);
#pragma unroll
        for (int i = 0; i < N; i++)
            v[i] = reversed[reverse_small(i, BITS)];
    }
}

// With the exponent -.
template <int N, typename Real>
DEVICE_INLINE void small_dft_adjoint(Complex<Real> (&v)[N]) {
    small_dft(v);
#pragma unroll
    for (int k = 1; 2 * k < N; k++) {
        const Complex<Real> kept = v[k];
        v[k] = v[N - k];
        v[N - k] = kept;
    }
}
