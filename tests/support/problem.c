#include "problem.h"

test_problem test_problem_create(const char *backend, int32_t device, int64_t nside,
                                 const geodet_sht_options *options, int64_t batch) {
    test_problem made = {.plan = test_plan(backend, device, nside, options)};
    made.info = test_plan_info(made.plan);
    const geodet_dtype real = options->precision;
    const geodet_dtype pair = real == GEODET_FLOAT32 ? GEODET_COMPLEX64 : GEODET_COMPLEX128;
    made.map = test_random_array(real, device, batch, made.info.pixels, 1);
    made.sets = test_random_array(pair, device, batch, made.info.coefficients, 2);
    made.map_out = test_array(real, device, batch, made.info.pixels);
    made.sets_out = test_array(pair, device, batch, made.info.coefficients);
    return made;
}

void test_problem_destroy(test_problem *problem) {
    geodet_array_free(&problem->map);
    geodet_array_free(&problem->sets);
    geodet_array_free(&problem->map_out);
    geodet_array_free(&problem->sets_out);
    geodet_sht_destroy(problem->plan);
}

geodet_status test_problem_run(const test_problem *problem, geodet_operation operation,
                               const geodet_call *call) {
    if (operation == GEODET_OPERATION_SYNTHESIS)
        return geodet_sht_synthesis(problem->plan, &problem->sets, &problem->map_out, call);
    if (operation == GEODET_OPERATION_ADJOINT)
        return geodet_sht_adjoint(problem->plan, &problem->map, &problem->sets_out, call);
    return geodet_sht_analysis(problem->plan, &problem->map, &problem->sets_out, NULL, call);
}

geodet_status test_analyse(const geodet_sht *plan, const geodet_array *map,
                           const geodet_array *sets, int64_t iterations, const geodet_array *mask,
                           const geodet_call *call) {
    geodet_analysis_options options;
    geodet_analysis_options_init(&options, sizeof options);
    options.iterations = iterations;
    options.mask = mask;
    return geodet_sht_analysis(plan, map, sets, &options, call);
}
