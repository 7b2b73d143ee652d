/* The transforms against the tabulated harmonics, and against sums over every pixel and mode. */
#include "oracle.h"
#include "problem.h"

#include <math.h>
#include <string.h>

static long double tabulated(int64_t l, int64_t m, direction at) {
    const long double z = at.z;
    const long double s = at.sine;
    const long double table[4][4] = {
        {0.5L},
        {sqrtl(3) / 2 * z, -sqrtl(1.5L) / 2 * s},
        {sqrtl(5) / 4 * (3 * z * z - 1), -sqrtl(7.5L) / 2 * s * z, sqrtl(7.5L) / 4 * s * s},
        {sqrtl(7) / 4 * (5 * z * z - 3) * z, -sqrtl(21) / 8 * s * (5 * z * z - 1),
         sqrtl(52.5L) / 4 * s * s * z, -sqrtl(35) / 8 * s * s * s}};
    return table[l][m] / sqrtl(M_PIl);
}

/* What a(l, m) = re + i im and its conjugate at -m add to a pixel, over lambda(l, m). */
static long double wave(int64_t m, long double phi, long double re, long double im) {
    return m == 0 ? re : 2 * (re * cosl(m * phi) - im * sinl(m * phi));
}

static void single_modes(int64_t nside) {
    const geodet_sht_options options = test_sht_options(3, GEODET_FLOAT64);
    test_problem it = test_problem_create("reference", GEODET_HOST, nside, &options, 1);
    double *a = it.sets.data;
    for (int64_t l = 0; l <= 3; l++) {
        for (int64_t m = 0; m <= l; m++) {
            memset(a, 0, (size_t)test_array_bytes(&it.sets));
            a[2 * packed_index(3, l, m)] = 0.75;
            a[2 * packed_index(3, l, m) + 1] = -0.5;
            EXPECT_OK(test_problem_run(&it, GEODET_OPERATION_SYNTHESIS, NULL));
            for (int64_t p = 0; p < it.info.pixels; p++) {
                const direction at = pixel_centre(nside, p);
                const long double expected = tabulated(l, m, at) * wave(m, at.phi, 0.75, -0.5);
                EXPECT_AT_MOST((double)fabsl(test_real_at(&it.map_out, p) - expected), 2e-15);
            }
        }
    }
    test_problem_destroy(&it);
}

static void direct_sums(int64_t nside, int64_t lmax, int64_t mmax) {
    geodet_sht_options options = test_sht_options(lmax, GEODET_FLOAT64);
    options.mmax = mmax;
    test_problem it = test_problem_create("reference", GEODET_HOST, nside, &options, 1);
    geodet_array map = test_array(GEODET_FLOAT64, GEODET_HOST, 1, it.info.pixels);
    geodet_array sets = test_array(GEODET_COMPLEX128, GEODET_HOST, 1, it.info.coefficients);
    memset(sets.data, 0, (size_t)test_array_bytes(&sets));
    const double *a = it.sets.data;
    double *adjoint = sets.data;
    for (int64_t p = 0; p < it.info.pixels; p++) {
        const direction at = pixel_centre(nside, p);
        long double sum = 0;
        for (int64_t m = 0; m <= mmax; m++) {
            for (int64_t l = m; l <= lmax; l++) {
                const int64_t i = 2 * packed_index(lmax, l, m);
                const long double lambda = harmonic(l, m, at);
                sum += lambda * wave(m, at.phi, a[i], a[i + 1]);
                adjoint[i] += (double)(test_real_at(&it.map, p) * lambda * cosl(m * at.phi));
                adjoint[i + 1] -= (double)(test_real_at(&it.map, p) * lambda * sinl(m * at.phi));
            }
        }
        ((double *)map.data)[p] = (double)sum;
    }
    EXPECT_OK(test_problem_run(&it, GEODET_OPERATION_SYNTHESIS, NULL));
    EXPECT_OK(test_problem_run(&it, GEODET_OPERATION_ADJOINT, NULL));
    const double tenth_of_contract = 1e-16 * ((double)lmax + 64);
    EXPECT_AT_MOST(test_relative_distance(&it.map_out, &map), tenth_of_contract);
    EXPECT_AT_MOST(test_relative_distance(&it.sets_out, &sets), tenth_of_contract);
    geodet_array_free(&map);
    geodet_array_free(&sets);
    test_problem_destroy(&it);
}

int main(void) {
    for (int64_t nside = 1; nside <= 5; nside++) {
        single_modes(nside);
        for (int64_t lmax = 0; lmax <= 4 * nside; lmax += nside)
            direct_sums(nside, lmax, lmax);
    }
    direct_sums(2, 70, 70); /* orders that wrap around a ring many times */
    direct_sums(7, 40, 9);
    direct_sums(67, 3, 0); /* more than one block of rings on each side of the polar boundary */
    direct_sums(33, 4, 3);
    return 0;
}
