/* What the cuda back end refuses, on the stand-in. */
#include "workload.h"

#include <standin.h>
#include <stdlib.h>
#include <unistd.h>

static geodet_status try_band(const char *backend, int64_t nside, int64_t lmax,
                              const geodet_call *call) {
    const geodet_sht_options band = test_sht_options(lmax, GEODET_FLOAT64);
    return test_try_plan(backend, 0, nside, GEODET_ORDER_RING, &band, call);
}

static geodet_status try_plan(const char *backend, int64_t nside, const geodet_call *call) {
    return try_band(backend, nside, -1, call);
}

static void a_band_past_the_accuracy_is_refused(void) {
    EXPECT_OK(try_band("cuda", 1, 2048, NULL));
    EXPECT_ERROR(try_band("cuda", 1, 2049, NULL), GEODET_ERROR_UNSUPPORTED, "up to 2048, got 2049");
}

/* In a child, since a process looks for devices once. */
static void an_old_driver_is_named(void) {
    const pid_t child = fork();
    if (child == 0) {
        standin_set_driver_version(12020);
        EXPECT_ERROR(try_plan("cuda", 2, NULL), GEODET_ERROR_BACKEND, "supports CUDA 12.2");
        EXPECT_ERROR(try_plan("cuda", 2, NULL), GEODET_ERROR_BACKEND, "needs driver 580");
        exit(EXIT_SUCCESS);
    }
    EXPECT(test_wait_for(child) == 0);
}

static void bad_variables_are_named(void) {
    const char *names[] = {"GEODET_CUDA_SHARED_KB", "GEODET_CUDA_TENSOR_CORES",
                           "GEODET_CUDA_SLOW_FLOAT64"};
    for (int i = 0; i < 3; i++) {
        setenv(names[i], "some", 1);
        EXPECT_ERROR(try_plan("cuda", 2, NULL), GEODET_ERROR_ARGUMENT, names[i]);
        unsetenv(names[i]);
    }
}

static void a_capture_takes_only_what_can_be_replayed(void) {
    geodet_sht *plan = workload_plan("cuda", 0);
    geodet_sht *on_host = workload_plan("reference", 0);
    workload work = workload_create(plan, 0, 2, 1);
    standin_set_capturing(work.call.stream, true);

    const long allocations = standin_allocations_made();
    EXPECT_OK(workload_analyse(plan, &work));
    EXPECT(standin_allocations_made() == allocations);

    EXPECT_ERROR(try_plan("cuda", 2, &work.call), GEODET_ERROR_CAPTURE, "captur");
    EXPECT_ERROR(workload_analyse(on_host, &work), GEODET_ERROR_CAPTURE, "captur");
    geodet_report report;
    geodet_report_init(&report, sizeof report);
    work.call.report = &report;
    EXPECT_ERROR(workload_analyse(plan, &work), GEODET_ERROR_CAPTURE, "captur");

    standin_set_capturing(work.call.stream, false);
    workload_destroy(&work);
    geodet_sht_destroy(on_host);
    geodet_sht_destroy(plan);
}

static void without_pools_a_capture_needs_a_workspace(void) {
    standin_set_pools(false);
    geodet_sht *plan = workload_plan("cuda", 0);
    workload work = workload_create(plan, 0, 1, 1);
    const geodet_call bare = {.size = sizeof bare, .stream = work.call.stream};
    EXPECT_OK(geodet_sht_adjoint(plan, &work.map, &work.coefficients, &bare));
    standin_set_capturing(bare.stream, true);
    EXPECT_OK(geodet_sht_adjoint(plan, &work.map, &work.coefficients, &work.call));
    EXPECT_ERROR(geodet_sht_adjoint(plan, &work.map, &work.coefficients, &bare),
                 GEODET_ERROR_CAPTURE, "workspace");
    standin_set_capturing(bare.stream, false);
    workload_destroy(&work);
    geodet_sht_destroy(plan);
    standin_set_pools(true);
}

int main(void) {
    an_old_driver_is_named();
    EXPECT_ERROR(try_plan("cuda:2", 2, NULL), GEODET_ERROR_BACKEND, "cuda:2");
    EXPECT_ERROR(try_plan("cuda", 8192, NULL), GEODET_ERROR_MEMORY, "cuda:0 has");
    a_band_past_the_accuracy_is_refused();
    bad_variables_are_named();
    a_capture_takes_only_what_can_be_replayed();
    without_pools_a_capture_needs_a_workspace();
    EXPECT_OK(try_plan("cuda", 2, NULL));
    EXPECT(standin_allocations() == 0);
    return 0;
}
