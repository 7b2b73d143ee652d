/* A child of a process that has run OpenMP threads still gets its result. */
#include "problem.h"

#include <stdlib.h>
#include <unistd.h>

void omp_set_num_threads(int count);

static const char *backend = "reference";

static test_problem transformed(void) {
    const geodet_sht_options options = test_sht_options(128, GEODET_FLOAT64);
    const test_problem it = test_problem_create(backend, GEODET_HOST, 64, &options, 2);
    EXPECT_OK(test_problem_run(&it, GEODET_OPERATION_SYNTHESIS, NULL));
    return it;
}

static void in_a_child(const test_problem *expected) {
    const pid_t child = fork();
    if (child == 0) {
        alarm(20); /* the failure is a hang */
        const test_problem it = transformed();
        if (expected) {
            EXPECT(test_same_bits(&it.map_out, &expected->map_out));
            EXPECT_OK(geodet_sht_synthesis(expected->plan, &it.sets, &it.map, NULL));
            EXPECT(test_same_bits(&it.map, &it.map_out));
        }
        _exit(EXIT_SUCCESS);
    }
    EXPECT(test_wait_for(child) == 0);
}

int main(int count, char **arguments) {
    if (count > 1)
        backend = arguments[1];
    omp_set_num_threads(3);
    int threads = 0;
#pragma omp parallel reduction(+ : threads)
    threads++;
    EXPECT(threads == 3);
    in_a_child(NULL); /* the child is the first to load the back end */

    test_problem parent = transformed();
    in_a_child(&parent);
    test_problem_destroy(&parent);
    return 0;
}
