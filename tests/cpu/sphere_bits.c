/* On each path, a transform's bits depend on no thread count, alignment or table budget. */
#include "spin_shape.h"

#include <stdlib.h>
#include <string.h>

void omp_set_num_threads(int count);

/* On every path, that batch has whole vectors of fields and then one alone. */
enum { NSIDE = 37, LMAX = 100, BATCH = 17 };

static test_problem make(geodet_dtype precision, int32_t spin, bool keeps_tables) {
    geodet_sht_options options = test_sht_options(LMAX, precision);
    options.spin = spin;
    options.table_bytes *= keeps_tables;
    return shaped_for_spin(
        test_problem_create("cpu", GEODET_HOST, NSIDE, &options, spin ? 2 * BATCH : BATCH), spin);
}

static void transform(const test_problem *it, int threads, bool iterated) {
    omp_set_num_threads(threads);
    memset(it->map_out.data, 0, (size_t)test_array_bytes(&it->map_out));
    memset(it->sets_out.data, 0, (size_t)test_array_bytes(&it->sets_out));
    if (iterated) {
        EXPECT_OK(geodet_sht_gradient(it->plan, GEODET_OPERATION_ANALYSIS, &it->sets, &it->map_out,
                                      NULL, NULL));
        EXPECT_OK(test_problem_run(it, GEODET_OPERATION_ANALYSIS, NULL));
        return;
    }
    EXPECT_OK(test_problem_run(it, GEODET_OPERATION_SYNTHESIS, NULL));
    EXPECT_OK(test_problem_run(it, GEODET_OPERATION_ADJOINT, NULL));
}

static void expect_bits(const test_problem *expected, const test_problem *it, int threads,
                        bool iterated) {
    transform(it, threads, iterated);
    EXPECT(test_same_bits(&it->map_out, &expected->map_out) &&
           test_same_bits(&it->sets_out, &expected->sets_out));
}

static void with_arrays_moved(const test_problem *expected, int64_t elements, bool iterated) {
    test_problem it = *expected;
    geodet_array *arrays[] = {&it.map, &it.map_out, &it.sets, &it.sets_out};
    char *blocks[4];
    for (int i = 0; i < 4; i++) {
        const size_t bytes = (size_t)test_array_bytes(arrays[i]);
        const size_t offset = (size_t)(elements * geodet_dtype_bytes(arrays[i]->dtype));
        blocks[i] = malloc(offset + bytes);
        EXPECT(blocks[i]);
        arrays[i]->data = memcpy(blocks[i] + offset, arrays[i]->data, bytes);
    }
    expect_bits(expected, &it, 1, iterated);
    for (int i = 0; i < 4; i++)
        free(blocks[i]);
}

static void on_this_path(geodet_dtype precision, int32_t spin, bool iterated) {
    test_problem expected = make(precision, spin, true);
    test_problem without_tables = make(precision, spin, false);
    EXPECT(without_tables.info.plan_bytes < expected.info.plan_bytes);
    transform(&expected, 1, iterated);
    expect_bits(&expected, &without_tables, 1, iterated);
    expect_bits(&expected, &without_tables, 5, iterated);
    with_arrays_moved(&expected, 1, iterated);
    with_arrays_moved(&expected, 3, iterated);
    test_problem_destroy(&without_tables);
    test_problem_destroy(&expected);
}

static geodet_status try_plan(const char *path, int64_t lmax) {
    EXPECT(setenv("GEODET_CPU_PATH", path, 1) == 0);
    const geodet_sht_options options = test_sht_options(lmax, GEODET_FLOAT64);
    return test_try_plan("cpu", GEODET_HOST, 1, GEODET_ORDER_RING, &options, NULL);
}

int main(void) {
    EXPECT_ERROR(try_plan("sse9", 2), GEODET_ERROR_BACKEND, "GEODET_CPU_PATH is \"sse9\"");
    EXPECT_ERROR(try_plan("sse9", 2), GEODET_ERROR_BACKEND, "portable");
    EXPECT_OK(try_plan("", 2048));
    EXPECT_ERROR(try_plan("portable", 2049), GEODET_ERROR_UNSUPPORTED, "accurate up to 2048");

    /* The paths add in different orders, which shows that the variable chose another one. */
    test_problem portable = make(GEODET_FLOAT64, 0, true);
    transform(&portable, 1, false);
    const char *const paths[] = {"portable", "avx2", "avx512"};
    for (int i = 0; i < 3 && try_plan(paths[i], 2) == GEODET_OK; i++) {
        on_this_path(GEODET_FLOAT64, 0, false);
        on_this_path(GEODET_FLOAT32, 0, false);
        on_this_path(GEODET_FLOAT64, 0, true);
        on_this_path(GEODET_FLOAT32, 2, true);
        test_problem it = make(GEODET_FLOAT64, 0, true);
        transform(&it, 1, false);
        EXPECT(test_same_bits(&it.sets_out, &portable.sets_out) == (i == 0));
        test_problem_destroy(&it);
    }
    test_problem_destroy(&portable);
    return 0;
}
