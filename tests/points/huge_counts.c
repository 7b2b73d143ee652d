/* The cpu back end counts whole boxes. If it visited each pair, these would outlast the test. */
#include "support.h"

#include <string.h>
#include <unistd.h>

static void counts_every_pair(geodet_context *context, const geodet_array *points, double radius) {
    const int64_t rows = points->shape[0];
    geodet_array offsets = {NULL, GEODET_INT64, GEODET_HOST, 1, {rows + 1}};
    EXPECT_OK(geodet_array_allocate(&offsets));
    int64_t total = 0;
    EXPECT_OK(geodet_within_count(context, &(geodet_clouds){points, NULL}, NULL, radius, &offsets,
                                  &total, NULL, NULL));
    EXPECT(total == rows * rows && ((const int64_t *)offsets.data)[rows / 2] == rows / 2 * rows);
    geodet_array_free(&offsets);
}

int main(void) {
    enum { ROWS = 500000, PATIENCE_SECONDS = 60 };
    alarm(PATIENCE_SECONDS);
    geodet_context *context = test_named_context("cpu");
    geodet_array many = test_random_array(GEODET_FLOAT32, GEODET_HOST, ROWS, 16, 1);
    counts_every_pair(context, &many, 9);
    geodet_array three = many;
    three.shape[1] = 3;
    counts_every_pair(context, &three, 4);
    memset(three.data, 0, (size_t)test_array_bytes(&three));
    counts_every_pair(context, &three, 1e-30);
    geodet_array_free(&many);
    geodet_context_destroy(context);
    return 0;
}
