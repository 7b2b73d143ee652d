/* Pairs, cosines and voxels on the stand-in's second device, where the core cannot read offsets. */
#include "search.h"

#include <standin.h>

static const double RADIUS = 0.7;
static const geodet_within_options by_angle = {sizeof by_angle, INT64_MAX, 1, GEODET_METRIC_COSINE};

static geodet_array new_list(geodet_dtype dtype, int32_t device, int64_t length) {
    geodet_array list = {NULL, dtype, device, 1, {length}};
    EXPECT_OK(geodet_array_allocate(&list));
    return list;
}

enum { PAIR_OFFSETS, INDEX, DISTANCE, LABELS, COUNTS, VOXEL_OFFSETS, RESULTS };

static void allocate_results(int32_t device, int64_t total, geodet_array *results) {
    results[PAIR_OFFSETS] = new_list(GEODET_INT64, device, ROWS + 1);
    results[INDEX] = new_list(GEODET_INT32, device, total);
    results[DISTANCE] = new_list(GEODET_FLOAT32, device, total);
    results[LABELS] = new_list(GEODET_INT32, device, ROWS);
    results[COUNTS] = new_list(GEODET_INT32, device, ROWS);
    results[VOXEL_OFFSETS] = new_list(GEODET_INT64, device, 3);
}

static geodet_status count(const search *given, const geodet_array *offsets, int64_t *total,
                           const geodet_call *call) {
    return geodet_within_count(given->context, &(geodet_clouds){&given->points, &given->offsets},
                               NULL, RADIUS, offsets, total, &by_angle, call);
}

static geodet_status list(const search *given, const geodet_array *results,
                          const geodet_call *call) {
    return geodet_within_list(given->context, &(geodet_clouds){&given->points, &given->offsets},
                              NULL, RADIUS, &results[PAIR_OFFSETS], &results[INDEX],
                              &results[DISTANCE], &by_angle, call);
}

static geodet_status label(const search *given, const geodet_array *results,
                           const geodet_call *call) {
    return geodet_voxels(given->context, &(geodet_clouds){&given->points, &given->offsets},
                         (double[]){1, 1, 0.5}, NULL, &results[LABELS], &results[COUNTS],
                         &results[VOXEL_OFFSETS], call);
}

static void run_all(const search *given, const geodet_array *results, const geodet_call *call) {
    EXPECT_OK(count(given, &results[PAIR_OFFSETS], NULL, call));
    EXPECT_OK(list(given, results, call));
    EXPECT_OK(label(given, results, call));
}

static void expect_deferred(const search *given, const char *words) {
    EXPECT_ERROR(geodet_context_synchronize(given->context, 1, NULL), GEODET_ERROR_ARGUMENT, words);
}

static void defers_wrong_offsets(search given, geodet_array *results, const geodet_call *call) {
    geodet_array shifted = test_copy_to(GEODET_HOST, &results[PAIR_OFFSETS]);
    ((int64_t *)shifted.data)[7]++;
    geodet_array_free(&results[PAIR_OFFSETS]);
    results[PAIR_OFFSETS] = test_copy_to(1, &shifted);
    geodet_array_free(&shifted);
    EXPECT_OK(list(&given, results, call));
    expect_deferred(&given, "offsets give row");

    given.offsets = test_copy_to(
        1, &(geodet_array){(int32_t[]){0, 20, 4000}, GEODET_INT32, GEODET_HOST, 1, {3}});
    EXPECT_OK(count(&given, &results[PAIR_OFFSETS], NULL, call));
    expect_deferred(&given, "offset 2 is 4000");
    EXPECT_OK(label(&given, results, call));
    expect_deferred(&given, "offset 2 is 4000");
    geodet_array_free(&given.offsets);
}

int main(void) {
    search on_host = search_create("reference", GEODET_HOST);
    int64_t total = 0;
    EXPECT_OK(count(
        &on_host, &(geodet_array){(int64_t[ROWS + 1]){0}, GEODET_INT64, GEODET_HOST, 1, {ROWS + 1}},
        &total, NULL));
    geodet_array expected[RESULTS];
    allocate_results(GEODET_HOST, total, expected);
    run_all(&on_host, expected, NULL);

    search on_device = search_create("auto", 1);
    geodet_array results[RESULTS];
    allocate_results(1, total, results);
    geodet_call call = {.size = sizeof call};
    EXPECT_OK(geodet_stream_create(1, &call.stream));
    standin_set_capturing(call.stream, true);
    EXPECT_ERROR(count(&on_device, &results[PAIR_OFFSETS], &total, &call), GEODET_ERROR_CAPTURE,
                 "reading the total");
    run_all(&on_device, results, &call);
    EXPECT_OK(geodet_context_synchronize(on_device.context, 1, NULL));
    for (int i = 0; i < RESULTS; i++)
        EXPECT(test_same_bits(&results[i], &expected[i]));
    defers_wrong_offsets(on_device, results, &call);

    for (int i = 0; i < RESULTS; i++) {
        geodet_array_free(&results[i]);
        geodet_array_free(&expected[i]);
    }
    geodet_stream_destroy(1, call.stream);
    search_destroy(&on_device);
    search_destroy(&on_host);
    return 0;
}
