/* What the C interface refuses of reduced grids, interpolation and padding. */
#include "support.h"

#define EXPECT_REFUSAL(call, words) EXPECT_ERROR(call, GEODET_ERROR_ARGUMENT, words)

static geodet_grid *make_grid(void) {
    int32_t lengths[] = {4, 7, 0};
    geodet_array longitudes = {lengths, GEODET_INT32, GEODET_HOST, 1, {3}};
    geodet_grid *grid = NULL;
    EXPECT_REFUSAL(geodet_grid_create_octahedral(0, &grid), "n is 0");
    EXPECT_REFUSAL(geodet_grid_create_reduced(NULL, &grid), "longitudes is null");
    EXPECT_REFUSAL(geodet_grid_create_reduced(&longitudes, &grid), "longitudes[2] is 0");
    longitudes.dtype = GEODET_FLOAT32;
    EXPECT_REFUSAL(geodet_grid_create_reduced(&longitudes, &grid), "longitudes has dtype");
    longitudes.dtype = GEODET_INT32;
    lengths[2] = 5;
    EXPECT_OK(geodet_grid_create_reduced(&longitudes, &grid));
    EXPECT(geodet_grid_pixels(grid) == 16 && geodet_grid_rings(grid) == 3);
    return grid;
}

static void refuses_to_interpolate(geodet_context *context, const geodet_grid *grid) {
    double pixels[17] = {0}, directions[4] = {0}, sampled[3] = {0};
    geodet_array maps = {pixels, GEODET_FLOAT64, GEODET_HOST, 1, {17}};
    geodet_array angles = {directions, GEODET_FLOAT64, GEODET_HOST, 2, {1, 3}};
    geodet_array values = {sampled, GEODET_FLOAT64, GEODET_HOST, 1, {3}};
    const geodet_derivative none = GEODET_DERIVATIVE_NONE;
    EXPECT_REFUSAL(geodet_interpolate(context, grid, none, &maps, &angles, &values, NULL),
                   "maps has shape");
    maps.shape[0] = 16;
    EXPECT_REFUSAL(geodet_interpolate(context, grid, none, &maps, &angles, &values, NULL),
                   "angles has shape");
    angles.shape[1] = 2;
    EXPECT_REFUSAL(geodet_interpolate_adjoint(context, grid, none, &values, &angles, &maps, NULL),
                   "values has shape");
    values.shape[0] = 1;
    EXPECT_REFUSAL(
        geodet_interpolate(context, grid, (geodet_derivative)4, &maps, &angles, &values, NULL),
        "derivative is 4");
    EXPECT_OK(geodet_interpolate(context, grid, none, &maps, &angles, &values, NULL));
    EXPECT_REFUSAL(geodet_reorder(context, grid, grid, 0, &maps, &values, NULL),
                   "from is a reduced grid");
}

static void refuses_to_pad(geodet_context *context) {
    float inner[12 * 4] = {0}, outer[12 * 16] = {0};
    geodet_array faces = {inner, GEODET_FLOAT32, GEODET_HOST, 3, {12, 2, 2}};
    const geodet_array padded = {outer, GEODET_FLOAT32, GEODET_HOST, 3, {12, 4, 4}};
    EXPECT_OK(geodet_pad(context, 1, -3, -2, &faces, &padded, NULL));
    EXPECT_REFUSAL(geodet_pad(context, 3, 0, 1, &faces, &padded, NULL), "width is 3");
    EXPECT_REFUSAL(geodet_pad(context, 1, 0, 2, &faces, &padded, NULL), "faces has 3 axes");
    EXPECT_REFUSAL(geodet_pad_gradient(context, 2, 0, 1, &padded, &faces, NULL),
                   "padded_gradient has shape");
    faces.shape[0] = 6;
    EXPECT_REFUSAL(geodet_pad(context, 1, 0, 1, &faces, &padded, NULL), "faces has 6 faces");
}

int main(void) {
    geodet_context *context = test_named_context("auto");
    geodet_grid *grid = make_grid();
    refuses_to_interpolate(context, grid);
    refuses_to_pad(context);
    geodet_grid_destroy(grid);
    geodet_context_destroy(context);
    return 0;
}
