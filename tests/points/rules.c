/* Usage: BACKEND. The header's rules, on points whose answers are worked out by hand. */
#include "literals.h"

#include <math.h>

#define LONGS(data, ...) HOST_ARRAY(data, GEODET_INT64, __VA_ARGS__)
#define EXPECT_OF(type, data, ...)                                                                 \
    EXPECT(starts_with(data, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__})))
#define ONE_CLOUD(data, ...) (&(geodet_clouds){FLOATS(data, __VA_ARGS__), NULL})

static geodet_context *context;
static int32_t rows[16];
static float distances[16];
static int64_t offsets[8];

static geodet_knn_options knn_options(double max_distance) {
    geodet_knn_options options;
    geodet_knn_options_init(&options, sizeof options);
    options.max_distance = max_distance;
    return options;
}

/* From the first point. */
static void search(float *points, int64_t count, int64_t dims, int64_t k,
                   const geodet_knn_options *options) {
    EXPECT_OK(geodet_knn(context, ONE_CLOUD(points, count, dims), ONE_CLOUD(points, 1, dims),
                         INTEGERS(rows, 1, k), FLOATS(distances, 1, k), options, NULL));
}

static void a_ball_takes_the_first_rows(void) {
    float line[] = {0, 9, 3, NAN, -4, 1, 2};
    geodet_knn_options options = knn_options(4);
    options.by_row = 1;
    search(line, 7, 1, 3, &options);
    EXPECT_OF(int32_t, rows, 0, 2, 5);
    search(line, 7, 1, 5, &options);
    EXPECT_OF(int32_t, rows, 0, 2, 5, 6, -1);
    EXPECT_FLOATS(distances, 0, 3, 1, 2, INFINITY);
}

/* Each 2^-24 is lost if it is added to 1, but not if the four come first. */
static void axes_are_added_in_order(void) {
    const float small = 0x1p-12F;
    float points[3][5] = {{0}, {small, small, small, small, 1}, {1, small, small, small, small}};
    search(*points, 3, 5, 3, NULL);
    EXPECT_OF(int32_t, rows, 0, 2, 1);
    EXPECT_FLOATS(distances, 0, 1, 1 + 0x1p-23F);
}

static void the_farthest_finite_points_tie(void) {
    float points[4][16];
    for (int axis = 0; axis < 16; axis++) {
        points[0][axis] = -3e38F;
        points[1][axis] = 3e38F;
        points[2][axis] = 2e38F;
        points[3][axis] = 0;
    }
    search(*points, 4, 16, 4, NULL);
    EXPECT_OF(int32_t, rows, 0, 3, 1, 2);
}

static void cosines_ignore_length(void) {
    float points[][4] = {{1e-30F}, {-3e38F}, {0}, {7, 7, 7, 7}, {1e30F}, {INFINITY}};
    geodet_knn_options options = knn_options(INFINITY);
    options.metric = GEODET_METRIC_COSINE;
    search(*points, 6, 4, 5, &options);
    EXPECT_OF(int32_t, rows, 0, 4, 3, 1, -1);
    EXPECT_FLOATS(distances, 0, 0, 0.5F, 2, INFINITY);
    options.max_distance = 0.5;
    search(*points, 6, 4, 3, &options);
    EXPECT_OF(int32_t, rows, 0, 4, -1);
    options.max_distance = nextafter(0.5, 1);
    search(*points, 6, 4, 3, &options);
    EXPECT_OF(int32_t, rows, 0, 4, 3);
}

static int64_t list_pairs(const geodet_clouds *clouds, double radius, int64_t limit) {
    const geodet_within_options options = {sizeof options, limit, 0, GEODET_METRIC_EUCLIDEAN};
    const geodet_array *places = LONGS(offsets, clouds->points->shape[0] + 1);
    int64_t total = -1;
    EXPECT_OK(geodet_within_count(context, clouds, NULL, radius, places, &total, &options, NULL));
    EXPECT_OK(geodet_within_list(context, clouds, NULL, radius, places, INTEGERS(rows, total),
                                 FLOATS(distances, total), &options, NULL));
    return total;
}

static void pairs_stay_in_their_clouds(void) {
    float line[] = {0, 2, 1, INFINITY, 0, 0};
    const geodet_clouds clouds = {FLOATS(line, 6, 1), INTEGERS(((int32_t[]){0, 4, 4, 6}), 4)};
    EXPECT(list_pairs(&clouds, 2, INT64_MAX) == 6);
    EXPECT_OF(int64_t, offsets, 0, 1, 2, 4, 4, 5, 6);
    EXPECT_OF(int32_t, rows, 2, 2, 0, 1, 5, 4);
    EXPECT_FLOATS(distances, 1, 1, 1, 1, 0, 0);
    EXPECT(list_pairs(&clouds, INFINITY, 1) == 5);
    EXPECT_OF(int32_t, rows, 1, 0, 0, 5, 4);
    EXPECT(list_pairs(&clouds, 1e-300, 9) == 2);
    EXPECT(list_pairs(&clouds, 0, 9) == 0 && list_pairs(&clouds, 2, 0) == 0);
    offsets[0] = 7;
    EXPECT(list_pairs(ONE_CLOUD(line, 0, 3), 2, 9) == 0);
}

static void voxels_go_by_the_last_axis_first(void) {
    float points[][2] = {{1, 3}, {2.5F, 1}, {NAN, -9}, {1.5F, 4.9F}, {1, 1}, {7, 7}, {7.5F, 8}};
    const geodet_clouds clouds = {FLOATS(points, 7, 2), INTEGERS(((int32_t[]){0, 5, 5, 7}), 4)};
    const double size[] = {1, 2};
    int32_t counts[7];
    EXPECT_OK(geodet_voxels(context, &clouds, size, NULL, INTEGERS(rows, 7), INTEGERS(counts, 7),
                            LONGS(offsets, 4), NULL));
    EXPECT_OF(int32_t, rows, 2, 1, -1, 2, 0, 3, 3);
    EXPECT_OF(int32_t, counts, 1, 1, 2, 2, 0, 0, 0);
    EXPECT_OF(int64_t, offsets, 0, 3, 3, 4);
    EXPECT_OK(geodet_voxels(context, &clouds, size, (double[]){2, 4}, INTEGERS(rows, 7),
                            INTEGERS(counts, 7), LONGS(offsets, 4), NULL));
    EXPECT_OF(int32_t, rows, 2, 1, -1, 3, 0, 4, 5);
}

/* Both zeros are one cell, cells need not fit an integer, and a quotient can overflow. */
static void cells_are_real_numbers(void) {
    float line[] = {1e20F, -0.0F, 3e38F, 0, -1e20F, -1e-30F};
    int32_t counts[6];
    EXPECT_OK(geodet_voxels(context, ONE_CLOUD(line, 6, 1), &(double){0.5}, &(double){0},
                            INTEGERS(rows, 6), INTEGERS(counts, 6), LONGS(offsets, 2), NULL));
    EXPECT_OF(int32_t, rows, 3, 2, -1, 2, 0, 1);
}

int main(int argc, char **argv) {
    EXPECT(argc == 2);
    if (strcmp(argv[1], "cuda") == 0)
        test_require_gpu(0);
    context = test_named_context(argv[1]);
    a_ball_takes_the_first_rows();
    axes_are_added_in_order();
    the_farthest_finite_points_tie();
    cosines_ignore_length();
    pairs_stay_in_their_clouds();
    voxels_go_by_the_last_axis_first();
    cells_are_real_numbers();
    geodet_context_destroy(context);
    return 0;
}
