/* Beyond the table budget, a call needs at most four times its input and output. */
#include "workload.h"

static void check(int64_t nside, int64_t lmax, int64_t batch, geodet_dtype precision,
                  int64_t table_bytes) {
    geodet_sht_options options = test_sht_options(lmax, precision);
    options.table_bytes = table_bytes;
    geodet_sht *plan = test_plan("cuda", 0, nside, &options);
    const geodet_sht_info info = test_plan_info(plan);
    const int64_t linear_tables = 300 * (nside + lmax) + 16384;
    EXPECT_AT_MOST((double)info.plan_bytes, (double)(table_bytes + linear_tables));

    geodet_analysis_options analysis;
    geodet_analysis_options_init(&analysis, sizeof analysis);
    int64_t workspace = 0;
    EXPECT_OK(geodet_sht_workspace_bytes(plan, batch, &analysis, &workspace));
    const int64_t arrays =
        batch * (info.pixels + 2 * info.coefficients) * geodet_dtype_bytes(precision);
    EXPECT_AT_MOST((double)workspace, 4.0 * (double)arrays);
    geodet_sht_destroy(plan);
}

static void a_workspace_serves_smaller_batches(int64_t nside, geodet_dtype precision) {
    const geodet_sht_options options = test_sht_options(2 * nside, precision);
    geodet_sht *plan = test_plan("cuda", 0, nside, &options);
    int64_t previous = 0;
    for (int64_t batch = 0; batch <= 100; batch++) {
        int64_t bytes = 0;
        EXPECT_OK(geodet_sht_workspace_bytes(
            plan, batch, &(geodet_analysis_options){.size = sizeof(geodet_analysis_options)},
            &bytes));
        EXPECT_AT_MOST((double)previous, (double)bytes);
        previous = bytes;
    }
    geodet_sht_destroy(plan);
}

int main(void) {
    test_require_gpu(0);
    for (int64_t nside = 64; nside <= 256; nside *= 2) {
        a_workspace_serves_smaller_batches(nside, GEODET_FLOAT32);
        a_workspace_serves_smaller_batches(nside, GEODET_FLOAT64);
    }
    const int64_t budget = 512000000;
    for (int64_t nside = 32; nside <= LARGEST_NSIDE; nside *= 2) {
        for (int64_t lmax = nside; lmax <= 4 * nside; lmax += nside) {
            check(nside, lmax, 1, GEODET_FLOAT64, budget);
            check(nside, lmax, 1, GEODET_FLOAT32, budget);
            check(nside, lmax, 64, GEODET_FLOAT32, budget);
        }
        check(nside, 2 * nside, 1, GEODET_FLOAT64, 0);
        /* One map must not pay for the part of the table that only batches use. */
        check(nside, 4 * nside, 1, GEODET_FLOAT32, 160 * nside * nside);
    }
    return 0;
}
