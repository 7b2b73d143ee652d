/* A linear operation L and its gradient G satisfy sum(g L(x)) = sum(G(g) x), over real numbers. */
#include "oracle.h"
#include "problem.h"

#include <math.h>

static double dot(const geodet_array *a, const geodet_array *b) {
    long double sum = 0;
    for (int64_t i = 0; i < test_array_bytes(a) / 8; i++)
        sum += (long double)test_real_at(a, i) * test_real_at(b, i);
    return (double)sum;
}

/* With L(x) and G(g) written: one is in map_out and the other in sets_out. */
static void expect_transposes(const test_problem *it) {
    const double scale = sqrt(dot(&it->map, &it->map) * dot(&it->map_out, &it->map_out));
    EXPECT(scale > 0);
    EXPECT_AT_MOST(fabs(dot(&it->map, &it->map_out) - dot(&it->sets, &it->sets_out)),
                   1e-15 * scale);
}

static void gradients_are_transposes(int64_t nside, int64_t lmax) {
    geodet_sht_options options = test_sht_options(lmax, GEODET_FLOAT64);
    options.weights = GEODET_WEIGHTS_RING;
    test_problem it = test_problem_create("reference", GEODET_HOST, nside, &options, 2);
    EXPECT_OK(test_problem_run(&it, GEODET_OPERATION_SYNTHESIS, NULL));
    EXPECT_OK(geodet_sht_gradient(it.plan, GEODET_OPERATION_SYNTHESIS, &it.map, &it.sets_out, NULL,
                                  NULL));
    expect_transposes(&it);
    EXPECT_OK(test_problem_run(&it, GEODET_OPERATION_ADJOINT, NULL));
    EXPECT_OK(
        geodet_sht_gradient(it.plan, GEODET_OPERATION_ADJOINT, &it.sets, &it.map_out, NULL, NULL));
    expect_transposes(&it);

    geodet_array mask = test_random_array(GEODET_BOOL, GEODET_HOST, 2, it.info.pixels, 3);
    for (int64_t variant = 0; variant < 8; variant++) {
        const geodet_analysis_options analysis = {sizeof analysis, variant / 2,
                                                  variant % 2 ? &mask : NULL};
        EXPECT_OK(geodet_sht_analysis(it.plan, &it.map, &it.sets_out, &analysis, NULL));
        EXPECT_OK(geodet_sht_gradient(it.plan, GEODET_OPERATION_ANALYSIS, &it.sets, &it.map_out,
                                      &analysis, NULL));
        expect_transposes(&it);
    }
    geodet_array_free(&mask);
    test_problem_destroy(&it);
}

static void no_phase_flips_odd_orders(void) {
    geodet_sht_options options = test_sht_options(9, GEODET_FLOAT64);
    test_problem with = test_problem_create("reference", GEODET_HOST, 3, &options, 1);
    options.phase = GEODET_PHASE_NONE;
    test_problem without = test_problem_create("reference", GEODET_HOST, 3, &options, 1);
    EXPECT_OK(test_problem_run(&with, GEODET_OPERATION_ANALYSIS, NULL));
    EXPECT_OK(test_problem_run(&without, GEODET_OPERATION_ANALYSIS, NULL));
    for (int64_t m = 0; m <= 9; m++)
        for (int64_t i = 2 * packed_index(9, m, m); i < 2 * packed_index(9, 9, m) + 2; i++)
            EXPECT(test_real_at(&without.sets_out, i) ==
                   (m % 2 ? -1 : 1) * test_real_at(&with.sets_out, i));

    const geodet_analysis_options analysis = {.size = sizeof analysis};
    EXPECT_ERROR(geodet_sht_gradient(with.plan, GEODET_OPERATION_ADJOINT, &with.sets, &with.map_out,
                                     &analysis, NULL),
                 GEODET_ERROR_ARGUMENT, "only analysis");
    EXPECT_ERROR(geodet_sht_gradient(with.plan, GEODET_OPERATION_SPECTRUM, &with.sets,
                                     &with.map_out, NULL, NULL),
                 GEODET_ERROR_ARGUMENT, "operation is 4");
    test_problem_destroy(&with);
    test_problem_destroy(&without);
}

int main(void) {
    gradients_are_transposes(1, 0);
    gradients_are_transposes(4, 11);
    gradients_are_transposes(7, 14);
    gradients_are_transposes(5, 20);
    no_phase_flips_odd_orders();
    return 0;
}
