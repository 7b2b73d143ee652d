/* Degree 8000, where sin(theta)^m underflows and a recurrence in cos(theta) loses its digits. */
#include "oracle.h"
#include "support.h"

#include <math.h>
#include <string.h>

enum { DEGREE = 8000 };

static const double tenth_of_contract = 1e-16 * (DEGREE + 64);

/* The sum over m of Y(l, m, p) conj(Y(l, m, q)) is (2 l + 1) P(l, cos(angle)) / 4 pi. */
static void addition_theorem(void) {
    enum { NSIDE = 6, PIXELS = 12 * NSIDE * NSIDE, SOURCE = 17 };
    const geodet_sht_options options = test_sht_options(DEGREE, GEODET_FLOAT64);
    geodet_sht *plan = test_plan("reference", GEODET_HOST, NSIDE, &options);
    const int64_t count = geodet_coefficient_count(DEGREE, DEGREE, GEODET_LAYOUT_PACKED);
    geodet_array sets = test_array(GEODET_COMPLEX128, GEODET_HOST, 1, count);
    geodet_array map = test_array(GEODET_FLOAT64, GEODET_HOST, 1, PIXELS);
    memset(map.data, 0, (size_t)test_array_bytes(&map));
    ((double *)map.data)[SOURCE] = 1;
    EXPECT_OK(geodet_sht_adjoint(plan, &map, &sets, NULL));
    for (int64_t m = 0; m < DEGREE; m++)
        memset((double *)sets.data + 2 * packed_index(DEGREE, m, m), 0,
               (size_t)(DEGREE - m) * 2 * sizeof(double));
    EXPECT_OK(geodet_sht_synthesis(plan, &sets, &map, NULL));

    const direction q = pixel_centre(NSIDE, SOURCE);
    const long double peak = (2 * DEGREE + 1) / (4 * M_PIl);
    for (int64_t pixel = 0; pixel < PIXELS; pixel++) {
        const direction p = pixel_centre(NSIDE, pixel);
        long double cosine = p.z * q.z + p.sine * q.sine * cosl(p.phi - q.phi);
        if (fabsl(cosine) > 1 - 1e-15L) /* the source, or opposite it: P is too steep there */
            cosine = roundl(cosine);
        const long double expected = legendre_polynomial(DEGREE, cosine);
        EXPECT_AT_MOST((double)fabsl(test_real_at(&map, pixel) / peak - expected), 5e-14);
    }
    geodet_array_free(&sets);
    geodet_array_free(&map);
    geodet_sht_destroy(plan);
}

/* In double, the textbook recurrence is off by about 1e-10 on the first of these rings. */
static void near_the_poles(int64_t m) {
    const int64_t nside = 256;
    const int64_t pixels = 12 * nside * nside;
    geodet_sht_options options = test_sht_options(DEGREE, GEODET_FLOAT64);
    options.mmax = m;
    geodet_sht *plan = test_plan("reference", GEODET_HOST, nside, &options);
    const int64_t count = geodet_coefficient_count(DEGREE, m, GEODET_LAYOUT_PACKED);
    geodet_array sets = test_array(GEODET_COMPLEX128, GEODET_HOST, 1, count);
    geodet_array map = test_array(GEODET_FLOAT64, GEODET_HOST, 1, pixels);
    memset(sets.data, 0, (size_t)test_array_bytes(&sets));
    ((double *)sets.data)[2 * packed_index(DEGREE, DEGREE, m)] = m == 0 ? 1 : 0.5;
    EXPECT_OK(geodet_sht_synthesis(plan, &sets, &map, NULL));
    for (int64_t ring = 1; ring <= 40; ring++) {
        const int64_t north = 2 * ring * (ring - 1);
        for (int side = 0; side < 2; side++) {
            const int64_t pixel = side ? pixels - 1 - north : north;
            const direction at = pixel_centre(nside, pixel);
            const long double expected = harmonic(DEGREE, m, at) * cosl(m * at.phi);
            const long double envelope = 1 / (M_PIl * sqrtl(at.sine));
            EXPECT_AT_MOST((double)(fabsl(test_real_at(&map, pixel) - expected) / envelope),
                           tenth_of_contract);
        }
    }
    geodet_array_free(&sets);
    geodet_array_free(&map);
    geodet_sht_destroy(plan);
}

int main(void) {
    addition_theorem();
    near_the_poles(0);
    near_the_poles(1);
    near_the_poles(24);
    return 0;
}
