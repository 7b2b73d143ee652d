/* On the stand-in: known pixels of a latitude-longitude grid, and the rings that the grid keeps. */
#include "support.h"

#include <math.h>
#include <standin.h>

enum { COUNT = 5 };

/* Five rings, 45 degrees apart, of eight pixels. */
static geodet_grid *make_grid(void) {
    geodet_grid *grid = NULL;
    EXPECT_OK(geodet_grid_create_latlon(GEODET_LATITUDES_EQUIANGULAR, 5, 8, &grid));
    return grid;
}

static void gives_known_answers(const char *backend, int32_t device) {
    double directions[COUNT][2] = {{0.39, 0.39}, {0.4, 0.4}, {M_PI, -0.4}, {1.6, -1e-20}, {4, 0}};
    int64_t numbers[COUNT] = {0, 9, 39, 16, -1};
    const double eighths[COUNT - 1][2] = {{0, 0}, {1, 1}, {4, 7}, {2, 0}};
    const geodet_array given = {directions, GEODET_FLOAT64, GEODET_HOST, 2, {COUNT, 2}};
    const geodet_array expected = {numbers, GEODET_INT64, GEODET_HOST, 1, {COUNT}};
    geodet_context *context = test_named_context(backend);
    geodet_grid *grid = make_grid();
    geodet_array angles = test_copy_to(device, &given);
    geodet_array pixels = {NULL, GEODET_INT64, device, 1, {COUNT}};
    EXPECT_OK(geodet_array_allocate(&pixels));
    EXPECT_OK(geodet_pixel_locate(context, grid, &angles, &pixels, NULL));
    EXPECT(test_same_bits(&pixels, &expected));
    geodet_array_free(&pixels);

    numbers[COUNT - 1] = 40;
    EXPECT_ERROR(geodet_pixel_centres(context, grid, &expected, &given, NULL),
                 GEODET_ERROR_ARGUMENT, "pixels holds 40, expected -1 to 39");
    numbers[COUNT - 1] = device == GEODET_HOST ? -1 : 40;
    pixels = test_copy_to(device, &expected);
    EXPECT_OK(geodet_pixel_centres(context, grid, &pixels, &angles, NULL));
    geodet_array centres = test_copy_to(GEODET_HOST, &angles);
    for (int i = 0; i < 2 * (COUNT - 1); i++)
        EXPECT_AT_MOST(fabs(test_real_at(&centres, i) - eighths[i / 2][i % 2] * M_PI_4), 1e-15);
    EXPECT(isnan(test_real_at(&centres, 2 * COUNT - 2)));
    EXPECT(isnan(test_real_at(&centres, 2 * COUNT - 1)));
    geodet_array_free(&centres);
    geodet_array_free(&pixels);
    geodet_array_free(&angles);
    geodet_grid_destroy(grid);
    geodet_context_destroy(context);
}

static void only_the_first_call_is_refused_in_a_capture(int32_t device) {
    geodet_context *context = test_named_context("auto");
    geodet_grid *grid = make_grid();
    geodet_array angles = test_array(GEODET_FLOAT64, device, 40, 2);
    geodet_call call = {.size = sizeof call};
    EXPECT_OK(geodet_stream_create(device, &call.stream));
    standin_set_capturing(call.stream, true);
    EXPECT_ERROR(geodet_pixel_centres(context, grid, NULL, &angles, &call), GEODET_ERROR_CAPTURE,
                 "the first use of a grid's rings");
    standin_set_capturing(call.stream, false);
    EXPECT_OK(geodet_pixel_centres(context, grid, NULL, &angles, &call));
    const long allocations = standin_allocations_made();
    standin_set_capturing(call.stream, true);
    EXPECT_OK(geodet_pixel_centres(context, grid, NULL, &angles, &call));
    standin_set_capturing(call.stream, false);
    EXPECT(standin_allocations_made() == allocations);
    geodet_stream_destroy(device, call.stream);
    geodet_array_free(&angles);
    geodet_grid_destroy(grid);
    geodet_context_destroy(context);
}

int main(void) {
    const char *backends[] = {"reference", "cpu", "cuda"};
    for (int i = 0; i < 3; i++) {
        gives_known_answers(backends[i], GEODET_HOST);
        gives_known_answers(backends[i], 1);
    }
    only_the_first_call_is_refused_in_a_capture(1);
    EXPECT(standin_allocations() == 0);
    return 0;
}
