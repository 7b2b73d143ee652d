/* The softmax of 0 and t is E(t) / (1 + E(t)), so it shows E beside the C library's exponential. */
#include "literals.h"

#include <float.h>
#include <math.h>

enum { PAIRS = 100000 };

static double values[PAIRS][2];
static int32_t groups[PAIRS][2];
static double result[PAIRS][2];

static void take_softmax(geodet_context *context, int64_t pairs) {
    EXPECT_OK(geodet_segment_softmax(context, HOST_ARRAY(values, GEODET_FLOAT64, pairs, 2),
                                     INTEGERS(groups, pairs, 2), pairs,
                                     HOST_ARRAY(result, GEODET_FLOAT64, pairs, 2), NULL, NULL));
}

static void is_accurate(geodet_context *context) {
    for (int i = 0; i < PAIRS; i++) {
        const double share = (double)i / (PAIRS - 1);
        values[i][1] = -708 * share * share;
        groups[i][0] = groups[i][1] = i;
    }
    take_softmax(context, PAIRS);
    for (int i = 0; i < PAIRS; i++) {
        const long double e = expl(values[i][1]);
        /* Once 1 + e is 1, the quotient adds no error of its own. */
        const double units = e < DBL_EPSILON / 1024 ? 1 : 2;
        EXPECT_AT_MOST((double)fabsl(result[i][1] / (e / (1 + e)) - 1), units * DBL_EPSILON);
    }
}

static void ends_where_the_header_says(geodet_context *context) {
    const double arguments[] = {0, nextafter(-708, -INFINITY), -INFINITY, NAN};
    for (int i = 0; i < 4; i++)
        values[i][1] = arguments[i];
    take_softmax(context, 4);
    const double expected[] = {0.5, 0.5, 1, 0, 1, 0, NAN, NAN};
    EXPECT(starts_with(result, expected, sizeof expected));
}

int main(void) {
    for (int i = 0; i < 2; i++) {
        geodet_context *context = test_named_context(i ? "cpu" : "reference");
        is_accurate(context);
        ends_where_the_header_says(context);
        geodet_context_destroy(context);
    }
    return 0;
}
