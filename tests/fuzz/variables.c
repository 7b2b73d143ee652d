/* The fields are the values of the library's variables. A transform must then succeed, which it may
 * only if they follow their grammar, or fail with a message that names a variable. */
#include "harness.h"

#include <stdlib.h>
#include <string.h>

static const char *const names[] = {"GEODET_BACKEND",           "GEODET_CHECK",
                                    "GEODET_CPU_PATH",          "GEODET_CUDA_SHARED_KB",
                                    "GEODET_CUDA_TENSOR_CORES", "GEODET_CUDA_SLOW_FLOAT64"};

static bool is_count(const char *text) {
    return text[strspn(text, "0123456789")] == '\0';
}

static geodet_status make_plan(char *backend, size_t bytes) {
    geodet_context *context = NULL;
    geodet_grid *grid = NULL;
    geodet_sht *plan = NULL;
    geodet_sht_info info = {.size = sizeof info};
    INSIST(geodet_grid_create_healpix(1, GEODET_ORDER_RING, &grid) == GEODET_OK);
    geodet_status status = geodet_context_create(NULL, &context);
    if (status == GEODET_OK)
        status = geodet_sht_create(context, grid, GEODET_HOST, NULL, NULL, &plan);
    if (status == GEODET_OK && geodet_sht_describe(plan, &info) == GEODET_OK)
        strncat(backend, info.backend, bytes - 1);
    geodet_sht_destroy(plan);
    geodet_grid_destroy(grid);
    geodet_context_destroy(context);
    return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int count = 0;
    char **fields = harness_fields(data, size, &count);
    const char *values[sizeof names / sizeof *names];
    for (int i = 0; i < (int)(sizeof names / sizeof *names); i++) {
        values[i] = i < count ? fields[i] : "";
        INSIST(setenv(names[i], values[i], 1) == 0);
    }
    char chosen[32] = "";
    if (make_plan(chosen, sizeof chosen) != GEODET_OK) {
        INSIST(strstr(geodet_last_error(), "GEODET_"));
        return 0;
    }
    harness_accepted++;
    const size_t length = strcspn(chosen, ":");
    if (*values[0] && strcmp(values[0], "auto") != 0) {
        INSIST(strncmp(values[0], chosen, length) == 0);
        const char *rest = values[0] + length;
        INSIST(!*rest || (chosen[length] && *rest == ':' && rest[1] && is_count(rest + 1)));
    }
    INSIST(is_count(values[1]));
    INSIST(!chosen[length] || (is_count(values[3]) && is_count(values[4]) && is_count(values[5])));
    return 0;
}
