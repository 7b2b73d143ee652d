/* One small search of float32 points in two clouds. */
#ifndef GEODET_TEST_POINTS_SEARCH_H
#define GEODET_TEST_POINTS_SEARCH_H

#include "support.h"

enum { ROWS = 50, K = 3 };

typedef struct search {
    geodet_context *context;
    geodet_array points, offsets, index, distance;
} search;

static inline search search_create(const char *backend, int32_t device) {
    int32_t ends[] = {0, 20, ROWS};
    search it = {.points = test_random_array(GEODET_FLOAT32, device, ROWS, 3, 1),
                 .offsets =
                     test_copy_to(device, &(geodet_array){ends, GEODET_INT32, GEODET_HOST, 1, {3}}),
                 .index = test_array(GEODET_INT32, device, ROWS, K),
                 .distance = test_random_array(GEODET_FLOAT32, device, ROWS, K, 2)};
    const geodet_context_options options = {sizeof options, backend, 0};
    EXPECT_OK(geodet_context_create(&options, &it.context));
    return it;
}

static inline geodet_status search_run(const search *it, const geodet_call *call) {
    const geodet_clouds clouds = {&it->points, &it->offsets};
    return geodet_knn(it->context, &clouds, NULL, &it->index, &it->distance, NULL, call);
}

static inline void search_destroy(search *it) {
    geodet_context_destroy(it->context);
    geodet_array_free(&it->points);
    geodet_array_free(&it->offsets);
    geodet_array_free(&it->index);
    geodet_array_free(&it->distance);
}

#endif
