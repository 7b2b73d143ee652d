#include "paths.h"

#include "path.h"

extern const transform_stages stages_portable_single, stages_portable_float32;
#ifdef CPU_X86_PATHS
extern const transform_stages stages_avx2_single, stages_avx2_float32, stages_avx2_float64;
extern const transform_stages stages_avx512_single, stages_avx512_float32, stages_avx512_float64;
#endif

geodet_status path_choose(harmonic_plan *plan, spi_error *error) {
    static const struct {
        const transform_stages *single, *float32, *float64;
    } stages[PATH_COUNT] = {
#ifdef CPU_X86_PATHS
        [PATH_AVX512] = {&stages_avx512_single, &stages_avx512_float32, &stages_avx512_float64},
        [PATH_AVX2] = {&stages_avx2_single, &stages_avx2_float32, &stages_avx2_float64},
#endif
        /* Two lanes of float64 would not repay the table that they share. */
        [PATH_PORTABLE] = {&stages_portable_single, &stages_portable_float32, NULL}};
    cpu_path path = PATH_PORTABLE;
    SPI_TRY(cpu_path_choose(&path, error));
    plan->single = stages[path].single;
    plan->wide =
        plan->problem.precision == GEODET_FLOAT32 ? stages[path].float32 : stages[path].float64;
    return GEODET_OK;
}
