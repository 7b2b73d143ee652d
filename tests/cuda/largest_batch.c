/* Usage: NSIDE ELEMENTS. A float32 batch with more than so many pixels, and as many coefficients.
 * It repeats a prime number of maps, which the reference transforms once. */
#include "problem.h"
#include "workload.h"

#include <stdlib.h>

enum { PERIOD = 7 };

static geodet_array repeated(const geodet_array *period, int64_t batch) {
    const geodet_array whole = test_array(period->dtype, 0, batch, period->shape[1]);
    const geodet_array first = test_rows(&whole, 0, PERIOD);
    EXPECT_OK(geodet_array_copy(period, &first, NULL));
    for (int64_t done = PERIOD; done < batch; done *= 2) {
        const int64_t rows = done < batch - done ? done : batch - done;
        const geodet_array from = test_rows(&whole, 0, rows);
        const geodet_array to = test_rows(&whole, done, rows);
        EXPECT_OK(geodet_array_copy(&from, &to, NULL));
    }
    return whole;
}

/* A few hundred maps, counted from the last, which is past every limit. */
static void expect_repeats(const geodet_array *whole, const geodet_array *period, double bound) {
    for (int64_t row = whole->shape[0] - 1; row >= 0; row -= whole->shape[0] / 500 * PERIOD + 1) {
        const geodet_array on_device = test_rows(whole, row, 1);
        const geodet_array expected = test_rows(period, row % PERIOD, 1);
        geodet_array actual = test_copy_to(GEODET_HOST, &on_device);
        EXPECT_AT_MOST(test_relative_distance(&actual, &expected), bound);
        geodet_array_free(&actual);
    }
}

static void check(int64_t nside, int64_t elements, geodet_order order, geodet_operation operation) {
    const bool adjoint = operation == GEODET_OPERATION_ADJOINT;
    const geodet_sht_options options = test_sht_options(4 * nside, GEODET_FLOAT32);
    test_problem few = test_problem_create("reference", GEODET_HOST, nside, &options, PERIOD);
    geodet_sht_destroy(few.plan);
    few.plan = test_plan_in_order("reference", GEODET_HOST, nside, order, &options);
    EXPECT_OK(test_problem_run(&few, operation, NULL));

    const int64_t batch = elements / few.info.coefficients + 2 * (int64_t)PERIOD;
    test_problem many = {.plan = test_plan_in_order("cuda", 0, nside, order, &options)};
    /* The outputs start as the other direction's inputs, so that what is not written is wrong. */
    many.map = many.map_out = repeated(&few.map, batch);
    many.sets = many.sets_out = repeated(&few.sets, batch);
    EXPECT_OK(test_problem_run(&many, operation, NULL));
    geodet_contract contract;
    geodet_contract_init(&contract, sizeof contract);
    EXPECT_OK(geodet_contract_describe(operation, GEODET_FLOAT32, options.lmax, &contract));
    expect_repeats(adjoint ? &many.sets : &many.map, adjoint ? &few.sets_out : &few.map_out,
                   contract.norm_bound);
    geodet_array_free(&many.map);
    geodet_array_free(&many.sets);
    geodet_sht_destroy(many.plan);
    test_problem_destroy(&few);
}

int main(int argc, char **argv) {
    EXPECT(argc == 3);
    const int64_t nside = strtoll(argv[1], NULL, 10);
    const int64_t elements = strtoll(argv[2], NULL, 10);
    test_require_gpu(22 * elements);
    for (geodet_order order = GEODET_ORDER_RING; order <= GEODET_ORDER_NEST; order++) {
        check(nside, elements, order, GEODET_OPERATION_SYNTHESIS);
        check(nside, elements, order, GEODET_OPERATION_ADJOINT);
    }
    return 0;
}
