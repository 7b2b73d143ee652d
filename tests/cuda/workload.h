/* One small transform problem with its arrays, for the tests of the cuda back end. */
#ifndef GEODET_TEST_CUDA_WORKLOAD_H
#define GEODET_TEST_CUDA_WORKLOAD_H

#include "support.h"

enum { WORKLOAD_NSIDE = 6, WORKLOAD_LMAX = 14 };

typedef struct workload {
    geodet_array map;
    geodet_array mask;
    geodet_array coefficients;
    geodet_array workspace;
    geodet_call call; /* with a stream of its own and the workspace */
} workload;

geodet_sht *workload_plan(const char *backend, int32_t device);
workload workload_create(const geodet_sht *plan, int32_t device, int64_t batch, uint64_t seed);
void workload_destroy(workload *work);

/* A masked analysis with one iteration, which uses every kernel of a plan. */
geodet_status workload_analyse(const geodet_sht *plan, const workload *work);

/* The coefficients, once the stream's work has ended, as a new host array. */
geodet_array workload_result(const workload *work);

#endif
