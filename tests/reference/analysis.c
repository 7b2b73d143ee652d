/* Analysis: what it recovers, and that it is the iteration that the header describes. */
#include "problem.h"

#include <math.h>
#include <stdio.h>

static double round_trip(int64_t nside, int64_t lmax, geodet_weights weights, int64_t iterations) {
    geodet_sht_options options = test_sht_options(lmax, GEODET_FLOAT64);
    options.weights = weights;
    test_problem it = test_problem_create("reference", GEODET_HOST, nside, &options, 1);
    for (int64_t l = 0; l <= lmax; l++)
        ((double *)it.sets.data)[2 * l + 1] = 0;
    EXPECT_OK(test_problem_run(&it, GEODET_OPERATION_SYNTHESIS, NULL));
    EXPECT_OK(test_analyse(it.plan, &it.map_out, &it.sets_out, iterations, NULL, NULL));
    const double error = test_relative_distance(&it.sets_out, &it.sets);
    test_problem_destroy(&it);
    return error;
}

static void recovers_a_band_limited_map(void) {
    EXPECT_AT_MOST(round_trip(32, 64, GEODET_WEIGHTS_DEFAULT, 10), 1e-10);
    EXPECT_AT_MOST(round_trip(33, 66, GEODET_WEIGHTS_RING, 10), 1e-10);
    const double plain = round_trip(32, 32, GEODET_WEIGHTS_DEFAULT, 0);
    EXPECT_AT_MOST(plain, 1e-2);
    EXPECT_AT_MOST(round_trip(32, 32, GEODET_WEIGHTS_RING, 0), plain / 5);
    EXPECT_AT_MOST(round_trip(32, 32, GEODET_WEIGHTS_DEFAULT, 3), plain / 1000);
}

/* The table in docs/sphere.md. */
static void iterations_help_below_three_nside(void) {
    const int64_t limits[] = {64, 128, 191};
    const int64_t iterations[] = {0, 3, 10};
    for (size_t row = 0; row < sizeof limits / sizeof *limits; row++) {
        printf("lmax %3d:", (int)limits[row]);
        for (geodet_weights rule = GEODET_WEIGHTS_DEFAULT; rule <= GEODET_WEIGHTS_RING; rule++) {
            double previous = 0.2;
            for (size_t i = 0; i < sizeof iterations / sizeof *iterations; i++) {
                const double error = round_trip(64, limits[row], rule, iterations[i]);
                printf(" %.1e", error);
                EXPECT_AT_MOST(error, previous);
                previous = error;
            }
        }
        printf("\n");
    }
}

static void add_multiple(const geodet_array *sum, double factor, const geodet_array *term) {
    for (int64_t i = 0; i < test_array_bytes(sum) / 8; i++)
        ((double *)sum->data)[i] += factor * test_real_at(term, i);
}

/* The steps by hand, on a map whose hidden pixels are zero, against a mask over NaN. */
static void follows_its_definition(int64_t mask_rows) {
    enum { BATCH = 3, ITERATIONS = 2 };
    const geodet_sht_options options = test_sht_options(14, GEODET_FLOAT64);
    test_problem it = test_problem_create("reference", GEODET_HOST, 6, &options, BATCH);
    const int64_t pixels = it.info.pixels;
    geodet_array mask = test_random_array(GEODET_BOOL, GEODET_HOST, mask_rows, pixels, 5);
    if (mask_rows == 1)
        mask = (geodet_array){mask.data, GEODET_BOOL, GEODET_HOST, 1, {pixels}};
    uint8_t *keep = mask.data;
    keep[1] = 128; /* true is anything but 0 */
    geodet_array holed = test_copy_to(GEODET_HOST, &it.map);
    for (int64_t i = 0; i < BATCH * pixels; i++) {
        if (!keep[i % (mask_rows * pixels)]) {
            ((double *)it.map.data)[i] = 0;
            ((double *)holed.data)[i] = i % 2 ? NAN : INFINITY;
        }
    }
    EXPECT_OK(test_analyse(it.plan, &it.map, &it.sets, 0, NULL, NULL));
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        EXPECT_OK(geodet_sht_synthesis(it.plan, &it.sets, &it.map_out, NULL));
        add_multiple(&it.map_out, -1, &it.map);
        EXPECT_OK(test_analyse(it.plan, &it.map_out, &it.sets_out, 0, NULL, NULL));
        add_multiple(&it.sets, -1, &it.sets_out);
    }
    EXPECT_OK(test_analyse(it.plan, &holed, &it.sets_out, ITERATIONS, &mask, NULL));
    EXPECT(test_relative_distance(&it.sets_out, &it.sets) == 0);
    geodet_array_free(&holed);
    geodet_array_free(&mask);
    test_problem_destroy(&it);
}

static void has_healpys_defaults_up_to_2_nside(void) {
    geodet_sht_options options = test_sht_options(-1, GEODET_FLOAT64);
    test_problem it = test_problem_create("reference", GEODET_HOST, 4, &options, 1);
    EXPECT(it.info.lmax == 11 && it.info.mmax == 11 && it.info.coefficients == 78);
    test_problem_destroy(&it);
    options.lmax = 8;
    it = test_problem_create("reference", GEODET_HOST, 4, &options, 1);
    EXPECT_OK(test_problem_run(&it, GEODET_OPERATION_ANALYSIS, NULL));
    EXPECT_OK(test_analyse(it.plan, &it.map, &it.sets, 3, NULL, NULL));
    EXPECT(test_same_bits(&it.sets, &it.sets_out));
    test_problem_destroy(&it);
}

int main(void) {
    recovers_a_band_limited_map();
    iterations_help_below_three_nside();
    follows_its_definition(1);
    follows_its_definition(3);
    has_healpys_defaults_up_to_2_nside();
    return 0;
}
