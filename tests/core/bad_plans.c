/* Wrong grids, sizes and plan options. */
#include "support.h"

#define EXPECT_REFUSED(call, words) EXPECT_ERROR(call, GEODET_ERROR_ARGUMENT, words)

static void grids(void) {
    geodet_grid *grid = NULL;
    EXPECT_REFUSED(geodet_grid_create_healpix(0, GEODET_ORDER_RING, &grid), "nside is 0");
    EXPECT_REFUSED(geodet_grid_create_healpix((1 << 29) + 1, GEODET_ORDER_RING, &grid),
                   "expected 1 to 536870912");
    EXPECT_REFUSED(geodet_grid_create_healpix(6, GEODET_ORDER_NEST, &grid), "power of two");
    EXPECT_REFUSED(geodet_grid_create_healpix(4, (geodet_order)2, &grid), "order is 2");
    EXPECT_REFUSED(geodet_grid_create_healpix(4, GEODET_ORDER_RING, NULL), "grid is null");
    EXPECT(!grid);

    EXPECT_OK(geodet_grid_create_healpix(3, GEODET_ORDER_RING, &grid));
    EXPECT(geodet_grid_pixels(grid) == 108 && geodet_grid_rings(grid) == 11);
    EXPECT(geodet_grid_lmax(grid) == 8);
    double values[12];
    geodet_array weights = {values, GEODET_FLOAT64, GEODET_HOST, 1, {12}};
    EXPECT_REFUSED(geodet_grid_weights(grid, GEODET_WEIGHTS_RING, &weights), "expected [11]");
    weights = (geodet_array){values, GEODET_FLOAT64, 0, 1, {11}};
    EXPECT_REFUSED(geodet_grid_weights(grid, GEODET_WEIGHTS_RING, &weights), "expected the host");
    EXPECT_REFUSED(geodet_grid_weights(grid, (geodet_weights)2, &weights), "weights is 2");
    geodet_grid_destroy(grid);
}

static void counts(void) {
    int64_t nside = 0;
    const int64_t roots[] = {1, 7, 8192, (1 << 29) - 1, 1 << 29};
    for (size_t i = 0; i < sizeof roots / sizeof *roots; i++) {
        const int64_t pixels = 12 * roots[i] * roots[i];
        EXPECT_OK(geodet_healpix_nside(pixels, &nside));
        EXPECT(nside == roots[i]);
        EXPECT_REFUSED(geodet_healpix_nside(pixels + 1, &nside), "no HEALPix map");
        EXPECT_REFUSED(geodet_healpix_nside(pixels - 12, &nside), "no HEALPix map");
        EXPECT_REFUSED(geodet_healpix_nside(-pixels, &nside), "no HEALPix map");
    }
    EXPECT_REFUSED(geodet_healpix_nside(INT64_MAX, &nside), "9223372036854775807 pixels");
    EXPECT(geodet_coefficient_count(64, 64, GEODET_LAYOUT_PACKED) == 2145);
    EXPECT(geodet_coefficient_count(4, 1, GEODET_LAYOUT_PACKED) == 9);
    EXPECT(geodet_coefficient_count(4, 1, GEODET_LAYOUT_DENSE) == 10);
    EXPECT(geodet_coefficient_count(4, 5, GEODET_LAYOUT_PACKED) == -1);
    EXPECT(geodet_coefficient_count(4, -1, GEODET_LAYOUT_PACKED) == -1);
    EXPECT(geodet_coefficient_count(1 << 24, 0, GEODET_LAYOUT_PACKED) == -1);
    EXPECT(geodet_coefficient_count(4, 4, (geodet_layout)2) == -1);
}

static geodet_status plan_with(geodet_order order, int32_t device, geodet_sht_options options) {
    options.size = sizeof options;
    return test_try_plan("auto", device, 4, order, &options, NULL);
}

#define PLAN(...)                                                                                  \
    plan_with(GEODET_ORDER_RING, GEODET_HOST,                                                      \
              (geodet_sht_options){.precision = GEODET_FLOAT64, __VA_ARGS__})

static void plans(void) {
    EXPECT_OK(PLAN(.lmax = 0));
    EXPECT_REFUSED(PLAN(.lmax = -2), "geodet_sht_create: lmax is -2");
    EXPECT_REFUSED(PLAN(.lmax = 4, .mmax = 5), "mmax is 5, expected 0 to lmax, which is 4");
    EXPECT_REFUSED(PLAN(.lmax = -1, .mmax = 12), "which is 11");
    EXPECT_REFUSED(PLAN(.mmax = -2), "mmax is -2");
    EXPECT_REFUSED(PLAN(.layout = (geodet_layout)2), "layout is 2");
    EXPECT_REFUSED(PLAN(.weights = (geodet_weights)2), "weights is 2");
    EXPECT_REFUSED(PLAN(.table_bytes = -1), "table_bytes is -1");
    EXPECT_REFUSED(PLAN(.spin = -1), "spin is -1");
    EXPECT_REFUSED(PLAN(.spin = 33), "spin is 33, expected 0 to 32");
    const geodet_sht_options good = test_sht_options(4, GEODET_FLOAT32);

    EXPECT_REFUSED(plan_with(GEODET_ORDER_RING, -2, good), "device is -2");
    EXPECT_REFUSED(plan_with(GEODET_ORDER_RING, GEODET_HOST, test_sht_options(4, GEODET_COMPLEX64)),
                   "precision is complex64");
    geodet_sht *plan = NULL;
    EXPECT_REFUSED(geodet_sht_create(NULL, NULL, GEODET_HOST, NULL, NULL, &plan),
                   "context is null");
}

static void contracts(void) {
    geodet_contract contract;
    geodet_contract_init(&contract, sizeof contract);
    const geodet_operation adjoint = GEODET_OPERATION_ADJOINT;
    EXPECT_REFUSED(geodet_contract_describe((geodet_operation)0, GEODET_FLOAT32, 1, &contract),
                   "operation is 0");
    EXPECT_REFUSED(geodet_contract_describe(adjoint, GEODET_BOOL, 1, &contract), "is bool");
    EXPECT_REFUSED(geodet_contract_describe(adjoint, GEODET_FLOAT32, -1, &contract), "extent");
    EXPECT_REFUSED(geodet_contract_describe(adjoint, GEODET_FLOAT32, 1, NULL), "contract is null");
}

int main(void) {
    grids();
    counts();
    plans();
    contracts();
    return 0;
}
