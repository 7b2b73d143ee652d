/* One small transform problem with its arrays, for the tests of the cuda back end. */
#ifndef GEODET_TEST_CUDA_PROBLEM_H
#define GEODET_TEST_CUDA_PROBLEM_H

#include "support.h"

enum { PROBLEM_NSIDE = 6, PROBLEM_LMAX = 14 };

typedef struct problem {
    geodet_array map;
    geodet_array mask;
    geodet_array coefficients;
    geodet_array workspace;
    geodet_call call; /* with a stream of its own and the workspace */
} problem;

/* Skips the test if the cuda back end cannot run. */
void require_cuda(void);

geodet_sht *problem_plan(const char *backend, int32_t device);
problem problem_create(const geodet_sht *plan, int32_t device, int64_t batch, uint64_t seed);
void problem_destroy(problem *work);

/* A masked analysis with one iteration, which uses every kernel of a plan. */
geodet_status problem_analyse(const geodet_sht *plan, const problem *work);

/* The coefficients, once the stream's work has ended, as a new host array. */
geodet_array problem_result(const problem *work);

#endif
