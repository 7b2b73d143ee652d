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

static geodet_array numbers_on_device(int32_t a, int32_t b, int32_t c, int64_t length) {
    int32_t numbers[] = {a, b, c};
    return test_copy_to(1, &(geodet_array){numbers, GEODET_INT32, GEODET_HOST, 1, {length}});
}

static geodet_call captured_call(void) {
    geodet_call call = {.size = sizeof call};
    EXPECT_OK(geodet_stream_create(1, &call.stream));
    standin_set_capturing(call.stream, true);
    return call;
}

/* The stand-in runs kernels at once, even during a capture. */
static void checks_captured_offsets(const search *expected) {
    const geodet_call call = captured_call();
    search it = search_create("auto", 1);
    geodet_array right = it.offsets;
    const struct {
        int32_t offsets[3];
        const char *words;
    } wrongs[] = {{{0, 20, 4000}, "offset 2 is 4000, expected offsets that rise from 0 to the 50"},
                  {{0, -7, ROWS}, "offset 1 is -7"},
                  {{1, 20, ROWS}, "offset 0 is 1"}};
    for (int i = 0; i < 3; i++) {
        const int32_t *wrong = wrongs[i].offsets;
        it.offsets = numbers_on_device(wrong[0], wrong[1], wrong[2], 3);
        EXPECT_OK(search_run(&it, &call));
        EXPECT_ERROR(geodet_context_synchronize(it.context, 1, NULL), GEODET_ERROR_ARGUMENT,
                     wrongs[i].words);
        geodet_array_free(&it.offsets);
    }
    it.offsets = right;
    EXPECT_OK(search_run(&it, &call));
    EXPECT_OK(geodet_context_synchronize(it.context, 1, NULL));
    expect_results(&it, expected);
    search_destroy(&it);

    it = search_create("cpu", 1);
    EXPECT_ERROR(search_run(&it, &call), GEODET_ERROR_CAPTURE, "copying arrays");
    search_destroy(&it);
    geodet_stream_destroy(1, call.stream);
}

/* Gives what was deferred. */
static geodet_status sample(const search *it, const geodet_array *index, int32_t first_samples,
                            int32_t second_start, const geodet_call *call) {
    geodet_array offsets = numbers_on_device(0, first_samples, (int32_t)index->shape[0], 3);
    geodet_array starts = numbers_on_device(3, second_start, 0, 2);
    EXPECT_OK(geodet_farthest(it->context, &(geodet_clouds){&it->points, &it->offsets}, &offsets,
                              second_start ? &starts : NULL, index, call));
    geodet_array_free(&offsets);
    geodet_array_free(&starts);
    return geodet_context_synchronize(it->context, 1, NULL);
}

static void checks_captured_samples(void) {
    const geodet_call call = captured_call();
    search it = search_create("auto", 1);
    geodet_array rows[2] = {{NULL, GEODET_INT32, 1, 1, {25}}, {NULL, GEODET_INT32, 1, 1, {25}}};
    EXPECT_OK(geodet_array_allocate(&rows[0]));
    EXPECT_OK(geodet_array_allocate(&rows[1]));
    EXPECT_ERROR(sample(&it, &rows[0], 21, 0, &call), GEODET_ERROR_ARGUMENT,
                 "cloud 0 has 20 points, but 21 samples");
    EXPECT_ERROR(sample(&it, &rows[0], 5, 19, &call), GEODET_ERROR_ARGUMENT,
                 "the start of cloud 1 is row 19");
    geodet_array right = it.offsets;
    it.offsets = numbers_on_device(0, 20, 9000, 3);
    /* The harmless offsets that replace these leave cloud 0 short, which is no second error. */
    EXPECT_ERROR(sample(&it, &rows[0], 5, 0, &call), GEODET_ERROR_ARGUMENT, "offset 2 is 9000");
    geodet_array_free(&it.offsets);
    it.offsets = right;
    for (int32_t start = 0; start <= 30; start += 30) {
        EXPECT_OK(sample(&it, &rows[0], 5, start, &call));
        EXPECT_OK(sample(&it, &rows[1], 5, start, NULL));
        EXPECT(test_same_bits(&rows[0], &rows[1]));
    }
    geodet_array_free(&rows[0]);
    geodet_array_free(&rows[1]);
    search_destroy(&it);
    geodet_stream_destroy(1, call.stream);
}

int main(void) {
    search expected = search_create("reference", GEODET_HOST);
    EXPECT_OK(search_run(&expected, NULL));
    agrees("auto", 1, &expected);
    agrees("cuda:1", GEODET_HOST, &expected);
    agrees("reference", 1, &expected);
    checks_captured_offsets(&expected);
    checks_captured_samples();
    search_destroy(&expected);

    CUcontext context = NULL;
    EXPECT(cuCtxGetCurrent(&context) == CUDA_SUCCESS && !context);
    EXPECT(standin_launches(1) > 0 && !standin_has_context(0) && standin_allocations() == 0);
    return 0;
}
