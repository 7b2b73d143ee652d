/* Pairs within a radius, cosines and voxels. */
#include "draw.h"

#include <math.h>

static int64_t any_dimensions(void) {
    return draw(0, 1) ? draw(1, 3) : draw(4, 20);
}

/* In either precision. Half the time, squares underflow or overflow. */
static geodet_array cloud_of_any_scale(void) {
    static const int exponents[2][4] = {{-149, -66, 61, 123}, {-1074, -514, 509, 1019}};
    const bool wide = draw(0, 1);
    const geodet_array whole =
        drawn(GEODET_FLOAT64, -draw(0, 15), 15, SHAPE(draw(1, 70), any_dimensions()));
    const geodet_array points =
        blank(wide ? GEODET_FLOAT64 : GEODET_FLOAT32, whole.ndim, whole.shape);
    const int exponent = draw(0, 1) ? exponents[wide][draw(0, 3)] : 0;
    for (int64_t i = 0; i < whole.shape[0] * whole.shape[1]; i++) {
        if (wide)
            REALS(points)[i] = ldexp(REALS(whole)[i], exponent);
        else
            ((float *)points.data)[i] = (float)ldexp(REALS(whole)[i], exponent);
    }
    return points;
}

/* The radius is at or just past a distance, where a limit that is one rounding off would show. */
void pairs_are_the_neighbours_in_reach(geodet_context *context) {
    const geodet_array points = cloud_of_any_scale();
    const geodet_clouds clouds = {&points, NULL};
    const int64_t rows = points.shape[0];
    const geodet_within_options options = {
        sizeof options, draw(0, 1) ? rows : draw(0, 9), (int32_t)draw(0, 1),
        draw(0, 2) ? GEODET_METRIC_EUCLIDEAN : GEODET_METRIC_COSINE};
    const geodet_knn_options of_all = {sizeof of_all,  INFINITY, options.include_self, 0,
                                       options.metric, 0};
    const geodet_array nearest = blank(GEODET_INT64, SHAPE(rows, rows));
    const geodet_array distances = blank(points.dtype, SHAPE(rows, rows));
    EXPECT_OK(geodet_knn(context, &clouds, NULL, &nearest, &distances, &of_all, NULL));
    const double met = test_real_at(&distances, draw(0, rows * rows - 1));
    const double radius = draw(0, 1) ? met : nextafter(met, INFINITY);

    const geodet_array offsets = blank(GEODET_INT64, SHAPE(rows + 1));
    int64_t total = 0;
    EXPECT_OK(
        geodet_within_count(context, &clouds, NULL, radius, &offsets, &total, &options, NULL));
    const geodet_array index = blank(GEODET_INT64, SHAPE(total));
    const geodet_array distance = blank(points.dtype, SHAPE(total));
    EXPECT_OK(geodet_within_list(context, &clouds, NULL, radius, &offsets, &index, &distance,
                                 &options, NULL));
    int64_t at = 0;
    for (int64_t query = 0; query < rows; query++) {
        const int64_t first = at;
        EXPECT(WHOLES(offsets)[query] == first);
        for (int64_t row = 0; row < rows && at - first < options.limit; row++) {
            for (int64_t i = query * rows; i < (query + 1) * rows; i++) {
                const double apart = test_real_at(&distances, i);
                if (WHOLES(nearest)[i] != row || !(apart < radius || isinf(radius)))
                    continue;
                EXPECT(at < total && WHOLES(index)[at] == row &&
                       test_real_at(&distance, at) == apart);
                at++;
            }
        }
    }
    EXPECT(at == total);
}

static double product(const geodet_array *points, int64_t a, int64_t b) {
    const geodet_array first = test_rows(points, a, 1);
    const geodet_array second = test_rows(points, b, 1);
    return dot(&first, &second);
}

void cosines_are_of_angles(geodet_context *context) {
    const int64_t rows = draw(1, 40);
    const geodet_array points = drawn(GEODET_FLOAT64, -9, 9, SHAPE(rows, any_dimensions()));
    const geodet_knn_options options = {sizeof options, INFINITY, 1, 0, GEODET_METRIC_COSINE, 0};
    const geodet_array index = blank(GEODET_INT64, SHAPE(rows, rows));
    const geodet_array distance = blank(GEODET_FLOAT64, SHAPE(rows, rows));
    EXPECT_OK(geodet_knn(context, &(geodet_clouds){&points, NULL}, NULL, &index, &distance,
                         &options, NULL));
    int64_t directions = 0;
    for (int64_t row = 0; row < rows; row++)
        directions += product(&points, row, row) > 0;
    for (int64_t at = 0; at < rows * rows; at++) {
        const int64_t query = at / rows;
        const int64_t row = WHOLES(index)[at];
        EXPECT((row >= 0) == (product(&points, query, query) > 0 && at % rows < directions));
        if (row < 0)
            continue;
        const double lengths = sqrt(product(&points, query, query) * product(&points, row, row));
        EXPECT_AT_MOST(fabs(1 - product(&points, query, row) / lengths - REALS(distance)[at]),
                       1e-14);
        EXPECT(at % rows == 0 || REALS(distance)[at - 1] <= REALS(distance)[at]);
    }
}

/* By integer division, from an origin of -99. */
static int64_t compare_cells(const geodet_array *points, const geodet_array *size, int64_t a,
                             int64_t b) {
    const int64_t dims = points->shape[1];
    int64_t order = 0;
    for (int64_t axis = dims - 1; axis >= 0 && order == 0; axis--) {
        const int64_t side = (int64_t)REALS(*size)[axis];
        order = ((int64_t)REALS(*points)[a * dims + axis] + 99) / side -
                ((int64_t)REALS(*points)[b * dims + axis] + 99) / side;
    }
    return order;
}

void labels_follow_cells(geodet_context *context) {
    const int64_t rows = draw(1, 120);
    const int64_t dims = any_dimensions();
    const geodet_array points = drawn(GEODET_FLOAT64, -draw(0, 99), draw(0, 9), SHAPE(rows, dims));
    const geodet_array size = drawn(GEODET_FLOAT64, 1, draw(1, 200), SHAPE(dims));
    const geodet_array origin = drawn(GEODET_FLOAT64, -99, -99, SHAPE(dims));
    const geodet_array labels = blank(GEODET_INT64, SHAPE(rows));
    const geodet_array counts = blank_like(&labels);
    const geodet_array offsets = blank(GEODET_INT64, SHAPE(2));
    EXPECT_OK(geodet_voxels(context, &(geodet_clouds){&points, NULL}, size.data, origin.data,
                            &labels, &counts, &offsets, NULL));
    const int64_t voxels = WHOLES(offsets)[1];
    for (int64_t a = 0; a < rows; a++) {
        const int64_t label = WHOLES(labels)[a];
        int64_t fellows = 0;
        for (int64_t b = 0; b < rows; b++) {
            const int64_t order = compare_cells(&points, &size, a, b);
            EXPECT((order < 0) == (label < WHOLES(labels)[b]));
            fellows += order == 0;
        }
        EXPECT(label >= 0 && label < voxels && WHOLES(counts)[label] == fellows);
        EXPECT((WHOLES(counts)[a] > 0) == (a < voxels));
    }
    int64_t counted = 0;
    for (int64_t label = 0; label < rows; label++)
        counted += WHOLES(counts)[label];
    EXPECT(counted == rows);
}
