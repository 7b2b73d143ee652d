/* A plan with arrays that fit it, for tests that are not about making them. */
#ifndef GEODET_TEST_PROBLEM_H
#define GEODET_TEST_PROBLEM_H

#include "support.h"

typedef struct test_problem {
    geodet_sht *plan;
    geodet_sht_info info;
    geodet_array map, sets;         /* random, and the same for the same sizes */
    geodet_array map_out, sets_out; /* unwritten */
} test_problem;

/* Packed coefficients, and arrays of shape [batch, length] on `device`. */
test_problem test_problem_create(const char *backend, int32_t device, int64_t nside,
                                 const geodet_sht_options *options, int64_t batch);
void test_problem_destroy(test_problem *problem);

/* Synthesis from `sets` to `map_out`; the adjoint, or analysis with the default options, from `map`
 * to `sets_out`. */
geodet_status test_problem_run(const test_problem *problem, geodet_operation operation,
                               const geodet_call *call);

/* The mask may be null. */
geodet_status test_analyse(const geodet_sht *plan, const geodet_array *map,
                           const geodet_array *sets, int64_t iterations, const geodet_array *mask,
                           const geodet_call *call);

#endif
