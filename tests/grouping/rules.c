/* Answers that can be worked out from the header, on both back ends of the host. */
#include "literals.h"

#include <math.h>

static void a_missing_neighbour_has_no_value_and_no_gradient(geodet_context *context) {
    float features[] = {5, 7};
    int32_t rows[] = {0, -1};
    float out[2];
    const geodet_array *index = INTEGERS(rows, 1, 2);
    EXPECT_OK(geodet_group(context, index, FLOATS(features, 2, 1), NULL, NULL, FLOATS(out, 1, 2, 1),
                           NULL));
    EXPECT_FLOATS(out, 5, 0);
    float ones[] = {1, 1};
    const geodet_segment_options options = {sizeof options, GEODET_REDUCTION_SUM, 1, 0, 0};
    EXPECT_OK(geodet_segment_reduce(context, FLOATS(ones, 1, 2, 1), index, FLOATS(out, 2, 1), NULL,
                                    &options, NULL));
    EXPECT_FLOATS(out, 1, 0);
}

/* 1 + 2^-8 + 2^-30 is nearer to the next bfloat16, but in float32 it has become a tie. */
static void coordinates_pass_through_the_working_precision(geodet_context *context) {
    double points[] = {1e9 + 1, 1 + 0x1p-8 + 0x1p-30};
    double queries[] = {1e9, 0};
    uint16_t signalling_nan[] = {0xFF81};
    int32_t rows[] = {0};
    uint16_t out[3];
    EXPECT_OK(geodet_group(
        context, INTEGERS(rows, 1, 1), HOST_ARRAY(signalling_nan, GEODET_BFLOAT16, 1, 1),
        HOST_ARRAY(points, GEODET_FLOAT64, 1, 2), HOST_ARRAY(queries, GEODET_FLOAT64, 1, 2),
        HOST_ARRAY(out, GEODET_BFLOAT16, 1, 1, 3), NULL));
    EXPECT(out[0] == 0x3F80 && out[1] == 0x3F80 && out[2] == 0xFF81);
}

static void both_gradients_come_from_one_call(geodet_context *context) {
    float features[] = {1, 2, 3, 4};
    float positions[] = {1, 1, 1, 1, NAN, NAN, NAN, NAN};
    float weights[] = {10, 20, NAN, NAN};
    float gradient[] = {1, 2, 3, -4};
    int32_t rows[] = {0, -1};
    const geodet_aggregation terms = {INTEGERS(rows, 1, 2), FLOATS(features, 1, 4),
                                      FLOATS(positions, 1, 2, 4), FLOATS(weights, 1, 2, 2)};
    float by_value[8];
    float by_weight[4];
    EXPECT_OK(geodet_aggregate(context, &terms, FLOATS(by_value, 1, 4), NULL));
    EXPECT_FLOATS(by_value, 20, 60, 40, 100);
    EXPECT_OK(geodet_aggregate_gradient(context, &terms, FLOATS(gradient, 1, 4),
                                        FLOATS(by_value, 1, 2, 4), FLOATS(by_weight, 1, 2, 2),
                                        NULL));
    EXPECT_FLOATS(by_value, 10, 40, 30, -80, 0, 0, 0, 0);
    EXPECT_FLOATS(by_weight, 14, -14, 0, 0);
}

static void infinite_distances_have_no_weight(geodet_context *context) {
    float distance[] = {2, 2, 1, INFINITY, INFINITY, INFINITY, INFINITY, INFINITY, 0};
    float weights[9];
    EXPECT_OK(
        geodet_interpolation_weights(context, FLOATS(distance, 3, 3), FLOATS(weights, 3, 3), NULL));
    EXPECT_FLOATS(weights, 0.25F, 0.25F, 0.5F, 0, 0, 0, 0, 0, 1);
}

int main(void) {
    for (int i = 0; i < 2; i++) {
        geodet_context *context = test_named_context(i ? "cpu" : "reference");
        a_missing_neighbour_has_no_value_and_no_gradient(context);
        coordinates_pass_through_the_working_precision(context);
        both_gradients_come_from_one_call(context);
        infinite_distances_have_no_weight(context);
        geodet_context_destroy(context);
    }
    return 0;
}
