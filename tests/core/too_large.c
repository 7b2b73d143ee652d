/* What cannot fit is refused at once, and smaller work still runs. */
#include "problem.h"

#include <math.h>

static geodet_status plan_of(int64_t nside, int64_t lmax, geodet_weights weights) {
    geodet_sht_options options = test_sht_options(lmax, GEODET_FLOAT64);
    options.weights = weights;
    return test_try_plan("reference", GEODET_HOST, nside, GEODET_ORDER_RING, &options, NULL);
}

static void plans(int64_t memory) {
    const geodet_status full = GEODET_ERROR_MEMORY;
    EXPECT_ERROR(plan_of(1 << 29, -1, GEODET_WEIGHTS_DEFAULT), full, "lmax is 1610612735");
    EXPECT_ERROR(plan_of(1 << 29, 0, GEODET_WEIGHTS_RING), full, "3458764513820540928 pixels");
    EXPECT_ERROR(plan_of((int64_t)sqrt((double)memory / 90), 0, GEODET_WEIGHTS_RING), full,
                 "but the host has");
    EXPECT_ERROR(plan_of(1, 10000000, GEODET_WEIGHTS_DEFAULT), full, "lmax 10000000, needs 8000");
    EXPECT_ERROR(plan_of(1, INT64_MAX, GEODET_WEIGHTS_DEFAULT), full, "lmax is 92233");
}

static void batches(void) {
    const geodet_sht_options options = test_sht_options(5, GEODET_FLOAT64);
    test_problem it = test_problem_create("reference", GEODET_HOST, 2, &options, 1);
    int64_t bytes = 0;
    EXPECT_ERROR(geodet_sht_workspace_bytes(it.plan, INT64_MAX, NULL, &bytes), GEODET_ERROR_MEMORY,
                 "a batch of 9223372036854775807");
    it.map.shape[0] = it.sets_out.shape[0] = 1000000000000;
    EXPECT_ERROR(test_problem_run(&it, GEODET_OPERATION_ANALYSIS, NULL), GEODET_ERROR_MEMORY,
                 "needs 720000000000000 bytes");
    it.map.shape[0] = it.sets_out.shape[0] = INT64_MAX / 8;
    EXPECT_ERROR(test_problem_run(&it, GEODET_OPERATION_ADJOINT, NULL), GEODET_ERROR_MEMORY,
                 "overflows 64 bits");
    EXPECT_OK(test_problem_run(&it, GEODET_OPERATION_SYNTHESIS, NULL));
    test_problem_destroy(&it);
}

/* The kernel would grant any number of these, since none is touched. */
static void arrays(int64_t memory) {
    enum { PARTS = 16 };
    geodet_array parts[PARTS + 1];
    int granted = 0;
    geodet_status status = GEODET_OK;
    while (status == GEODET_OK && granted <= PARTS) {
        parts[granted] = (geodet_array){NULL, GEODET_BOOL, GEODET_HOST, 1, {memory / PARTS}};
        status = geodet_array_allocate(&parts[granted]);
        granted += status == GEODET_OK;
    }
    EXPECT_ERROR(status, GEODET_ERROR_MEMORY, "the host");
    EXPECT(granted > 0 && !parts[granted].data);
    while (granted > 0)
        geodet_array_free(&parts[--granted]);
    EXPECT_OK(geodet_array_allocate(&parts[0]));
    geodet_array_free(&parts[0]);
    parts[0].shape[0] = INT64_MAX;
    EXPECT_ERROR(geodet_array_allocate(&parts[0]), GEODET_ERROR_MEMORY, "but the host has");
}

int main(void) {
    geodet_device_info host;
    geodet_device_info_init(&host, sizeof host);
    EXPECT_OK(geodet_device_describe(GEODET_HOST, &host));
    EXPECT(host.memory_bytes > 0 && host.name[0] != '\0');
    plans(host.memory_bytes);
    batches();
    arrays(host.memory_bytes);
    return 0;
}
