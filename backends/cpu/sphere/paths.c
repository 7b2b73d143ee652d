#include "paths.h"

#include <stdlib.h>
#include <string.h>

extern const transform_stages stages_portable_single, stages_portable_float32;
#ifdef CPU_X86_PATHS
extern const transform_stages stages_avx2_single, stages_avx2_float32, stages_avx2_float64;
extern const transform_stages stages_avx512_single, stages_avx512_float32, stages_avx512_float64;
#endif

typedef struct path {
    const char *name;
    bool usable;
    const transform_stages *single, *float32, *float64;
} path;

geodet_status path_choose(harmonic_plan *plan, spi_error *error) {
    const path paths[] = {
#ifdef CPU_X86_PATHS
        {"avx512", __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq"),
         &stages_avx512_single, &stages_avx512_float32, &stages_avx512_float64},
        {"avx2", __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"),
         &stages_avx2_single, &stages_avx2_float32, &stages_avx2_float64},
#endif
        /* Two lanes of float64 would not repay the table that they share. */
        {"portable", true, &stages_portable_single, &stages_portable_float32, NULL}};
    const char *wanted = getenv("GEODET_CPU_PATH");
    char choices[64] = "";
    for (const path *choice = paths; choice < paths + sizeof paths / sizeof *paths; choice++) {
        if (!choice->usable)
            continue;
        if (!wanted || !*wanted || strcmp(wanted, choice->name) == 0) {
            plan->single = choice->single;
            plan->wide =
                plan->problem.precision == GEODET_FLOAT32 ? choice->float32 : choice->float64;
            return GEODET_OK;
        }
        const size_t used = strlen(choices);
        (void)snprintf(choices + used, sizeof choices - used, "%s%s", used ? ", " : "",
                       choice->name);
    }
    return SPI_FAIL(error, GEODET_ERROR_BACKEND,
                    "GEODET_CPU_PATH is \"%.200s\", expected one that this processor can run: %s",
                    wanted, choices);
}
