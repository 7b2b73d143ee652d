/* The caller's workspace, and progress. */
#include "problem.h"

#include <pthread.h>
#include <string.h>

enum { BATCH = 9, MARGIN = 512, FILL = 0xFF };

static void any_alignment_and_state(const test_problem *it, const geodet_analysis_options *options,
                                    int64_t offset) {
    geodet_call call;
    geodet_call_init(&call, sizeof call);
    EXPECT_OK(geodet_sht_workspace_bytes(it->plan, BATCH, options, &call.workspace_bytes));
    geodet_array memory = test_array(GEODET_BOOL, GEODET_HOST, 1, call.workspace_bytes + MARGIN);
    uint8_t *bytes = memset(memory.data, FILL, (size_t)memory.shape[1]);
    call.workspace = bytes + offset;
    EXPECT_OK(geodet_sht_analysis(it->plan, &it->map, &it->sets, options, NULL));
    EXPECT_OK(geodet_sht_analysis(it->plan, &it->map, &it->sets_out, options, &call));
    EXPECT(test_same_bits(&it->sets, &it->sets_out));
    EXPECT_OK(test_problem_run(it, GEODET_OPERATION_SYNTHESIS, &call));
    for (int64_t i = 0; i < MARGIN; i++)
        EXPECT(bytes[i < offset ? i : i + call.workspace_bytes] == FILL);

    call.workspace_bytes--;
    EXPECT_ERROR(geodet_sht_analysis(it->plan, &it->map, &it->sets_out, options, &call),
                 GEODET_ERROR_ARGUMENT, "bytes, expected at least");
    geodet_array_free(&memory);
}

static void wrong_workspaces(const test_problem *it) {
    geodet_call call;
    geodet_call_init(&call, sizeof call);
    call.workspace_bytes = 64;
    EXPECT_ERROR(test_problem_run(it, GEODET_OPERATION_ADJOINT, &call), GEODET_ERROR_ARGUMENT,
                 "workspace is null");
    call.workspace = it->map.data;
    EXPECT_ERROR(test_problem_run(it, GEODET_OPERATION_ADJOINT, &call), GEODET_ERROR_ARGUMENT,
                 "workspace overlaps map");
    call.workspace_bytes = -1;
    EXPECT_ERROR(test_problem_run(it, GEODET_OPERATION_ADJOINT, &call), GEODET_ERROR_ARGUMENT,
                 "workspace_bytes is -1");
    int64_t bytes = -1;
    EXPECT_ERROR(geodet_sht_workspace_bytes(it->plan, -1, NULL, &bytes), GEODET_ERROR_ARGUMENT,
                 "batch is -1");
    EXPECT_OK(geodet_sht_workspace_bytes(it->plan, 0, NULL, &bytes));
    EXPECT(bytes == 0);
}

typedef struct watcher {
    pthread_t caller;
    double last;
    double largest_jump;
} watcher;

static void watch(void *user, double fraction) {
    watcher *seen = user;
    EXPECT(pthread_equal(pthread_self(), seen->caller));
    EXPECT(fraction >= seen->last && fraction <= 1);
    if (fraction - seen->last > seen->largest_jump)
        seen->largest_jump = fraction - seen->last;
    seen->last = fraction;
}

static void progress_rises_in_small_steps(const test_problem *it, geodet_operation operation,
                                          geodet_report *report) {
    watcher seen = {pthread_self(), 0, 0};
    geodet_call call;
    geodet_call_init(&call, sizeof call);
    call.progress = watch;
    call.progress_user = &seen;
    call.report = report;
    EXPECT_OK(test_problem_run(it, operation, &call));
    EXPECT(seen.last == 1);
    EXPECT_AT_MOST(seen.largest_jump, 0.1);
}

int main(void) {
    const geodet_sht_options sizes = test_sht_options(12, GEODET_FLOAT32);
    test_problem it = test_problem_create("reference", GEODET_HOST, 5, &sizes, BATCH);
    geodet_array mask = test_random_array(GEODET_BOOL, GEODET_HOST, BATCH, it.info.pixels, 3);
    geodet_analysis_options options;
    geodet_analysis_options_init(&options, sizeof options);
    const int64_t offsets[] = {0, 1, 8, 255};
    for (int variant = 0; variant < 16; variant++) {
        options.iterations = variant / 4 % 2;
        options.mask = variant / 8 ? &mask : NULL;
        any_alignment_and_state(&it, &options, offsets[variant % 4]);
    }
    wrong_workspaces(&it);

    geodet_report report;
    geodet_report_init(&report, sizeof report);
    progress_rises_in_small_steps(&it, GEODET_OPERATION_SYNTHESIS, NULL);
    progress_rises_in_small_steps(&it, GEODET_OPERATION_ANALYSIS, NULL);
    progress_rises_in_small_steps(&it, GEODET_OPERATION_ADJOINT, &report);
    geodet_array_free(&mask);
    test_problem_destroy(&it);
    return 0;
}
