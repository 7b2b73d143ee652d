/* Usage: NSIDE. One float64 map at lmax = 2 nside, against the reference on a sample of rings and
 * of orders. */
#include "problem.h"
#include "sampled_reference.h"
#include "workload.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_PAIRS = 64, ORDERS = 16 };

typedef struct distance {
    double largest;
    double peak;
    double error_squared;
    double norm_squared;
} distance;

static void compare(const double *actual, const double *expected, int64_t count, distance *it) {
    for (int64_t i = 0; i < count; i++) {
        it->largest = fmax(it->largest, fabs(actual[i] - expected[i]));
        it->peak = fmax(it->peak, fabs(expected[i]));
        it->error_squared += pow(actual[i] - expected[i], 2);
        it->norm_squared += pow(expected[i], 2);
    }
}

/* A sample is held to the bound on elements alone, since it has more than its share of the poles.
 */
static void judge(const char *name, geodet_operation operation, int64_t lmax, distance it) {
    geodet_contract contract;
    geodet_contract_init(&contract, sizeof contract);
    EXPECT_OK(geodet_contract_describe(operation, GEODET_FLOAT64, lmax, &contract));
    printf(
        "%s: the worst element is off by %.2g of the peak (bound %.2g), and the L2 norm by %.2g\n",
        name, it.largest / it.peak, contract.element_bound,
        sqrt(it.error_squared / it.norm_squared));
    EXPECT(isfinite(it.error_squared));
    EXPECT_AT_MOST(it.largest / it.peak, contract.element_bound);
}

/* Both sides of every power of two, where the ring stage changes its method, and the equator. */
static int64_t sample_pairs(int64_t nside, spi_ring_pair *pairs) {
    int64_t count = 0;
    for (int64_t ring = 1; ring <= 2 * nside; ring++)
        if ((ring & (ring - 1)) == 0 || ((ring - 1) & (ring - 2)) == 0 || ring % (nside / 4) == 7 ||
            (ring + 1) % nside == 0) {
            EXPECT(count < MOST_PAIRS);
            pairs[count++] = healpix_pair(nside, ring);
        }
    return count;
}

static void check_rings(const test_problem *problem, int64_t nside, int64_t lmax) {
    geodet_array sets = test_copy_to(GEODET_HOST, &problem->sets);
    geodet_array actual = test_copy_to(GEODET_HOST, &problem->map_out);
    geodet_array expected = test_array(GEODET_FLOAT64, GEODET_HOST, 1, problem->info.pixels);
    spi_ring_pair pairs[MOST_PAIRS];
    const int64_t count = sample_pairs(nside, pairs);
    reference_rings(nside, lmax, pairs, count, sets.data, expected.data);
    distance found = {0};
    for (int64_t i = 0; i < 2 * count; i++) {
        const int64_t first = i % 2 ? pairs[i / 2].south : pairs[i / 2].north;
        if (first >= 0)
            compare((double *)actual.data + first, (double *)expected.data + first,
                    pairs[i / 2].length, &found);
    }
    judge("synthesis", GEODET_OPERATION_SYNTHESIS, lmax, found);
    geodet_array_free(&sets);
    geodet_array_free(&actual);
    geodet_array_free(&expected);
}

static void check_orders(const test_problem *problem, int64_t nside, int64_t lmax) {
    geodet_array map = test_copy_to(GEODET_HOST, &problem->map);
    geodet_array actual = test_copy_to(GEODET_HOST, &problem->sets_out);
    geodet_array expected = test_array(GEODET_COMPLEX128, GEODET_HOST, ORDERS + 1, lmax);
    const int32_t step = (int32_t)(lmax / ORDERS) | 1; /* odd, for both parities */
    reference_orders(nside, lmax, step, map.data, expected.data);
    distance found = {0};
    const double *next = expected.data;
    for (int64_t m = 1; m <= lmax; next += 2 * (lmax + 1 - m), m += step)
        compare((double *)actual.data + m * (2 * lmax + 3 - m), next, 2 * (lmax + 1 - m), &found);
    judge("adjoint", GEODET_OPERATION_ADJOINT, lmax, found);
    geodet_array_free(&map);
    geodet_array_free(&actual);
    geodet_array_free(&expected);
}

int main(int argc, char **argv) {
    EXPECT(argc == 2);
    const int64_t nside = strtoll(argv[1], NULL, 10);
    test_require_gpu(600 * nside * nside);
    const geodet_sht_options options = test_sht_options(2 * nside, GEODET_FLOAT64);
    test_problem problem = test_problem_create("cuda", 0, nside, &options, 1);
    int64_t workspace = 0;
    EXPECT_OK(geodet_sht_workspace_bytes(problem.plan, 1, NULL, &workspace));
    printf("the plan holds %.3g GB, and analysis needs %.3g GB\n",
           1e-9 * (double)problem.info.plan_bytes, 1e-9 * (double)workspace);
    EXPECT_OK(test_problem_run(&problem, GEODET_OPERATION_SYNTHESIS, NULL));
    EXPECT_OK(test_problem_run(&problem, GEODET_OPERATION_ADJOINT, NULL));
    check_rings(&problem, nside, options.lmax);
    check_orders(&problem, nside, options.lmax);
    test_problem_destroy(&problem);
    return 0;
}
