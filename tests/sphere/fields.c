/* Least squares, regridding and winds, against closed forms. The argument is the back end. With any
 * but the reference, each step is checked too. */
#include "support.h"

#include <math.h>
#include <string.h>

static geodet_context *context;
static int32_t device;

static geodet_sht *plan_on(const geodet_grid *grid, int64_t lmax, int32_t spin) {
    geodet_sht_options options = test_sht_options(lmax, GEODET_FLOAT64);
    options.spin = spin;
    geodet_sht *plan = NULL;
    EXPECT_OK(geodet_sht_create(context, grid, device, &options, NULL, &plan));
    return plan;
}

static geodet_array sets_of(int64_t count, int64_t lmax) {
    return test_array(GEODET_COMPLEX128, device, count,
                      geodet_coefficient_count(lmax, lmax, GEODET_LAYOUT_PACKED));
}

static double distance(const geodet_array *a, const geodet_array *b) {
    geodet_array copies[] = {test_copy_to(GEODET_HOST, a), test_copy_to(GEODET_HOST, b)};
    const double result = test_relative_distance(&copies[0], &copies[1]);
    geodet_array_free(&copies[0]);
    geodet_array_free(&copies[1]);
    return result;
}

typedef double field(int component, double theta, double phi);

static geodet_array sample(const geodet_grid *grid, bool healpix, int components, field *of) {
    const int64_t pixels = geodet_grid_pixels(grid);
    const int64_t rings = geodet_grid_rings(grid);
    const int64_t longitudes = pixels / rings;
    geodet_array angles = test_array(GEODET_FLOAT64, GEODET_HOST, pixels, 2);
    const double *at = angles.data;
    if (healpix)
        EXPECT_OK(geodet_pixel_centres(context, grid, NULL, &angles, NULL));
    else
        EXPECT_OK(geodet_grid_colatitudes(
            grid, &(geodet_array){angles.data, GEODET_FLOAT64, GEODET_HOST, 1, {rings}}));
    geodet_array map = test_array(GEODET_FLOAT64, GEODET_HOST, components, pixels);
    for (int64_t i = 0; i < components * pixels; i++) {
        const int64_t p = i % pixels;
        ((double *)map.data)[i] =
            healpix ? of((int)(i / pixels), at[2 * p], at[2 * p + 1])
                    : of((int)(i / pixels), at[p / longitudes],
                         2 * M_PI * (double)(p % longitudes) / (double)longitudes);
    }
    const geodet_array placed = test_copy_to(device, &map);
    geodet_array_free(&angles);
    geodet_array_free(&map);
    return placed;
}

static double toward_x(int component, double theta, double phi) {
    return component == 0 ? sin(theta) * cos(phi) : 0;
}

static double its_slope(int component, double theta, double phi) {
    return component == 0 ? cos(theta) * cos(phi) : -sin(phi);
}

/* Solid rotation, and that slope. */
static double wind(int component, double theta, double phi) {
    return its_slope(component, theta, phi) + (component == 1 ? sin(theta) : 0);
}

static double its_divergence_and_vorticity(int component, double theta, double phi) {
    return component == 0 ? -2 * toward_x(0, theta, phi) : 2 * cos(theta);
}

static void free_all(geodet_array *arrays, int count) {
    for (int i = 0; i < count; i++)
        geodet_array_free(&arrays[i]);
}

static void winds_and_slopes(const geodet_grid *grid) {
    enum { WIND, ITS_PARTS, SCALAR, SLOPE, MAPS, SETS, COUNT, LMAX = 4 };
    geodet_sht *vector = plan_on(grid, LMAX, 1);
    geodet_sht *scalar = plan_on(grid, LMAX, 0);
    geodet_array a[] = {sample(grid, false, 2, wind),
                        sample(grid, false, 2, its_divergence_and_vorticity),
                        sample(grid, false, 2, toward_x),
                        sample(grid, false, 2, its_slope),
                        test_array(GEODET_FLOAT64, device, 2, geodet_grid_pixels(grid)),
                        sets_of(2, LMAX)};
    EXPECT_OK(geodet_sht_divergence_vorticity(vector, &a[WIND], &a[SETS], NULL, NULL));
    EXPECT_OK(geodet_sht_synthesis(scalar, &a[SETS], &a[MAPS], NULL));
    EXPECT_AT_MOST(distance(&a[MAPS], &a[ITS_PARTS]), 1e-14);
    EXPECT_OK(geodet_sht_winds(vector, &a[SETS], &a[MAPS], NULL));
    EXPECT_AT_MOST(distance(&a[MAPS], &a[WIND]), 1e-14);

    EXPECT_OK(geodet_sht_analysis(scalar, &a[SCALAR], &a[SETS], NULL, NULL));
    const geodet_array first = {a[SETS].data, GEODET_COMPLEX128, device, 1, {a[SETS].shape[1]}};
    EXPECT_OK(geodet_sht_slopes(vector, &first, &a[MAPS], NULL));
    EXPECT_AT_MOST(distance(&a[MAPS], &a[SLOPE]), 1e-14);

    EXPECT_ERROR(geodet_sht_winds(scalar, &a[SETS], &a[MAPS], NULL), GEODET_ERROR_ARGUMENT,
                 "has spin 0, expected 1");
    EXPECT_ERROR(geodet_sht_slopes(vector, &a[SETS], &a[MAPS], NULL), GEODET_ERROR_ARGUMENT,
                 "coefficients has shape");
    EXPECT_ERROR(geodet_sht_regrid(scalar, vector, &a[WIND], &a[MAPS], NULL, NULL, NULL),
                 GEODET_ERROR_ARGUMENT, "differ in their spin");
    free_all(a, COUNT);
    geodet_sht_destroy(vector);
    geodet_sht_destroy(scalar);
}

static void regridding_keeps_the_field(const geodet_grid *healpix, const geodet_grid *grid) {
    geodet_sht *from = plan_on(healpix, 4, 0);
    geodet_sht *to = plan_on(grid, 3, 0);
    geodet_array a[] = {sample(healpix, true, 1, toward_x), sample(grid, false, 1, toward_x),
                        test_array(GEODET_FLOAT64, device, 1, geodet_grid_pixels(grid))};
    const geodet_analysis_options analysis = {sizeof analysis, 10, NULL};
    EXPECT_OK(geodet_sht_regrid(from, to, &a[0], &a[2], &analysis, NULL, NULL));
    EXPECT_AT_MOST(distance(&a[2], &a[1]), 1e-10);
    free_all(a, 3);
    geodet_sht_destroy(from);
    geodet_sht_destroy(to);
}

static double dot(const geodet_array *a, const geodet_array *b) {
    geodet_array copies[] = {test_copy_to(GEODET_HOST, a), test_copy_to(GEODET_HOST, b)};
    double sum = 0;
    for (int64_t i = 0; i < test_array_bytes(a) / (int64_t)sizeof(double); i++)
        sum += test_real_at(&copies[0], i) * test_real_at(&copies[1], i);
    free_all(copies, 2);
    return sum;
}

static void least_squares(const geodet_grid *grid, int32_t spin) {
    enum { NOISE, SMOOTH, MASK, TRUTH, FOUND, COUNT, LMAX = 6 };
    const int64_t pixels = geodet_grid_pixels(grid);
    geodet_sht *plan = plan_on(grid, LMAX, spin);
    geodet_array a[] = {test_random_array(GEODET_FLOAT64, device, 2, pixels, 1),
                        test_array(GEODET_FLOAT64, device, 2, pixels),
                        test_random_array(GEODET_BOOL, device, 2, pixels, 2), sets_of(2, LMAX),
                        sets_of(2, LMAX)};
    double residuals[2] = {-1, -1};
    int64_t used[2] = {-1, -1};
    geodet_least_squares_options options;
    geodet_least_squares_options_init(&options, sizeof options);
    options.mask = &a[MASK];
    options.residuals = &(geodet_array){residuals, GEODET_FLOAT64, GEODET_HOST, !spin, {2}};
    options.iterations_used = &(geodet_array){used, GEODET_INT64, GEODET_HOST, !spin, {2}};

    EXPECT_OK(geodet_sht_least_squares(plan, &a[NOISE], &a[TRUTH], &options, NULL));
    /* 49 of about 150 kept degrees of freedom are fitted. */
    EXPECT(residuals[0] > 0.7 && residuals[0] < 0.95);
    EXPECT_OK(geodet_sht_synthesis(plan, &a[TRUTH], &a[SMOOTH], NULL));
    EXPECT_OK(geodet_sht_least_squares(plan, &a[SMOOTH], &a[FOUND], &options, NULL));
    EXPECT_AT_MOST(distance(&a[FOUND], &a[TRUTH]), 1e-10);
    EXPECT(residuals[!spin] < 1e-10 && used[!spin] > 3 && used[!spin] < 100);

    /* The gradient is the transpose: <g, L x> = <L' g, x>, here with g = L x. */
    options.residuals = NULL;
    EXPECT_OK(geodet_sht_least_squares_gradient(plan, &a[TRUTH], &a[SMOOTH], &options, NULL));
    EXPECT_AT_MOST(fabs(dot(&a[SMOOTH], &a[NOISE]) / dot(&a[TRUTH], &a[TRUTH]) - 1), 1e-10);

    options.iterations = 2;
    EXPECT_OK(geodet_sht_least_squares(plan, &a[NOISE], &a[FOUND], &options, NULL));
    EXPECT(used[0] == 2 && distance(&a[FOUND], &a[TRUTH]) > 1e-3);
    options.tolerance = NAN;
    EXPECT_ERROR(geodet_sht_least_squares(plan, &a[NOISE], &a[FOUND], &options, NULL),
                 GEODET_ERROR_ARGUMENT, "tolerance is nan");
    free_all(a, COUNT);
    geodet_sht_destroy(plan);
}

int main(int count, char **arguments) {
    EXPECT(count == 2);
    const geodet_context_options options = {sizeof options, arguments[1],
                                            strcmp(arguments[1], "reference") != 0};
    if (geodet_context_create(&options, &context) == GEODET_ERROR_BACKEND)
        test_skip(geodet_last_error());
    device = strcmp(arguments[1], "cuda") == 0 ? 0 : GEODET_HOST;
    geodet_grid *healpix = NULL;
    EXPECT_OK(geodet_grid_create_healpix(4, GEODET_ORDER_XY_N_W, &healpix));
    for (int kind = GEODET_LATITUDES_GAUSS; kind <= GEODET_LATITUDES_MIDPOINT; kind++) {
        geodet_grid *grid = NULL;
        EXPECT_OK(geodet_grid_create_latlon((geodet_latitudes)kind, 9 + kind, 10 + kind, &grid));
        winds_and_slopes(grid);
        regridding_keeps_the_field(healpix, grid);
        geodet_grid_destroy(grid);
    }
    least_squares(healpix, 0);
    least_squares(healpix, 2);
    geodet_grid_destroy(healpix);
    geodet_context_destroy(context);
    return 0;
}
