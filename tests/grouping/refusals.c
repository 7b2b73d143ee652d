/* A wrong argument is named, nothing is written, and the next call works. */
#include "literals.h"

enum { EDGES = 5000 };

static float ones[] = {1, 1, 1, 1};
static int32_t rows[EDGES];
static float out[EDGES];

static void of_gathering(geodet_context *context) {
    const geodet_array *index = INTEGERS(rows, 1, 2);
    const geodet_array *features = FLOATS(ones, 2, 1);
    const geodet_array *grouped = FLOATS(out, 1, 2, 1);
    EXPECT_REFUSED(geodet_group(NULL, index, features, NULL, NULL, grouped, NULL),
                   "context is null");
    EXPECT_REFUSED(geodet_group(context, index, features, FLOATS(ones, 2, 2), NULL, grouped, NULL),
                   "queries is null");
    EXPECT_REFUSED(geodet_group(context, index, features, features, features, grouped, NULL),
                   "points has 1 coordinates, expected 2 or 3");
    EXPECT_REFUSED(geodet_group(context, index, features, FLOATS(ones, 2, 2), FLOATS(ones, 1, 2),
                                grouped, NULL),
                   "grouped has shape [1, 2, 1], expected [1, 2, 3]");
    EXPECT_REFUSED(geodet_group(context, INTEGERS(rows, 1 << 16, 1 << 15), features, NULL, NULL,
                                grouped, NULL),
                   "index has 2147483648 elements");
    EXPECT_REFUSED(geodet_subtract(context, index, HOST_ARRAY(ones, GEODET_FLOAT16, 1, 1), features,
                                   grouped, NULL),
                   "centres has dtype float16, expected float32");
    rows[EDGES - 1] = 2;
    EXPECT_REFUSED(geodet_group(context, INTEGERS(rows, 1, EDGES), features, NULL, NULL,
                                FLOATS(out, 1, EDGES, 1), NULL),
                   "element 4999 of index is 2, expected -1 or a row below 2");
    EXPECT_REFUSED(geodet_interpolation_weights(context, features, FLOATS(out, 1, 2), NULL),
                   "weights has shape [1, 2], expected [2, 1]");
}

static void of_aggregation(geodet_context *context) {
    geodet_aggregation terms = {INTEGERS(rows, 1, 2), FLOATS(ones, 2, 1), NULL, FLOATS(ones, 1, 2)};
    const geodet_array *gradient = FLOATS(ones, 1, 1);
    const geodet_array *by_value = FLOATS(out, 1, 2, 1);
    EXPECT_REFUSED(geodet_aggregate(context, NULL, FLOATS(out, 1, 1), NULL), "aggregation is null");
    EXPECT_REFUSED(geodet_aggregate_gradient(context, &terms, gradient, by_value,
                                             FLOATS(out + 2, 1, 2, 1), NULL),
                   "weight_gradient has shape [1, 2, 1], expected [1, 2]");
    EXPECT_REFUSED(
        geodet_aggregate_gradient(context, &terms, gradient, by_value, FLOATS(out + 1, 1, 2), NULL),
        "weight_gradient overlaps value_gradient");
    terms.features = HOST_ARRAY(ones, GEODET_FLOAT16, 2, 1);
    terms.weights = HOST_ARRAY(ones, GEODET_BFLOAT16, 1, 2);
    EXPECT_REFUSED(geodet_aggregate(context, &terms, HOST_ARRAY(out, GEODET_FLOAT16, 1, 1), NULL),
                   "weights has dtype bfloat16, expected float16 or float32");
}

int main(void) {
    geodet_context *context = test_named_context("auto");
    of_gathering(context);
    of_aggregation(context);
    EXPECT_FLOATS(out, 0, 0, 0, 0);
    EXPECT_OK(geodet_group(context, INTEGERS(rows, 1, 2), FLOATS(ones, 2, 1), NULL, NULL,
                           FLOATS(out, 1, 2, 1), NULL));
    EXPECT_FLOATS(out, 1, 1, 0, 0);
    geodet_context_destroy(context);
    return 0;
}
