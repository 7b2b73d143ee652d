#include "draw.h"
#include "team.h"

#include <math.h>

static void swap_rows(const geodet_array *array, int64_t a, int64_t b) {
    const int64_t bytes = test_array_bytes(array) / array->shape[0];
    char *data = array->data;
    for (int64_t i = 0; i < bytes; i++) {
        const char kept = data[a * bytes + i];
        data[a * bytes + i] = data[b * bytes + i];
        data[b * bytes + i] = kept;
    }
}

/* Whole numbers add up exactly in any order. And the softmax of each segment adds up to 1. */
void segments_ignore_row_order(geodet_context *context) {
    const int64_t rows = draw(0, 7) ? draw(0, 200) : draw(4000, 5000);
    const int64_t columns = draw(1, 5);
    const int64_t segments = draw(1, 1 << draw(0, 6));
    const geodet_array values = drawn(GEODET_FLOAT64, 1, 40, SHAPE(rows, columns));
    const geodet_array groups = drawn(GEODET_INT64, 0, segments - 1, SHAPE(rows));
    const geodet_array first = blank(GEODET_FLOAT64, SHAPE(segments, columns));
    const geodet_array second = blank_like(&first);
    const geodet_segment_options options = {sizeof options, (geodet_reduction)draw(0, 3), 0, 0, 0};
    EXPECT_OK(geodet_segment_reduce(context, &values, &groups, &first, NULL, &options, NULL));
    for (int64_t row = 1; row < rows; row++) {
        const int64_t other = draw(0, row);
        swap_rows(&values, row, other);
        swap_rows(&groups, row, other);
    }
    EXPECT_OK(geodet_segment_reduce(context, &values, &groups, &second, NULL, &options, NULL));
    EXPECT(test_same_bits(&first, &second));

    const geodet_array shares = blank_like(&values);
    EXPECT_OK(geodet_segment_softmax(context, &values, &groups, segments, &shares, NULL, NULL));
    EXPECT_OK(geodet_segment_reduce(context, &shares, &groups, &second, NULL, NULL, NULL));
    for (int64_t i = 0; i < segments * columns; i++)
        EXPECT_AT_MOST(fabs(REALS(second)[i] - (REALS(first)[i] != 0)), 1e-13);
}

/* Whatever the ranks, roots, strides and scratch memory. The ranks make contexts of their own. */
void tiles_reduce_as_on_one_rank(geodet_context *context) {
    (void)context;
    const int32_t ranks = (int32_t)draw(1, 6);
    scenario what = {.device = GEODET_HOST, .dtype = all_dtypes[draw(0, DTYPES - 1)]};
    what.fill = (geodet_fill)draw(GEODET_FILL_SEEDED, GEODET_FILL_SPECIAL);
    what.reduction = (geodet_reduction)draw(0, 3);
    what.scratch_bytes = draw(0, 1) ? 0 : draw(1, 8000);
    what.count = draw(1, ranks);
    what.gap = draw(0, 3);
    what.out_gap = draw(0, 3);
    what.in_place = draw(0, 1);
    what.planned = draw(0, 1);
    const int64_t first_root = draw(0, ranks - 1);
    for (int64_t i = 0; i < what.count; i++) {
        what.roots[i] = (int32_t)((first_root + i) % ranks);
        what.sizes[i].rows = draw(0, 30);
        what.sizes[i].columns = draw(0, 30);
    }
    team all = team_create(ranks, 60);
    team_expect_right(&all, &what);
    team_destroy(&all);
}
