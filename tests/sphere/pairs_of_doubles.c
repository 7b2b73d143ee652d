/* The rings' nodes and weights as a machine without x86's long double finds them. */
#include "support.h"

#include "sphere/healpix.h"
#include "sphere/latitudes.h"

#include <math.h>

static geodet_array list_of(int64_t count) {
    geodet_array list = {NULL, GEODET_FLOAT64, GEODET_HOST, 1, {count}};
    EXPECT_OK(geodet_array_allocate(&list));
    return list;
}

static void expect_latitudes(geodet_latitudes kind, int64_t rings) {
    geodet_grid *grid = NULL;
    EXPECT_OK(geodet_grid_create_latlon(kind, rings, 1, &grid));
    geodet_array weights = list_of(rings);
    geodet_array angles = list_of(rings);
    EXPECT_OK(geodet_grid_weights(grid, GEODET_WEIGHTS_DEFAULT, &weights));
    EXPECT_OK(geodet_grid_colatitudes(grid, &angles));
    for (int64_t ring = 0; 2 * ring < rings; ring++) {
        const latitude found = latitude_at(kind, rings, ring);
        const long double angle = 2 * asinl(sqrtl(found.versine / 2));
        EXPECT(fabsl(angle - test_real_at(&angles, ring)) <= 4e-16 * angle);
        EXPECT(fabsl(2 * M_PIl * found.weight / test_real_at(&weights, ring) - 1) < 1e-15);
    }
    geodet_array_free(&angles);
    geodet_array_free(&weights);
    geodet_grid_destroy(grid);
}

static void expect_ring_weights(void) {
    enum { NSIDE = 48 };
    geodet_grid *grid = NULL;
    EXPECT_OK(geodet_grid_create_healpix(NSIDE, GEODET_ORDER_RING, &grid));
    geodet_array weights = list_of(geodet_grid_rings(grid));
    EXPECT_OK(geodet_grid_weights(grid, GEODET_WEIGHTS_RING, &weights));
    double corrections[2 * NSIDE];
    spi_error error;
    EXPECT_OK(healpix_ring_weights(NSIDE, corrections, &error));
    for (int ring = 0; ring < 2 * NSIDE; ring++)
        EXPECT(fabs(test_real_at(&weights, ring) * 3 * NSIDE * NSIDE / M_PI - 1 -
                    corrections[ring]) < 1e-14);
    geodet_array_free(&weights);
    geodet_grid_destroy(grid);
}

int main(void) {
    for (int kind = GEODET_LATITUDES_GAUSS; kind <= GEODET_LATITUDES_MIDPOINT; kind++)
        expect_latitudes((geodet_latitudes)kind, 501);
    expect_ring_weights();
    return 0;
}
