/* A wrong argument is named, nothing is written, and the next call works. */
#include "literals.h"

static float numbers[] = {1, 2, 3, 4};
static int32_t pair[] = {1, 0};
static float out[4];
static int32_t chosen[4];

static const geodet_segment_options of_max = {sizeof of_max, GEODET_REDUCTION_MAX, 0, 0, 0};

static void of_reductions(geodet_context *context, const geodet_array *values,
                          const geodet_array *groups) {
    const geodet_array *result = FLOATS(out, 2, 2);
    EXPECT_REFUSED(
        geodet_segment_reduce(context, values, groups, FLOATS(out, 1, 2), NULL, NULL, NULL),
        "the group of row 0 is 1, expected at least 0 and below 1");
    EXPECT_REFUSED(geodet_segment_reduce(context, values, groups, FLOATS(out, 4), NULL, NULL, NULL),
                   "result has shape [4], expected [4, 2]");
    EXPECT_REFUSED(
        geodet_segment_reduce(context, FLOATS(numbers, 4), groups, result, NULL, NULL, NULL),
        "values has shape [4], expected [2]");
    EXPECT_REFUSED(
        geodet_segment_reduce(context, values, groups, result, INTEGERS(chosen, 2, 2), NULL, NULL),
        "argument is given, expected null for a sum");
    EXPECT_REFUSED(
        geodet_segment_reduce(context, values, groups, result, INTEGERS(chosen, 2), &of_max, NULL),
        "argument has shape [2], expected [2, 2]");
    geodet_segment_options options = {sizeof options, (geodet_reduction)99, 0, 0, 0};
    EXPECT_REFUSED(geodet_segment_reduce(context, values, groups, result, NULL, &options, NULL),
                   "reduction is 99");
    options = (geodet_segment_options){sizeof options, GEODET_REDUCTION_SUM, 2, 0, 0};
    EXPECT_REFUSED(geodet_segment_reduce(context, values, groups, result, NULL, &options, NULL),
                   "allow_missing is 2");
    const geodet_call call = {.size = sizeof call, .workspace = chosen, .workspace_bytes = 4};
    EXPECT_REFUSED(geodet_segment_reduce(context, values, groups, result, NULL, NULL, &call),
                   "workspace has 4 bytes");
}

static void of_the_rest(geodet_context *context, const geodet_array *values,
                        const geodet_array *groups) {
    const geodet_array *result = FLOATS(out, 2, 2);
    EXPECT_REFUSED(
        geodet_segment_reduce_gradient(context, values, groups, NULL, result, &of_max, NULL),
        "argument is null");
    EXPECT_REFUSED(geodet_segment_softmax(context, groups, groups, 2, INTEGERS(out, 2), NULL, NULL),
                   "values has dtype int32, expected float16");
    EXPECT_REFUSED(geodet_segment_softmax(context, values, groups, -1, result, NULL, NULL),
                   "the number of segments is -1");
    EXPECT_REFUSED(geodet_segment_softmax_gradient(context, values, FLOATS(numbers, 4), groups, 2,
                                                   result, NULL, NULL),
                   "result_gradient has shape [4], expected [2, 2]");
    const geodet_segment_options of_product = {sizeof of_product, GEODET_REDUCTION_PRODUCT, 0, 0,
                                               0};
    EXPECT_ERROR(
        geodet_segment_reduce_gradient(context, values, groups, NULL, result, &of_product, NULL),
        GEODET_ERROR_UNSUPPORTED, "the gradient of a product depends on the values");
    int64_t bytes = 0;
    EXPECT_ERROR(geodet_segment_workspace_bytes(context, GEODET_HOST, GEODET_FLOAT16, INT32_MAX,
                                                INT64_MAX, 1, &bytes),
                 GEODET_ERROR_MEMORY, "too large");
}

static void of_offsets(geodet_context *context, const geodet_array *values) {
    const geodet_array *result = FLOATS(out, 2, 2);
    geodet_segment_options options = {.size = sizeof options, .by_offsets = 1};
    static struct {
        int32_t offsets[3];
        const char *words;
    } wrong[] = {{{1, 1, 2}, "offset 0 is 1, expected offsets that rise from 0 to the 2 rows"},
                 {{0, 1, 1}, "offset 2 is 1"},
                 {{0, 3, 2}, "offset 1 is 3"},
                 {{0, -1, 2}, "offset 1 is -1"}};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
        EXPECT_REFUSED(geodet_segment_reduce(context, values, INTEGERS(wrong[i].offsets, 3), result,
                                             NULL, &options, NULL),
                       wrong[i].words);
    const geodet_array *two = INTEGERS(pair, 2);
    EXPECT_REFUSED(geodet_segment_softmax(context, values, two, 2, result, &options, NULL),
                   "offsets has shape [2], expected [3]");
    const geodet_array number = {numbers, GEODET_FLOAT32, GEODET_HOST, 0, {0}};
    EXPECT_REFUSED(geodet_segment_reduce(context, &number, two, result, NULL, &options, NULL),
                   "values has the wrong shape, expected a first axis");
    options.reserved = 1;
    EXPECT_REFUSED(geodet_segment_reduce(context, values, two, result, NULL, &options, NULL),
                   "reserved is 1");
    options.by_offsets = 2;
    EXPECT_REFUSED(geodet_segment_reduce(context, values, two, result, NULL, &options, NULL),
                   "by_offsets is 2");
}

int main(void) {
    geodet_context *context = test_named_context("auto");
    const geodet_array *values = FLOATS(numbers, 2, 2);
    const geodet_array *groups = INTEGERS(pair, 2);
    of_reductions(context, values, groups);
    of_the_rest(context, values, groups);
    of_offsets(context, values);
    EXPECT_FLOATS(out, 0, 0, 0, 0);
    EXPECT_OK(geodet_segment_reduce(context, values, groups, FLOATS(out, 2, 2),
                                    INTEGERS(chosen, 2, 2), &of_max, NULL));
    EXPECT_FLOATS(out, 3, 4, 1, 2);
    EXPECT(chosen[0] == 1 && chosen[3] == 0);
    geodet_context_destroy(context);
    return 0;
}
