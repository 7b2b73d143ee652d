/* A wrong argument is named, and nothing is written. */
#include "literals.h"

#include <math.h>

#define LONGS(data, ...) HOST_ARRAY(data, GEODET_INT64, __VA_ARGS__)

enum { MANY = 13 }; /* dimensions, which no tree serves */

static float points[3 * MANY] = {0, 0, 1, 0, 0, 5};
static int32_t rows[8];
static int32_t counts[3];
static float distances[8];
static int64_t offsets[4];

static geodet_status search(geodet_context *context, const geodet_array *given,
                            const geodet_array *queries, geodet_metric metric) {
    const geodet_knn_options options = {sizeof options, 1, 1, 0, metric, 0};
    return geodet_knn(context, &(geodet_clouds){given, NULL},
                      queries ? &(geodet_clouds){queries, NULL} : NULL, INTEGERS(rows, 3, 1),
                      FLOATS(distances, 3, 1), &options, NULL);
}

static void of_searches(geodet_context *context) {
    const geodet_metric plain = GEODET_METRIC_EUCLIDEAN;
    EXPECT_REFUSED(search(context, FLOATS(points, 3, 0), NULL, plain),
                   "have 0 dimensions, expected 1 to 65536");
    EXPECT_REFUSED(search(context, FLOATS(points, 0, 65537), NULL, plain), "have 65537 dimensions");
    EXPECT_REFUSED(search(context, FLOATS(points, 3), NULL, plain),
                   "points has 1 axes, expected 2");
    EXPECT_REFUSED(search(context, FLOATS(points, 3, 5), FLOATS(points, 3, 4), plain),
                   "queries has shape [3, 4], expected [3, 5]");
    EXPECT_REFUSED(search(context, FLOATS(points, 3, 2), NULL, (geodet_metric)2), "metric is 2");
    int64_t bytes = -1;
    EXPECT_REFUSED(geodet_search_workspace_bytes(context, GEODET_HOST, GEODET_FLOAT32, 1, 9, 0,
                                                 1LL << 32, plain, &bytes),
                   "have 4294967296 dimensions");
    EXPECT_REFUSED(geodet_search_workspace_bytes(context, GEODET_HOST, GEODET_FLOAT32, 1, 9, 0, 3,
                                                 (geodet_metric)2, &bytes),
                   "metric is 2");
    EXPECT_REFUSED(
        geodet_voxels_workspace_bytes(context, GEODET_HOST, GEODET_FLOAT32, 1, -1, 3, &bytes),
        "expected 0 to 2^31 - 1");
    EXPECT(bytes == -1);
}

static void of_pairs(geodet_context *context, const geodet_clouds *clouds) {
    const geodet_array *places = LONGS(offsets, 4);
    EXPECT_REFUSED(geodet_within_count(context, clouds, NULL, NAN, places, NULL, NULL, NULL),
                   "radius is nan");
    EXPECT_REFUSED(geodet_within_count(context, clouds, NULL, -1, places, NULL, NULL, NULL),
                   "radius is -1");
    EXPECT_REFUSED(
        geodet_within_count(context, clouds, NULL, 1, LONGS(offsets, 3), NULL, NULL, NULL),
        "offsets has shape [3], expected [4]");
    geodet_within_options options = {sizeof options, -1, 0, GEODET_METRIC_COSINE};
    EXPECT_REFUSED(geodet_within_count(context, clouds, NULL, 1, places, NULL, &options, NULL),
                   "limit is -1");
    options.limit = 1;
    EXPECT_REFUSED(geodet_within_count(context, clouds, clouds, 1, places, NULL, &options, NULL),
                   "include_self is false");
    const geodet_call call = {.size = sizeof call, .workspace = rows, .workspace_bytes = 4};
    EXPECT_REFUSED(geodet_within_count(context, clouds, NULL, 1, places, NULL, &options, &call),
                   "workspace has 4 bytes");
    EXPECT_REFUSED(geodet_within_list(context, clouds, NULL, 1, places, INTEGERS(rows, 3),
                                      INTEGERS(counts, 3), NULL, NULL),
                   "distance has dtype int32, expected float32");
    EXPECT_REFUSED(geodet_within_list(context, clouds, NULL, 1, places, INTEGERS(rows, 3),
                                      FLOATS(distances, 2), NULL, NULL),
                   "distance has shape [2], expected [3]");
}

static void of_voxels(geodet_context *context, const geodet_clouds *clouds) {
    const geodet_array *labels = INTEGERS(rows, 3);
    const geodet_array *sizes = INTEGERS(counts, 3);
    const geodet_array *places = LONGS(offsets, 2);
    const double wrong[] = {0, -1, NAN, 1e-60, 1e60};
    for (int i = 0; i < 5; i++)
        EXPECT_REFUSED(geodet_voxels(context, clouds, (double[]){1, wrong[i]}, NULL, labels, sizes,
                                     places, NULL),
                       "size[1] is");
    const double size[] = {1, 1};
    EXPECT_REFUSED(geodet_voxels(context, clouds, NULL, NULL, labels, sizes, places, NULL),
                   "size is null");
    EXPECT_REFUSED(
        geodet_voxels(context, clouds, size, (double[]){0, 1e60}, labels, sizes, places, NULL),
        "origin[1] is 1e+60, expected a finite float32");
    EXPECT_REFUSED(
        geodet_voxels(context, clouds, size, NULL, labels, INTEGERS(counts, 2), places, NULL),
        "counts has shape [2], expected [3]");
    EXPECT_REFUSED(geodet_voxels(context, clouds, size, NULL, labels, labels, places, NULL),
                   "labels overlaps counts");
    EXPECT_REFUSED(
        geodet_voxels(context, clouds, size, NULL, labels, sizes, LONGS(offsets, 3), NULL),
        "voxel_offsets has shape [3], expected [2]");
}

/* All three points are in reach of each, so the right offsets under this limit are 0, 2, 4, 6. */
static void of_wrong_offsets(const char *backend, int64_t dims) {
    int64_t wrong[][4] = {
        {0, 2, 3, 5}, {0, 2, 5, 7}, {0, 2, 2, 4}, {0, 2, 1, 6}, {0, 2, 1LL << 40, 6}};
    const geodet_within_options options = {sizeof options, 2, 1, GEODET_METRIC_EUCLIDEAN};
    const geodet_clouds clouds = {FLOATS(points, 3, dims), NULL};
    geodet_context *context = test_named_context(backend);
    for (int i = 0; i < 5; i++) {
        const int64_t total = wrong[i][3];
        rows[total] = -7;
        EXPECT_REFUSED(geodet_within_list(context, &clouds, NULL, 9, LONGS(wrong[i], 4),
                                          INTEGERS(rows, total), FLOATS(distances, total), &options,
                                          NULL),
                       "offsets give row 1 the pairs from 2 to");
        EXPECT(rows[total] == -7);
    }
    geodet_context_destroy(context);
}

int main(void) {
    geodet_context *context = test_named_context("auto");
    const geodet_clouds clouds = {FLOATS(points, 3, 2), NULL};
    offsets[0] = rows[0] = counts[0] = -7;
    of_searches(context);
    of_pairs(context, &clouds);
    of_voxels(context, &clouds);
    EXPECT(offsets[0] == -7 && rows[0] == -7 && counts[0] == -7);
    geodet_context_destroy(context);
    for (int64_t dims = 2; dims <= MANY; dims += MANY - 2) {
        of_wrong_offsets("reference", dims);
        of_wrong_offsets("cpu", dims);
    }
    return 0;
}
