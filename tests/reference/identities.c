/* What must hold between two results: adjointness, the two layouts, and the two precisions. */
#include "oracle.h"
#include "problem.h"

#include <math.h>

/* <S a, keep map> = <a, adjoint(keep map)>, where each m above 0 also stands for -m. */
static void expect_adjoint(const test_problem *it, const uint8_t *keep, double weight) {
    long double over_pixels = 0;
    long double squares = 0;
    for (int64_t p = 0; p < it->info.pixels; p++) {
        if (keep && !keep[p])
            continue;
        const double term = weight * test_real_at(&it->map_out, p) * test_real_at(&it->map, p);
        over_pixels += term;
        squares += term * term;
    }
    long double over_modes = 0;
    for (int64_t i = 0; i < 2 * it->info.coefficients; i++)
        over_modes += (i / 2 <= it->info.lmax ? 1 : 2) * test_real_at(&it->sets, i) *
                      test_real_at(&it->sets_out, i);
    EXPECT_AT_MOST((double)(fabsl(over_pixels - over_modes) / sqrtl(squares)), 1e-14);
}

static void adjoint_identity(int64_t nside, int64_t lmax) {
    const geodet_sht_options options = test_sht_options(lmax, GEODET_FLOAT64);
    test_problem it = test_problem_create("reference", GEODET_HOST, nside, &options, 1);
    EXPECT_OK(test_problem_run(&it, GEODET_OPERATION_SYNTHESIS, NULL));
    EXPECT_OK(test_problem_run(&it, GEODET_OPERATION_ADJOINT, NULL));
    expect_adjoint(&it, NULL, 1);

    geodet_array mask = test_random_array(GEODET_BOOL, GEODET_HOST, 1, it.info.pixels, 3);
    for (int64_t p = 0; p < it.info.pixels; p++)
        if (!((uint8_t *)mask.data)[p])
            ((double *)it.map.data)[p] = NAN;
    EXPECT_OK(test_analyse(it.plan, &it.map, &it.sets_out, 0, &mask, NULL));
    expect_adjoint(&it, mask.data, 4 * M_PI / (double)it.info.pixels);
    geodet_array_free(&mask);
    test_problem_destroy(&it);
}

/* Every place that is never read holds NaN. */
static void unpack(const test_problem *it, const geodet_array *dense) {
    double *a = dense->data;
    for (int64_t set = 0; set < dense->shape[0]; set++) {
        for (int64_t l = 0; l <= it->info.lmax; l++) {
            for (int64_t m = 0; m <= it->info.mmax; m++, a += 2) {
                const int64_t i = set * it->info.coefficients + packed_index(it->info.lmax, l, m);
                a[0] = m > l ? NAN : test_real_at(&it->sets, 2 * i);
                a[1] = m > l || m == 0 ? NAN : test_real_at(&it->sets, 2 * i + 1);
            }
        }
    }
}

static void expect_dense_equals_packed(const test_problem *it, const geodet_array *dense) {
    const double *a = dense->data;
    for (int64_t set = 0; set < dense->shape[0]; set++) {
        for (int64_t l = 0; l <= it->info.lmax; l++) {
            for (int64_t m = 0; m <= it->info.mmax; m++, a += 2) {
                const int64_t i = set * it->info.coefficients + packed_index(it->info.lmax, l, m);
                EXPECT(a[0] == (m > l ? 0 : test_real_at(&it->sets_out, 2 * i)));
                EXPECT(a[1] == (m > l || m == 0 ? 0 : test_real_at(&it->sets_out, 2 * i + 1)));
            }
        }
    }
}

static void layouts_agree(int64_t nside, int64_t lmax, int64_t mmax) {
    geodet_sht_options options = test_sht_options(lmax, GEODET_FLOAT64);
    options.mmax = mmax;
    test_problem it = test_problem_create("reference", GEODET_HOST, nside, &options, 3);
    options.layout = GEODET_LAYOUT_DENSE;
    geodet_sht *plan = test_plan("reference", GEODET_HOST, nside, &options);
    geodet_array dense = {NULL, GEODET_COMPLEX128, GEODET_HOST, 3, {3, lmax + 1, mmax + 1}};
    EXPECT_OK(geodet_array_allocate(&dense));
    unpack(&it, &dense);
    EXPECT_OK(test_problem_run(&it, GEODET_OPERATION_SYNTHESIS, NULL));
    EXPECT_OK(geodet_sht_synthesis(plan, &dense, &it.map, NULL));
    EXPECT(test_same_bits(&it.map, &it.map_out));

    EXPECT_OK(test_problem_run(&it, GEODET_OPERATION_ADJOINT, NULL));
    EXPECT_OK(geodet_sht_adjoint(plan, &it.map, &dense, NULL));
    expect_dense_equals_packed(&it, &dense);
    unpack(&it, &dense);
    EXPECT_OK(test_analyse(it.plan, &it.map, &it.sets_out, 3, NULL, NULL));
    EXPECT_OK(test_analyse(plan, &it.map, &dense, 3, NULL, NULL));
    expect_dense_equals_packed(&it, &dense);
    geodet_array_free(&dense);
    geodet_sht_destroy(plan);
    test_problem_destroy(&it);
}

static void widen(const geodet_array *from, const geodet_array *to) {
    for (int64_t i = 0; i < test_array_bytes(to) / 8; i++)
        ((double *)to->data)[i] = test_real_at(from, i);
}

static void expect_rounded(const geodet_array *narrow, const geodet_array *wide) {
    for (int64_t i = 0; i < test_array_bytes(wide) / 8; i++)
        EXPECT(test_real_at(narrow, i) == (float)test_real_at(wide, i));
}

static void float32_is_float64_rounded_once(void) {
    geodet_sht_options options = test_sht_options(20, GEODET_FLOAT32);
    test_problem narrow = test_problem_create("reference", GEODET_HOST, 9, &options, 2);
    options.precision = GEODET_FLOAT64;
    test_problem wide = test_problem_create("reference", GEODET_HOST, 9, &options, 2);
    widen(&narrow.map, &wide.map);
    widen(&narrow.sets, &wide.sets);
    EXPECT_OK(test_problem_run(&narrow, GEODET_OPERATION_SYNTHESIS, NULL));
    EXPECT_OK(test_problem_run(&wide, GEODET_OPERATION_SYNTHESIS, NULL));
    expect_rounded(&narrow.map_out, &wide.map_out);
    EXPECT_OK(test_problem_run(&narrow, GEODET_OPERATION_ADJOINT, NULL));
    EXPECT_OK(test_problem_run(&wide, GEODET_OPERATION_ADJOINT, NULL));
    expect_rounded(&narrow.sets_out, &wide.sets_out);
    geodet_array mask = test_random_array(GEODET_BOOL, GEODET_HOST, 2, wide.info.pixels, 3);
    for (int64_t variant = 0; variant < 6; variant++) {
        const geodet_array *keep = variant % 2 ? &mask : NULL;
        EXPECT_OK(
            test_analyse(narrow.plan, &narrow.map, &narrow.sets_out, variant / 2, keep, NULL));
        EXPECT_OK(test_analyse(wide.plan, &wide.map, &wide.sets_out, variant / 2, keep, NULL));
        expect_rounded(&narrow.sets_out, &wide.sets_out);
    }
    geodet_array_free(&mask);
    test_problem_destroy(&narrow);
    test_problem_destroy(&wide);
}

int main(void) {
    const int64_t sizes[] = {1, 2, 7, 32, 75};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        for (int64_t times = 0; times <= 4; times++)
            adjoint_identity(sizes[i], times * sizes[i]);
    layouts_agree(4, 11, 11);
    layouts_agree(5, 40, 7);
    layouts_agree(1, 0, 0);
    float32_is_float64_rounded_once();
    return 0;
}
