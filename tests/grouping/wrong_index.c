/* On a GPU a wrong row or group counts as a missing one and is reported once, and the context still
 * works. A back end on the host refuses it instead. */
#include "literals.h"

#include <inttypes.h>
#include <stdio.h>

enum { QUERIES = 6, K = 4, EDGES = QUERIES * K, ROWS = 5, CHANNELS = 8, WRONG_AT = 9 };

typedef enum step {
    GROUP,
    SUBTRACT,
    AGGREGATE,
    VALUE_GRADIENT,
    WEIGHT_GRADIENT,
    SUM,
    MAX,
    MEAN_GRADIENT,
    SOFTMAX,
    SOFTMAX_GRADIENT,
    STEPS
} step;

static geodet_array numbers; /* on the GPU; every real input is its start */

static geodet_array shaped(const geodet_array *memory, int64_t first, int64_t second,
                           int64_t third) {
    return (geodet_array){memory->data, GEODET_FLOAT32, 0, third ? 3 : 2, {first, second, third}};
}

static geodet_status run(step which, geodet_context *context, const geodet_array *index,
                         const geodet_array *output) {
    const geodet_array by_row = shaped(&numbers, ROWS, CHANNELS, 0);
    const geodet_array by_query = shaped(&numbers, QUERIES, CHANNELS, 0);
    const geodet_array by_edge = shaped(&numbers, QUERIES, K, CHANNELS);
    const geodet_array points = shaped(&numbers, ROWS, 3, 0);
    const geodet_array queries = shaped(&numbers, QUERIES, 3, 0);
    const geodet_aggregation terms = {index, &by_row, &by_edge, &by_edge};
    const geodet_array out = which == AGGREGATE ? shaped(output, QUERIES, CHANNELS, 0)
                             : which == SUM || which == MAX
                                 ? shaped(output, ROWS, CHANNELS, 0)
                                 : shaped(output, QUERIES, K, CHANNELS + (which == GROUP ? 3 : 0));
    const geodet_segment_options options = {sizeof options,
                                            which == SUM   ? GEODET_REDUCTION_SUM
                                            : which == MAX ? GEODET_REDUCTION_MAX
                                                           : GEODET_REDUCTION_MEAN,
                                            1, 0, 0};
    switch (which) {
    case GROUP:
        return geodet_group(context, index, &by_row, &points, &queries, &out, NULL);
    case SUBTRACT:
        return geodet_subtract(context, index, &by_query, &by_row, &out, NULL);
    case AGGREGATE:
        return geodet_aggregate(context, &terms, &out, NULL);
    case VALUE_GRADIENT:
        return geodet_aggregate_gradient(context, &terms, &by_query, &out, NULL, NULL);
    case WEIGHT_GRADIENT:
        return geodet_aggregate_gradient(context, &terms, &by_query, NULL, &out, NULL);
    case MEAN_GRADIENT:
        return geodet_segment_reduce_gradient(context, &by_row, index, NULL, &out, &options, NULL);
    case SOFTMAX:
        return geodet_segment_softmax(context, &by_edge, index, ROWS, &out, &options, NULL);
    case SOFTMAX_GRADIENT:
        return geodet_segment_softmax_gradient(context, &by_edge, &by_edge, index, ROWS, &out,
                                               &options, NULL);
    default:
        return geodet_segment_reduce(context, &by_edge, index, &out, NULL, &options, NULL);
    }
}

static geodet_array index_with(int64_t number, geodet_dtype dtype) {
    int64_t wide[EDGES];
    int32_t narrow[EDGES];
    for (int edge = 0; edge < EDGES; edge++) {
        wide[edge] = edge == WRONG_AT ? number : edge * 3 % ROWS;
        narrow[edge] = (int32_t)wide[edge];
    }
    return test_copy_to(
        0, HOST_ARRAY(dtype == GEODET_INT64 ? (void *)wide : narrow, dtype, QUERIES, K));
}

static geodet_array fresh_output(void) {
    return test_random_array(GEODET_FLOAT32, 0, EDGES, CHANNELS + 3, 2);
}

static void survives(geodet_context *gpu, geodet_context *host, step which, int64_t number,
                     geodet_dtype dtype) {
    char words[64];
    snprintf(words, sizeof words,
             which < SUM ? "element %d of index is %" PRId64 ","
                         : "group of row %d is %" PRId64 ",",
             WRONG_AT, number);
    geodet_array wrong = index_with(number, dtype);
    geodet_array missing = index_with(-1, dtype);
    geodet_array expected = fresh_output();
    geodet_array actual = fresh_output();

    EXPECT_REFUSED(run(which, host, &wrong, &actual), words);
    EXPECT(test_same_bits(&actual, &expected));
    EXPECT_OK(run(which, host, &missing, &expected));

    EXPECT_OK(run(which, gpu, &wrong, &actual));
    EXPECT_REFUSED(geodet_context_synchronize(gpu, 0, NULL), words);
    EXPECT_OK(geodet_context_synchronize(gpu, 0, NULL));
    EXPECT(test_same_bits(&actual, &expected));

    /* With no explicit query, the next call reports it. */
    EXPECT_OK(run(which, gpu, &wrong, &actual));
    EXPECT_OK(geodet_stream_synchronize(0, NULL));
    EXPECT_REFUSED(run(which, gpu, &missing, &actual), words);
    EXPECT_OK(run(which, gpu, &missing, &actual));
    EXPECT_OK(geodet_context_synchronize(gpu, 0, NULL));
    EXPECT(test_same_bits(&actual, &expected));

    geodet_array_free(&wrong);
    geodet_array_free(&missing);
    geodet_array_free(&expected);
    geodet_array_free(&actual);
}

int main(void) {
    geodet_context *gpu = test_gpu_context();
    geodet_context *host = test_named_context("reference");
    numbers = test_random_array(GEODET_FLOAT32, 0, EDGES, CHANNELS, 1);
    for (step which = 0; which < STEPS; which++) {
        survives(gpu, host, which, ROWS, GEODET_INT32);
        survives(gpu, host, which, INT32_MIN, GEODET_INT32);
        survives(gpu, host, which, -2, GEODET_INT64);
        survives(gpu, host, which, (int64_t)1 << 32, GEODET_INT64); /* its low half is a row */
    }
    geodet_array_free(&numbers);
    geodet_context_destroy(gpu);
    geodet_context_destroy(host);
    return 0;
}
