#include "workload.h"

geodet_sht *workload_plan(const char *backend, int32_t device) {
    const geodet_sht_options options = test_sht_options(WORKLOAD_LMAX, GEODET_FLOAT64);
    return test_plan(backend, device, WORKLOAD_NSIDE, &options);
}

static geodet_analysis_options analysis_options(const workload *work) {
    geodet_analysis_options options;
    geodet_analysis_options_init(&options, sizeof options);
    options.iterations = 1;
    options.mask = &work->mask;
    return options;
}

workload workload_create(const geodet_sht *plan, int32_t device, int64_t batch, uint64_t seed) {
    const geodet_sht_info info = test_plan_info(plan);
    workload work = {.map = test_random_array(GEODET_FLOAT64, device, batch, info.pixels, seed),
                     .mask = test_random_array(GEODET_BOOL, device, batch, info.pixels, seed + 1),
                     .coefficients =
                         test_array(GEODET_COMPLEX128, device, batch, info.coefficients)};
    geodet_call_init(&work.call, sizeof work.call);
    const geodet_analysis_options options = analysis_options(&work);
    EXPECT_OK(geodet_sht_workspace_bytes(plan, batch, &options, &work.call.workspace_bytes));
    work.workspace = test_array(GEODET_BOOL, device, 1, work.call.workspace_bytes);
    work.call.workspace = work.workspace.data;
    EXPECT_OK(geodet_stream_create(device, &work.call.stream));
    return work;
}

void workload_destroy(workload *work) {
    geodet_stream_destroy(work->map.device, work->call.stream);
    geodet_array_free(&work->map);
    geodet_array_free(&work->mask);
    geodet_array_free(&work->coefficients);
    geodet_array_free(&work->workspace);
}

geodet_status workload_analyse(const geodet_sht *plan, const workload *work) {
    const geodet_analysis_options options = analysis_options(work);
    return geodet_sht_analysis(plan, &work->map, &work->coefficients, &options, &work->call);
}

geodet_array workload_result(const workload *work) {
    EXPECT_OK(geodet_stream_synchronize(work->map.device, work->call.stream));
    return test_copy_to(GEODET_HOST, &work->coefficients);
}
