#include "suite.h"

#include <stdlib.h>
#include <string.h>

/* Whether it calls a function that is not marked yet. It marks them. */
static bool reaches_more(const exercise *cycle, bool reached[MOST_FUNCTIONS]) {
    bool more = false;
    for (int i = 0; i < MOST_FUNCTIONS; i++) {
        more |= cycle->reached[i] && !reached[i];
        reached[i] |= cycle->reached[i];
    }
    return more;
}

static bool makes_plan_or_index(const exercise *cycle) {
    for (int i = 0; library_functions[i].name; i++)
        if (cycle->reached[i] && library_functions[i].is_operation &&
            strstr(library_functions[i].name, "_create"))
            return true;
    return false;
}

static target start_target(const char *backend, int32_t device, int64_t check_every) {
    target where = target_find(backend);
    where.device = device;
    target_start(&where, check_every);
    return where;
}

static worker *surveyor;

/* A cycle on the reference shows what a case calls. */
static void survey(const test_case *entry) {
    exercise *cycle = surveyor->tests->exercises;
    *cycle = (exercise){*entry, EXERCISE_CYCLE, .own_transport = cycle->own_transport};
    worker_learn(surveyor, 0);
}

suite *suite_create(suite_options options) {
    suite *tests = allocate_zeroed(1, sizeof *tests);
    tests->reference = start_target("reference", GEODET_HOST, CHECK_NEVER);
    exercise cycle = {0};
    suite trial = {.where = tests->reference, .reference = tests->reference, &cycle, 1};
    surveyor = worker_create(&trial);
    const case_list sample = sample_cases(options.cost, survey);
    tests->exercises = allocate_zeroed(2 * sample.count, sizeof *tests->exercises);
    bool reached[MOST_FUNCTIONS] = {false};
    for (size_t i = 0; i < sample.count; i++) {
        const bool collective = sample.cases[i].family->check_rank;
        memset(functions_reached, 0, sizeof functions_reached);
        survey(&sample.cases[i]);
        memcpy(cycle.reached, functions_reached, sizeof cycle.reached);
        if (reaches_more(&cycle, reached) || (!collective && makes_plan_or_index(&cycle)))
            tests->exercises[tests->count++] = cycle;
        cycle.kind = collective ? EXERCISE_COLLECTIVE : EXERCISE_CALL;
        tests->exercises[tests->count++] = cycle;
        cycle.own_transport ^= collective;
    }
    worker_destroy(surveyor);
    free(sample.cases);
    tests->options = options;
    tests->where = start_target(options.backend, options.device, options.check_every);
    return tests;
}

void suite_destroy(suite *tests) {
    target_stop(&tests->where);
    target_stop(&tests->reference);
    free(tests->exercises);
    free(tests);
}
