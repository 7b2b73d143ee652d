#include "latitudes.h"

#include "extended.h"

#include <math.h>
#include <stdbool.h>

static long double versine_of(long double theta) {
    return 2 * sinl(theta / 2) * sinl(theta / 2);
}

typedef struct legendre {
    long double value;
    long double slope; /* (1 - x^2) P'(x) / degree */
} legendre;

/* In v = 1 - x and in differences, since near the pole x has lost theta's digits. */
static legendre legendre_at(int64_t degree, long double v) {
    const extended versine = extend(v);
    extended value = extended_exact(1);
    extended difference = extended_exact(0);
    for (int64_t step = 1; step <= degree; step++) {
        const double l = (double)step;
        const extended pull = extended_multiply(extended_scale(2 * l - 1, versine), value);
        difference = extended_divide(extended_subtract(extended_scale(l - 1, difference), pull), l);
        value = extended_add(value, difference);
    }
    return (legendre){extended_value(value),
                      v * extended_value(value) - extended_value(difference)};
}

/* By Newton's method: a root of P(n) for Gauss, and of the derivative of P(n - 1) for Lobatto. */
static latitude gaussian(bool lobatto, int64_t rings, int64_t ring) {
    enum { MOST_STEPS = 20 };
    const int64_t n = rings - lobatto;
    const bool fixed = 2 * ring + 1 == rings || (lobatto && ring == 0);
    long double v = fixed ? ring > 0 || !lobatto
                          : versine_of(M_PIl * (ring + (lobatto ? 0.25L : 0.75L)) / (n + 0.5L));
    legendre p = legendre_at(n, v);
    for (int i = 0; i < MOST_STEPS && !fixed; i++) {
        const long double step =
            lobatto ? -p.slope / ((n + 1) * p.value) : p.value * v * (2 - v) / (n * p.slope);
        v += step;
        p = legendre_at(n, v);
        if (fabsl(step) * n <= 1e-11L * v) /* what is left is about its square */
            break;
    }
    const long double weight = lobatto ? 2 / (n * (n + 1) * p.value * p.value)
                                       : 2 * v * (2 - v) / (n * p.slope * n * p.slope);
    return (latitude){1 - v, v, weight};
}

/* Both rules integrate the cosine series that the rings interpolate. */
static latitude equiangular(bool poles, int64_t rings, int64_t ring) {
    const int64_t n = rings - poles;
    const long double theta = M_PIl * (ring + (poles ? 0 : 0.5L)) / n;
    cosine_wave wave = wave_start(cosl(2 * theta), sinl(2 * theta));
    extended sum = wave_next(&wave);
    for (int64_t k = 1; 2 * k <= n; k++) {
        const extended term = extended_scale(2 * k == n ? 1 : 2, wave_next(&wave));
        sum = extended_subtract(sum, extended_divide(term, (double)(4 * k * k - 1)));
    }
    const long double cosine = sinl(M_PIl * (rings - 1 - 2 * ring) / (2 * n));
    return (latitude){cosine, versine_of(theta),
                      (poles && ring == 0 ? 1 : 2) * extended_value(sum) / n};
}

latitude latitude_at(geodet_latitudes kind, int64_t rings, int64_t ring) {
    if (kind == GEODET_LATITUDES_GAUSS || kind == GEODET_LATITUDES_LOBATTO)
        return gaussian(kind == GEODET_LATITUDES_LOBATTO, rings, ring);
    return equiangular(kind == GEODET_LATITUDES_EQUIANGULAR, rings, ring);
}
