/* Usage: CYCLES. Making and destroying each kind of plan, index, context and communicator so many
 * times leaves memory flat. Each is destroyed with its work still queued, which must not spoil it.
 */
#include "memory_use.h"
#include "team.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int64_t made[MOST_FUNCTIONS];

static void count_call(const library_call *call) {
    made[call->function]++;
}

/* The cycles that call a function take turns. */
static void cycle_each_kind(worker *self, int64_t times) {
    const suite *tests = self->tests;
    memset(made, 0, sizeof made);
    for (int kind = 0; library_functions[kind].name; kind++) {
        for (int64_t earlier = -1; strstr(library_functions[kind].name, "_create") &&
                                   made[kind] > earlier && made[kind] < times;) {
            earlier = made[kind];
            for (int number = 0; number < tests->count && made[kind] < times; number++)
                if (tests->exercises[number].kind == EXERCISE_CYCLE &&
                    tests->exercises[number].reached[kind])
                    worker_verify(self, number);
        }
    }
}

int main(int argc, char **argv) {
    EXPECT(argc == 2);
    const int64_t cycles = strtoll(argv[1], NULL, 10);
    EXPECT(cycles > 0);
    suite *tests = gpu_suite();
    worker *self = learned_worker(tests, EXERCISE_CYCLE);
    observer.before = count_call;
    cycle_each_kind(self, 8); /* the allocators' caches fill */

    const memory_use before = memory_use_now();
    const double start = test_seconds();
    cycle_each_kind(self, cycles);
    const double seconds = test_seconds() - start;
    expect_flat_memory(&before);
    printf("%s cycles took %.1f s\n", argv[1], seconds);

    worker_destroy(self);
    suite_destroy(tests);
    return 0;
}
