/* A float32 transform of data in very small or very large units is that of the same data near 1. */
#include "problem.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct transform {
    geodet_operation operation;
    bool is_gradient;
    int64_t iterations;
} transform;

static const transform transforms[] = {{GEODET_OPERATION_SYNTHESIS, false, 0},
                                       {GEODET_OPERATION_ANALYSIS, false, 0},
                                       {GEODET_OPERATION_ANALYSIS, false, 3},
                                       {GEODET_OPERATION_ANALYSIS, false, -1},
                                       {GEODET_OPERATION_ANALYSIS, true, -1}};

static int64_t float_count(const geodet_array *array) {
    return test_array_bytes(array) / (int64_t)sizeof(float);
}

static void scale(const geodet_array *array, int exponent) {
    float *values = array->data;
    for (int64_t i = 0; i < float_count(array); i++)
        values[i] = ldexpf(values[i], exponent);
}

static double root_mean_square(const geodet_array *array) {
    double sum = 0;
    for (int64_t i = 0; i < float_count(array); i++)
        sum += test_real_at(array, i) * test_real_at(array, i);
    return sqrt(sum / (double)float_count(array));
}

static double peak(const geodet_array *array) {
    double found = 0;
    for (int64_t i = 0; i < float_count(array); i++)
        found = fmax(found, fabs(test_real_at(array, i)));
    return found;
}

static void run(const geodet_sht *plan, transform kind, const geodet_array *input,
                const geodet_array *output) {
    const geodet_analysis_options options = {sizeof options, kind.iterations, NULL};
    if (kind.is_gradient)
        EXPECT_OK(geodet_sht_gradient(plan, kind.operation, input, output, &options, NULL));
    else if (kind.operation == GEODET_OPERATION_ANALYSIS)
        EXPECT_OK(geodet_sht_analysis(plan, input, output, &options, NULL));
    else
        EXPECT_OK(geodet_sht_synthesis(plan, input, output, NULL));
}

static void compare(const test_problem *problem, transform kind, double largest) {
    const bool makes_maps = kind.is_gradient || kind.operation == GEODET_OPERATION_SYNTHESIS;
    const geodet_array *input = makes_maps ? &problem->sets : &problem->map;
    const geodet_array *output = makes_maps ? &problem->map_out : &problem->sets_out;
    run(problem->plan, kind, input, output);
    geodet_array expected = test_copy_to(GEODET_HOST, output);
    const int exponents[] = {
        (int)ceil(log2(1e-36 / fmin(root_mean_square(input), root_mean_square(output)))),
        (int)floor(log2(largest / fmax(peak(input), peak(output))))};
    for (int i = 0; i < 2; i++) {
        geodet_array scaled = test_copy_to(GEODET_HOST, input);
        scale(&scaled, exponents[i]);
        run(problem->plan, kind, &scaled, output);
        scale(output, -exponents[i]);
        EXPECT_AT_MOST(test_relative_distance(output, &expected), 2.5e-6);
        geodet_array_free(&scaled);
    }
    geodet_array_free(&expected);
}

int main(int count, char **arguments) {
    EXPECT(count == 5);
    const char *backend = arguments[1];
    const int64_t nside = strtol(arguments[2], NULL, 10);
    const int64_t batch = strtol(arguments[3], NULL, 10);
    const double largest = strtod(arguments[4], NULL);
    if (strcmp(backend, "cuda") == 0)
        test_require_gpu(0);
    geodet_sht_options options = test_sht_options(3 * nside - 1, GEODET_FLOAT32);
    for (options.spin = 0; options.spin <= 2; options.spin += 2) {
        test_problem problem =
            test_problem_create(backend, GEODET_HOST, nside, &options, options.spin ? 2 : batch);
        /* A mean adds up along each ring, where noise cancels. */
        for (int mean = 0; mean <= 4; mean += 4) {
            float *pixels = problem.map.data;
            for (int64_t i = 0; i < float_count(&problem.map); i++) /* too coarse to hit UNSEEN */
                pixels[i] = rintf(pixels[i] * 64) / 64 + (float)mean;
            for (size_t i = 0; i < sizeof transforms / sizeof *transforms; i++)
                compare(&problem, transforms[i], largest);
        }
        test_problem_destroy(&problem);
    }
    return 0;
}
