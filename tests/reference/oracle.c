#include "oracle.h"

#include <math.h>

direction pixel_centre(int64_t nside, int64_t pixel) {
    int64_t ring = 1;
    int64_t from_pole = 1;
    int64_t length = 4;
    while (pixel >= length) {
        pixel -= length;
        ring++;
        from_pole = ring <= 2 * nside ? ring : 4 * nside - ring;
        length = 4 * (from_pole < nside ? from_pole : nside);
    }
    const long double t = (long double)from_pole / nside;
    const long double depth = from_pole < nside ? t * t / 3 : (2 * t - 1) / 3;
    const long double offset = from_pole < nside || (ring - nside) % 2 == 0 ? 0.5L : 0;
    return (direction){ring <= 2 * nside ? 1 - depth : depth - 1, sqrtl(depth * (2 - depth)),
                       2 * M_PIl * (pixel + offset) / length};
}

/* From the unnormalised associated Legendre function, which long double has the range for. */
long double harmonic(int64_t l, int64_t m, direction at) {
    long double value = 1;
    for (int64_t k = 1; k <= m; k++)
        value *= -(2 * k - 1) * at.sine;
    long double previous = 0;
    for (int64_t k = m + 1; k <= l; k++) {
        const long double next = ((2 * k - 1) * at.z * value - (k + m - 1) * previous) / (k - m);
        previous = value;
        value = next;
    }
    long double square = (2 * l + 1) / (4 * M_PIl);
    for (int64_t k = l - m + 1; k <= l + m; k++)
        square /= k;
    return sqrtl(square) * value;
}

long double legendre_polynomial(int64_t l, long double x) {
    return harmonic(l, 0, (direction){.z = x}) / sqrtl((2 * l + 1) / (4 * M_PIl));
}

int64_t packed_index(int64_t lmax, int64_t l, int64_t m) {
    return m * (2 * lmax + 1 - m) / 2 + l;
}
