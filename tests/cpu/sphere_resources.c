/* An iterated analysis keeps within its bound on workspace, and reports its progress. */
#include "problem.h"

static void workspace_is_bounded(int64_t nside, geodet_sht_options options) {
    geodet_sht *plan = test_plan("cpu", GEODET_HOST, nside, &options);
    const geodet_sht_info info = test_plan_info(plan);
    geodet_analysis_options analysis;
    geodet_analysis_options_init(&analysis, sizeof analysis);
    const int64_t maps = options.spin ? 2 : 1;
    int64_t previous = 0;
    for (int64_t batch = maps; batch <= 18 * maps; batch += maps) {
        int64_t bytes = 0;
        EXPECT_OK(geodet_sht_workspace_bytes(plan, batch, &analysis, &bytes));
        const int64_t arrays =
            batch * (info.pixels + 2 * info.coefficients) * geodet_dtype_bytes(options.precision);
        EXPECT_AT_MOST((double)bytes, 4 * (double)arrays);
        EXPECT_AT_MOST((double)previous, (double)bytes);
        previous = bytes;
    }
    geodet_sht_destroy(plan);
}

static void note_progress(void *user, double fraction) {
    double *last = user;
    EXPECT(fraction >= *last);
    EXPECT_AT_MOST(fraction - *last, 0.25);
    *last = fraction;
}

static void progress_reaches_the_end(int64_t iterations, bool gradient) {
    const geodet_sht_options options = test_sht_options(47, GEODET_FLOAT32);
    test_problem problem = test_problem_create("cpu", GEODET_HOST, 16, &options, 17);
    geodet_analysis_options analysis;
    geodet_analysis_options_init(&analysis, sizeof analysis);
    analysis.iterations = iterations;
    double last = 0;
    geodet_call call;
    geodet_call_init(&call, sizeof call);
    call.progress = note_progress;
    call.progress_user = &last;
    EXPECT_OK(gradient ? geodet_sht_gradient(problem.plan, GEODET_OPERATION_ANALYSIS, &problem.sets,
                                             &problem.map_out, &analysis, &call)
                       : geodet_sht_analysis(problem.plan, &problem.map, &problem.sets_out,
                                             &analysis, &call));
    EXPECT(last == 1);
    test_problem_destroy(&problem);
}

int main(void) {
    for (int variant = 0; variant < 8; variant++) {
        for (int64_t nside = 32; nside <= 128; nside *= 4) {
            for (int64_t lmax = nside; lmax <= 4 * nside; lmax += nside) {
                geodet_sht_options options =
                    test_sht_options(lmax, variant & 1 ? GEODET_FLOAT32 : GEODET_FLOAT64);
                options.spin = variant & 2;
                options.table_bytes *= variant / 4;
                workspace_is_bounded(nside, options);
            }
        }
    }
    for (int gradient = 0; gradient < 2; gradient++) {
        progress_reaches_the_end(3, gradient);
        progress_reaches_the_end(-1, gradient);
    }
    return 0;
}
