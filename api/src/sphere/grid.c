#include "grid.h"

#include "array.h"
#include "healpix.h"
#include "place.h"

#include <math.h>
#include <stdlib.h>

enum { LARGEST_NSIDE = 1 << 29 };

static geodet_status create(int64_t nside, geodet_order order, geodet_grid **grid,
                            spi_error *error) {
    REQUIRE(grid);
    *grid = NULL;
    if (nside < 1 || nside > LARGEST_NSIDE)
        return FAIL_ARGUMENT(error, "nside is %" PRId64 ", expected 1 to %d", nside, LARGEST_NSIDE);
    if (order != GEODET_ORDER_RING && order != GEODET_ORDER_NEST)
        return FAIL_ARGUMENT(error, "order is %d, expected a geodet_order", (int)order);
    if (order == GEODET_ORDER_NEST && (nside & (nside - 1)) != 0)
        return FAIL_ARGUMENT(error, "nside is %" PRId64 ", expected a power of two in NEST order",
                             nside);
    *grid = malloc(sizeof **grid);
    if (!*grid)
        return SPI_FAIL(error, GEODET_ERROR_MEMORY, "the host has no memory for a grid");
    **grid = (geodet_grid){nside, order};
    return GEODET_OK;
}

geodet_status geodet_grid_create_healpix(int64_t nside, geodet_order order, geodet_grid **grid) {
    spi_error error;
    return error_publish(__func__, create(nside, order, grid, &error), &error);
}

void geodet_grid_destroy(geodet_grid *grid) {
    free(grid);
}

int64_t geodet_grid_pixels(const geodet_grid *grid) {
    return grid ? 12 * grid->nside * grid->nside : 0;
}

int64_t geodet_grid_rings(const geodet_grid *grid) {
    return grid ? 4 * grid->nside - 1 : 0;
}

int64_t grid_pair_count(const geodet_grid *grid) {
    return 2 * grid->nside;
}

static geodet_status find_nside(int64_t pixels, int64_t *nside, spi_error *error) {
    REQUIRE(nside);
    const int64_t root = pixels > 0 ? llround(sqrt((double)pixels / 12)) : 0;
    if (root < 1 || root > LARGEST_NSIDE || 12 * root * root != pixels)
        return FAIL_ARGUMENT(error, "%" PRId64 " pixels are no HEALPix map, expected 12 * nside^2",
                             pixels);
    *nside = root;
    return GEODET_OK;
}

geodet_status geodet_healpix_nside(int64_t pixels, int64_t *nside) {
    spi_error error;
    return error_publish(__func__, find_nside(pixels, nside, &error), &error);
}

geodet_status grid_check_weights(geodet_weights weights, spi_error *error) {
    if (weights == GEODET_WEIGHTS_DEFAULT || weights == GEODET_WEIGHTS_RING)
        return GEODET_OK;
    return FAIL_ARGUMENT(error, "weights is %d, expected a geodet_weights", (int)weights);
}

/* The weight of a pixel in each ring from the pole to the equator. */
static geodet_status weigh_pairs(const geodet_grid *grid, geodet_weights weights, double *weight,
                                 spi_error *error) {
    const bool corrected = weights == GEODET_WEIGHTS_RING;
    if (corrected)
        SPI_TRY(healpix_ring_weights(grid->nside, weight, error));
    const long double area = 4 * M_PIl / geodet_grid_pixels(grid);
    for (int64_t i = 0; i < grid_pair_count(grid); i++)
        weight[i] = (double)(corrected ? area + area * weight[i] : area);
    return GEODET_OK;
}

geodet_status grid_describe_pairs(const geodet_grid *grid, geodet_weights weights,
                                  spi_ring_pair *pairs, spi_error *error) {
    const int64_t count = grid_pair_count(grid);
    const place host = place_host(error);
    void *weight = NULL;
    SPI_TRY(place_allocate(&host, count * (int64_t)sizeof(double), "weights", &weight));
    const geodet_status status = weigh_pairs(grid, weights, weight, error);
    for (int64_t i = 0; i < count && status == GEODET_OK; i++) {
        const healpix_ring ring = healpix_ring_at(grid->nside, i + 1);
        pairs[i] = (spi_ring_pair){
            .cosine = (double)ring.cosine,
            .sine = (double)ring.sine,
            .versine = (double)ring.versine,
            .weight = ((const double *)weight)[i],
            .length = ring.length,
            .north = ring.first,
            .south = i == count - 1 ? -1 : geodet_grid_pixels(grid) - ring.first - ring.length,
            .shifted = ring.shifted,
        };
    }
    place_release(&host, weight);
    return status;
}

static geodet_status weigh_rings(const geodet_grid *grid, geodet_weights weights,
                                 const geodet_array *output, spi_error *error) {
    REQUIRE(grid);
    SPI_TRY(grid_check_weights(weights, error));
    const int64_t rings = geodet_grid_rings(grid);
    int64_t bytes = 0;
    SPI_TRY(array_check(output, "ring_weights", &bytes, error));
    SPI_TRY(array_expect_dtype(output, "ring_weights", GEODET_FLOAT64, error));
    SPI_TRY(array_expect_shape(output, "ring_weights", &(shape){1, {rings}}, error));
    if (output->device != GEODET_HOST)
        return FAIL_ARGUMENT(error, "ring_weights is on %s, expected the host",
                             device_name(output->device).text);
    double *weight = output->data;
    SPI_TRY(weigh_pairs(grid, weights, weight, error));
    for (int64_t i = grid_pair_count(grid); i < rings; i++)
        weight[i] = weight[rings - 1 - i];
    return GEODET_OK;
}

geodet_status geodet_grid_weights(const geodet_grid *grid, geodet_weights weights,
                                  const geodet_array *ring_weights) {
    spi_error error;
    return error_publish(__func__, weigh_rings(grid, weights, ring_weights, &error), &error);
}
