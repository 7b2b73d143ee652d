#include "draw.h"

#include <math.h>

/* Now and then past the size at which the back ends build trees and use threads. */
static geodet_array any_cloud(void) {
    const int64_t rows = draw(0, 15) ? draw(1, 150) : draw(1025, 2300);
    const int64_t dims = draw(0, 1) ? draw(1, 3) : draw(4, 14);
    return drawn(GEODET_FLOAT64, 0, draw(0, 30), SHAPE(rows, dims));
}

static double squared(const geodet_array *points, int64_t a, int64_t b) {
    const int64_t dims = points->shape[1];
    double sum = 0;
    for (int64_t axis = 0; axis < dims; axis++) {
        const double step = REALS(*points)[a * dims + axis] - REALS(*points)[b * dims + axis];
        sum += step * step;
    }
    return sum;
}

/* The jth neighbour has exactly j points before it, in order of distance and then row. */
void neighbours_are_nearest(geodet_context *context) {
    const geodet_array points = any_cloud();
    const int64_t rows = points.shape[0];
    const int64_t k = draw(1, 40);
    const geodet_array index = blank(GEODET_INT64, SHAPE(rows, k));
    const geodet_array distance = blank(GEODET_FLOAT64, SHAPE(rows, k));
    EXPECT_OK(
        geodet_knn(context, &(geodet_clouds){&points, NULL}, NULL, &index, &distance, NULL, NULL));
    for (int64_t query = 0; query < rows; query++) {
        const int64_t j = draw(0, k - 1);
        const int64_t found = WHOLES(index)[query * k + j];
        EXPECT(j < rows ? found >= 0 && found < rows : found == -1);
        if (found < 0)
            continue;
        const double own = squared(&points, query, found);
        int64_t before = 0;
        for (int64_t row = 0; row < rows; row++) {
            const double other = squared(&points, query, row);
            before += other < own || (other == own && row < found);
        }
        EXPECT(before == j && REALS(distance)[query * k + j] == sqrt(own));
    }
}

static double gap(const geodet_array *points, int64_t row, const int64_t *taken, int64_t count) {
    double least = INFINITY;
    for (int64_t i = 0; i < count; i++)
        least = fmin(least, squared(points, row, taken[i]));
    return least;
}

/* No row comes twice, each is no farther from the earlier ones than the last was, and none that is
 * left out is farther still. */
void samples_close_in(geodet_context *context) {
    const geodet_array points = any_cloud();
    const int64_t count = draw(1, points.shape[0] < 50 ? points.shape[0] : 50);
    const geodet_array all = {(int64_t[]){0, count}, GEODET_INT64, GEODET_HOST, 1, {2}};
    const geodet_array index = blank(GEODET_INT64, SHAPE(count));
    EXPECT_OK(geodet_farthest(context, &(geodet_clouds){&points, NULL}, &all, NULL, &index, NULL));
    const int64_t *taken = WHOLES(index);
    double last = INFINITY;
    for (int64_t i = 1; i < count; i++) {
        for (int64_t earlier = 0; earlier < i; earlier++)
            EXPECT(taken[earlier] != taken[i]);
        EXPECT(gap(&points, taken[i], taken, i) <= last);
        last = gap(&points, taken[i], taken, i);
    }
    for (int64_t row = 0; row < points.shape[0]; row++)
        EXPECT(gap(&points, row, taken, count) <= last);
}

/* <group(f), g> = <f, segment sum of g>, and <aggregate(f, w), c> = <w, its gradient for c>. */
void grouping_transposes_to_a_sum(geodet_context *context) {
    const int64_t rows = draw(1, 90);
    const int64_t queries = draw(0, 90);
    const int64_t k = draw(1, 9);
    const int64_t channels = draw(1, 19);
    const geodet_array index = drawn(GEODET_INT64, -1, rows - 1, SHAPE(queries, k));
    const geodet_array features = drawn(GEODET_FLOAT64, -99, 99, SHAPE(rows, channels));
    const geodet_array gradient = drawn(GEODET_FLOAT64, -99, 99, SHAPE(queries, k, channels));
    const geodet_array grouped = blank_like(&gradient);
    const geodet_array sums = blank_like(&features);
    const geodet_segment_options options = {sizeof options, GEODET_REDUCTION_SUM, 1, 0, 0};
    EXPECT_OK(geodet_group(context, &index, &features, NULL, NULL, &grouped, NULL));
    EXPECT_OK(geodet_segment_reduce(context, &gradient, &index, &sums, NULL, &options, NULL));
    EXPECT(dot(&grouped, &gradient) == dot(&features, &sums));

    const geodet_array weights = drawn(GEODET_FLOAT64, -9, 9, SHAPE(queries, k));
    const geodet_array cotangent = drawn(GEODET_FLOAT64, -9, 9, SHAPE(queries, channels));
    const geodet_array result = blank_like(&cotangent);
    const geodet_array weight_gradient = blank_like(&weights);
    const geodet_aggregation terms = {&index, &features, NULL, &weights};
    EXPECT_OK(geodet_aggregate(context, &terms, &result, NULL));
    EXPECT_OK(geodet_aggregate_gradient(context, &terms, &cotangent, NULL, &weight_gradient, NULL));
    EXPECT(dot(&result, &cotangent) == dot(&weights, &weight_gradient));
}
