/* A forked child, which has one thread, ends and gives the bits of its parent, which has three. */
#include "support.h"

#include <geodet/points.h>

#include <string.h>
#include <unistd.h>

enum { ROWS = 20000, K = 4, SAMPLES = 1000, PATIENCE_SECONDS = 60 };

typedef struct results {
    int32_t neighbours[ROWS][K];
    int32_t samples[SAMPLES];
} results;

static void compute(geodet_context *context, results *out) {
    static float points[ROWS][3];
    static float distances[ROWS][K];
    for (int row = 0; row < ROWS; row++)
        for (int axis = 0; axis < 3; axis++)
            points[row][axis] = (float)(row * 7919 % (101 + axis));
    int32_t ends[] = {0, ROWS / 2, ROWS};
    int32_t sample_ends[] = {0, SAMPLES / 2, SAMPLES};
    const geodet_array rows = {points, GEODET_FLOAT32, GEODET_HOST, 2, {ROWS, 3}};
    const geodet_array offsets = {ends, GEODET_INT32, GEODET_HOST, 1, {3}};
    const geodet_array sample_offsets = {sample_ends, GEODET_INT32, GEODET_HOST, 1, {3}};
    const geodet_array index = {out->neighbours, GEODET_INT32, GEODET_HOST, 2, {ROWS, K}};
    const geodet_array distance = {distances, GEODET_FLOAT32, GEODET_HOST, 2, {ROWS, K}};
    const geodet_array samples = {out->samples, GEODET_INT32, GEODET_HOST, 1, {SAMPLES}};
    const geodet_clouds clouds = {&rows, &offsets};
    EXPECT_OK(geodet_knn(context, &clouds, NULL, &index, &distance, NULL, NULL));
    EXPECT_OK(geodet_farthest(context, &clouds, &sample_offsets, NULL, &samples, NULL));
}

int main(void) {
    static results of_parent;
    static results of_child;
    geodet_context *context = test_named_context("cpu");
    compute(context, &of_parent);
    const pid_t child = fork();
    if (child == 0) {
        alarm(PATIENCE_SECONDS);
        compute(context, &of_child);
        _exit(memcmp(&of_parent, &of_child, sizeof of_child) != 0);
    }
    EXPECT(test_wait_for(child) == 0);
    geodet_context_destroy(context);
    return 0;
}
