/* The bytes choose a case, one of its calls, and changes to that call's arguments. It and each
 * later call must succeed or be refused, and a refusal must leave the arrays alone. Exact
 * operations run on `cpu` in check mode, so they must also agree. */
#include "spoil.h"

#include <stdlib.h>
#include <string.h>

static bool is_running;
static int calls; /* of the case, so far */
static int victim = -1;
static rank_site site = {.ranks = 1};

static bool is_fuzzed(const library_call *call) {
    return is_running && !strstr(call->name, "_destroy") && !strstr(call->name, "_free");
}

void before_call(const library_call *call) {
    if (is_fuzzed(call) && calls == victim)
        spoil_arguments(call);
}

geodet_status after_call(const library_call *call, geodet_status status) {
    if (!is_fuzzed(call))
        return status;
    if (status != GEODET_OK) {
        INSIST(status >= GEODET_ERROR_ARGUMENT && status <= GEODET_ERROR_MEMORY);
        INSIST(strncmp(geodet_last_error(), "geodet_", strlen("geodet_")) == 0);
    }
    INSIST(status == GEODET_OK || (victim >= 0 && calls >= victim));
    if (calls++ != victim)
        return status;
    harness_accepted += status == GEODET_OK;
    /* Wrong offsets leave the lists undefined. */
    INSIST(status != GEODET_ERROR_ARGUMENT || argument_named(call, "point_rows") ||
           spoiled_arrays_are_untouched());
    spoil_end();
    /* The case would size its arrays by another grid, share or workspace than its name says. */
    return library_functions[call->function].is_operation ? status : GEODET_ERROR_ARGUMENT;
}

static void run_case(const test_case *entry) {
    const case_family *family = entry->family;
    if (family->check_rank)
        EXPECT_OK(geodet_comm_create_threads(1, NULL, &site.comm));
    calls = 0;
    is_running = true;
    if (family->check_rank) {
        rank_finding found = {.report = {.size = sizeof found.report}};
        (void)family->check_rank(entry->name, &site, &found);
        geodet_comm_destroy(site.comm);
    } else {
        case_instance instance;
        if (family->prepare(entry->name, &site.where, &instance) == GEODET_OK)
            (void)family->run(&instance);
        family->release(&instance);
    }
    is_running = false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    enum { REFERENCE, CPU, CHECKED };
    static target targets[3];
    static case_list sample;
    static int *call_counts;
    if (!call_counts) {
        for (int i = 0; i < 3; i++) {
            targets[i] = target_find(i == REFERENCE ? "reference" : "cpu");
            target_start(&targets[i], i == CHECKED);
        }
        site.where = site.reference = targets[REFERENCE];
        sample = sample_cases(3e-6, run_case);
        call_counts = allocate_zeroed(sample.count, sizeof *call_counts);
        for (size_t i = 0; i < sample.count; i++) {
            run_case(&sample.cases[i]);
            call_counts[i] = calls;
        }
    }
    INSIST(sample.count > 0);
    spoil_begin(data, size);
    const size_t high = (size_t)pick(256);
    const size_t chosen = (256 * high + (size_t)pick(256)) % sample.count;
    const test_case *entry = &sample.cases[chosen];
    victim = call_counts[chosen] ? pick(call_counts[chosen]) : -1;
    /* No bound holds for extreme values. */
    const bool bounded = (strstr(entry->name, "sphere/") && !strstr(entry->name, "/filter/")) ||
                         entry->family->check_rank;
    site.where = targets[bounded ? pick(2) : CHECKED];
    run_case(entry);
    return 0;
}
