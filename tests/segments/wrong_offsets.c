/* On a GPU, wrong offsets are reported once and never lead outside the arrays, and the context
 * still works. A back end on the host refuses them instead. */
#include "literals.h"

#include <inttypes.h>
#include <stdio.h>

/* Long enough for every level of partial sums that a small call has. */
enum { ROWS = 9000, COLUMNS = 4, SEGMENTS = 4 };

typedef enum step { SUM, MAX, SUM_GRADIENT, MEAN_GRADIENT, SOFTMAX, STEPS } step;

static geodet_status run(step which, geodet_context *context, const geodet_array *input,
                         const geodet_array *offsets, const geodet_array *output) {
    geodet_array by_segment = which <= MAX ? *output : *input;
    by_segment.shape[0] = SEGMENTS;
    const geodet_reduction reduction = which == MAX             ? GEODET_REDUCTION_MAX
                                       : which == MEAN_GRADIENT ? GEODET_REDUCTION_MEAN
                                                                : GEODET_REDUCTION_SUM;
    const geodet_segment_options options = {
        .size = sizeof options, .reduction = reduction, .by_offsets = 1};
    if (which <= MAX)
        return geodet_segment_reduce(context, input, offsets, &by_segment, NULL, &options, NULL);
    if (which == SOFTMAX)
        return geodet_segment_softmax(context, input, offsets, SEGMENTS, output, &options, NULL);
    return geodet_segment_reduce_gradient(context, &by_segment, offsets, NULL, output, &options,
                                          NULL);
}

static void survives(geodet_context *gpu, geodet_context *host, step which, int at, int64_t value) {
    int64_t numbers[SEGMENTS + 1] = {0, 10, 200, 8000, ROWS};
    geodet_array right = test_copy_to(0, HOST_ARRAY(numbers, GEODET_INT64, SEGMENTS + 1));
    numbers[at] = value;
    geodet_array wrong = test_copy_to(0, HOST_ARRAY(numbers, GEODET_INT64, SEGMENTS + 1));
    geodet_array input = test_random_array(GEODET_FLOAT32, 0, ROWS, COLUMNS, 1);
    geodet_array expected = test_random_array(GEODET_FLOAT32, 0, ROWS, COLUMNS, 2);
    geodet_array actual = test_random_array(GEODET_FLOAT32, 0, ROWS, COLUMNS, 2);
    char words[64];
    snprintf(words, sizeof words, "offset %d is %" PRId64 ",", at, value);

    EXPECT_REFUSED(run(which, host, &input, &wrong, &actual), words);
    EXPECT(test_same_bits(&actual, &expected));
    EXPECT_OK(run(which, gpu, &input, &wrong, &actual));
    EXPECT_REFUSED(geodet_context_synchronize(gpu, 0, NULL), words);

    EXPECT_OK(run(which, host, &input, &right, &expected));
    EXPECT_OK(run(which, gpu, &input, &right, &actual));
    EXPECT_OK(geodet_context_synchronize(gpu, 0, NULL));
    EXPECT(test_same_bits(&actual, &expected));

    geodet_array *arrays[] = {&right, &wrong, &input, &expected, &actual};
    for (size_t i = 0; i < sizeof arrays / sizeof arrays[0]; i++)
        geodet_array_free(arrays[i]);
}

int main(void) {
    geodet_context *gpu = test_gpu_context();
    geodet_context *host = test_named_context("reference");
    for (step which = 0; which < STEPS; which++) {
        survives(gpu, host, which, 0, 1);
        survives(gpu, host, which, 0, INT64_MIN);
        survives(gpu, host, which, 2, ((int64_t)1 << 32) + 200); /* its low half is right */
        survives(gpu, host, which, 3, 100);
        survives(gpu, host, which, SEGMENTS, ROWS - 1);
        survives(gpu, host, which, SEGMENTS, ROWS + 100000);
    }
    geodet_context_destroy(gpu);
    geodet_context_destroy(host);
    return 0;
}
