/* Programs built against older and newer headers than the library's. */
#include "problem.h"

#include <stdio.h>
#include <string.h>

static geodet_sht_info described(const void *options) {
    geodet_sht *plan = test_plan("auto", GEODET_HOST, 4, options);
    const geodet_sht_info info = test_plan_info(plan);
    geodet_sht_destroy(plan);
    return info;
}

static void shorter_options(void) {
    geodet_sht_options options;
    memset(&options, 0x55, sizeof options);
    geodet_sht_options_init(&options, offsetof(geodet_sht_options, mmax));
    EXPECT(options.lmax == -1 && options.mmax == 0x5555555555555555);
    options.lmax = 6;
    EXPECT(described(&options).mmax == 6);
    options.size = sizeof options.size;
    EXPECT(described(&options).lmax == 11);
    EXPECT(described(NULL).lmax == 11);
}

static void longer_options(void) {
    struct {
        geodet_context_options known;
        int64_t added;
    } options = {.added = 9};
    geodet_context_options_init(&options.known, sizeof options);
    EXPECT(options.known.size == sizeof options && options.added == 0);
    geodet_context *context = NULL;
    EXPECT_OK(geodet_context_create(&options.known, &context));
    geodet_context_destroy(context);
    options.added = 1;
    EXPECT_ERROR(geodet_context_create(&options.known, &context), GEODET_ERROR_ARGUMENT,
                 "options sets a field at byte 24");

    const size_t impossible[] = {0, 4, 12, SIZE_MAX - 7};
    for (size_t i = 0; i < sizeof impossible / sizeof *impossible; i++) {
        options.known.size = impossible[i];
        EXPECT_ERROR(geodet_context_create(&options.known, &context), GEODET_ERROR_ARGUMENT,
                     "its _init function");
    }
}

static void results_of_other_sizes(void) {
    const geodet_sht_options options = test_sht_options(5, GEODET_FLOAT64);
    test_problem it = test_problem_create("auto", GEODET_HOST, 2, &options, 1);
    struct {
        geodet_sht_info known;
        int64_t added;
    } info = {.known.mmax = -7};
    geodet_sht_info_init(&info.known, offsetof(geodet_sht_info, mmax));
    EXPECT_OK(geodet_sht_describe(it.plan, &info.known));
    EXPECT(info.known.lmax == 5 && info.known.mmax == -7);
    geodet_sht_info_init(&info.known, sizeof info);
    EXPECT_OK(geodet_sht_describe(it.plan, &info.known));
    EXPECT(info.known.size == sizeof info && info.known.plan_bytes > 0 && info.added == 0);

    geodet_report report = {.mismatches = -7};
    geodet_call call;
    geodet_call_init(&call, sizeof call);
    call.report = &report;
    EXPECT_ERROR(test_problem_run(&it, GEODET_OPERATION_ADJOINT, &call), GEODET_ERROR_ARGUMENT,
                 "report->size is 0");
    call.size = offsetof(geodet_call, report);
    EXPECT_OK(test_problem_run(&it, GEODET_OPERATION_ADJOINT, &call));
    call.size = sizeof call;
    geodet_report_init(&report, offsetof(geodet_report, mismatches));
    EXPECT_OK(test_problem_run(&it, GEODET_OPERATION_ADJOINT, &call));
    EXPECT(report.elements == 21 && report.mismatches == -7);
    test_problem_destroy(&it);
}

int main(void) {
    char version[32];
    (void)snprintf(version, sizeof version, "%d.%d.%d", GEODET_VERSION_MAJOR, GEODET_VERSION_MINOR,
                   GEODET_VERSION_PATCH);
    EXPECT(strcmp(geodet_version(), version) == 0);
    shorter_options();
    longer_options();
    results_of_other_sizes();
    return 0;
}
