/* On the stand-in's second device: offsets there, copies over and back, and no context left. */
#include "search.h"

#include <cuda.h>
#include <standin.h>

static void expect_results(const search *it, const search *expected) {
    EXPECT(test_same_bits(&it->index, &expected->index));
    EXPECT(test_same_bits(&it->distance, &expected->distance));
}

static void agrees(const char *backend, int32_t device, const search *expected) {
    search once = search_create(backend, device);
    EXPECT_OK(search_run(&once, NULL));
    expect_results(&once, expected);

    search indexed = search_create(backend, device);
    geodet_point_index *index = NULL;
    EXPECT_OK(geodet_point_index_create(once.context, &(geodet_clouds){&once.points, &once.offsets},
                                        NULL, &index));
    search_destroy(&once); /* the index has its own copies */
    EXPECT_OK(geodet_point_index_knn(index, NULL, &indexed.index, &indexed.distance, NULL, NULL));
    expect_results(&indexed, expected);
    geodet_point_index_destroy(index);
    search_destroy(&indexed);
}

int main(void) {
    search expected = search_create("reference", GEODET_HOST);
    EXPECT_OK(search_run(&expected, NULL));
    agrees("auto", 1, &expected);
    agrees("cuda:1", GEODET_HOST, &expected);
    agrees("reference", 1, &expected);
    search_destroy(&expected);

    search it = search_create("auto", 1);
    geodet_call call = {.size = sizeof call};
    EXPECT_OK(geodet_stream_create(1, &call.stream));
    standin_set_capturing(call.stream, true);
    EXPECT_ERROR(search_run(&it, &call), GEODET_ERROR_CAPTURE, "offsets from a GPU");
    geodet_stream_destroy(1, call.stream);
    search_destroy(&it);

    CUcontext context = NULL;
    EXPECT(cuCtxGetCurrent(&context) == CUDA_SUCCESS && !context);
    EXPECT(standin_launches(1) > 0 && !standin_has_context(0) && standin_allocations() == 0);
    return 0;
}
