#include "latitudes.h"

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
    long double value = 1;
    long double difference = 0;
    for (int64_t l = 1; l <= degree; l++) {
        difference = ((l - 1) * difference - (2 * l - 1) * v * value) / l;
        value += difference;
    }
    return (legendre){value, v * value - difference};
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
    const long double step_re = cosl(2 * theta);
    const long double step_im = sinl(2 * theta);
    long double re = 1;
    long double im = 0;
    long double sum = 1;
    for (int64_t k = 1; 2 * k <= n; k++) {
        const long double next_re = re * step_re - im * step_im;
        im = re * step_im + im * step_re;
        re = next_re;
        sum -= (2 * k == n ? 1 : 2) * re / (4 * k * k - 1);
    }
    const long double cosine = sinl(M_PIl * (rings - 1 - 2 * ring) / (2 * n));
    return (latitude){cosine, versine_of(theta), (poles && ring == 0 ? 1 : 2) * sum / n};
}

latitude latitude_at(geodet_latitudes kind, int64_t rings, int64_t ring) {
    if (kind == GEODET_LATITUDES_GAUSS || kind == GEODET_LATITUDES_LOBATTO)
        return gaussian(kind == GEODET_LATITUDES_LOBATTO, rings, ring);
    return equiangular(kind == GEODET_LATITUDES_EQUIANGULAR, rings, ring);
}
