#include "dipole.h"

#include <math.h>

typedef struct ring {
    int64_t pixels;
    double z;
    double sine;
    double shift; /* of the first pixel from longitude 0, in pixels */
} ring;

/* From 1 at the north pole to 4 nside - 1. */
static ring ring_at(int64_t nside, int64_t number) {
    const int64_t from_pole = number > 2 * nside ? 4 * nside - number : number;
    const double share = (double)from_pole / (double)nside;
    const double drop = from_pole < nside ? share * share / 3 : (2 * share - 1) / 3; /* 1 - |z| */
    return (ring){4 * (from_pole < nside ? from_pole : nside),
                  number > 2 * nside ? drop - 1 : 1 - drop, sqrt(drop * (2 - drop)),
                  from_pole < nside || (from_pole - nside) % 2 == 0 ? 0.5 : 0};
}

static void terms_at(const ring *along, int64_t place, double terms[DIPOLE_TERMS]) {
    const double longitude = 2 * M_PI * ((double)place + along->shift) / (double)along->pixels;
    terms[0] = 1;
    terms[1] = along->sine * cos(longitude);
    terms[2] = along->sine * sin(longitude);
    terms[3] = along->z;
}

/* Each row ends in its right-hand side. Extended precision, since a small patch of sky makes the
 * terms nearly alike. */
typedef long double normal_equations[DIPOLE_TERMS][DIPOLE_TERMS + 1];

static void add_ring(const ring *along, const double *values, const uint8_t *keep,
                     normal_equations sums) {
    for (int64_t place = 0; place < along->pixels; place++) {
        if (!keep[place])
            continue;
        double terms[DIPOLE_TERMS + 1] = {[DIPOLE_TERMS] = values[place]};
        terms_at(along, place, terms);
        for (int i = 0; i < DIPOLE_TERMS; i++)
            for (int j = i; j <= DIPOLE_TERMS; j++)
                sums[i][j] += (long double)terms[i] * terms[j];
    }
}

/* The matrix is symmetric and not negative, so elimination needs only its upper half. */
static bool solve(normal_equations sums, double factors[DIPOLE_TERMS]) {
    const long double least_pivot = 1e-14L * sums[0][0];
    for (int i = 0; i < DIPOLE_TERMS; i++) {
        if (sums[i][i] <= least_pivot)
            return false;
        for (int row = i + 1; row < DIPOLE_TERMS; row++)
            for (int j = row; j <= DIPOLE_TERMS; j++)
                sums[row][j] -= sums[i][row] / sums[i][i] * sums[i][j];
    }
    for (int i = DIPOLE_TERMS - 1; i >= 0; i--) {
        long double rest = sums[i][DIPOLE_TERMS];
        for (int j = i + 1; j < DIPOLE_TERMS; j++)
            rest -= sums[i][j] * factors[j];
        factors[i] = (double)(rest / sums[i][i]);
    }
    return true;
}

bool subtract_dipole(double *values, const uint8_t *keep, int64_t nside,
                     double factors[DIPOLE_TERMS]) {
    normal_equations sums = {{0}};
    for (int64_t number = 1, first = 0; number < 4 * nside; number++) {
        const ring along = ring_at(nside, number);
        add_ring(&along, values + first, keep + first, sums);
        first += along.pixels;
    }
    if (!solve(sums, factors))
        return false;
    for (int64_t number = 1; number < 4 * nside; number++) {
        const ring along = ring_at(nside, number);
        for (int64_t place = 0; place < along.pixels; place++, values++) {
            double terms[DIPOLE_TERMS];
            terms_at(&along, place, terms);
            for (int i = 0; i < DIPOLE_TERMS; i++)
                *values -= factors[i] * terms[i];
        }
    }
    return true;
}
