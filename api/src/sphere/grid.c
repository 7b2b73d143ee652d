#include "grid.h"

#include "healpix.h"

#include <math.h>
#include <stdlib.h>

enum { LARGEST_NSIDE = 1 << 29, MOST_RINGS = (1 << 16) + 1, MOST_LONGITUDES = 1 << 28 };

static geodet_status keep(geodet_grid made, geodet_grid **grid, spi_error *error) {
    struct {
        geodet_grid grid;
        ring_table *_Atomic tables;
    } *block = calloc(1, sizeof *block);
    if (!block)
        return SPI_FAIL(error, GEODET_ERROR_MEMORY, "the host has no memory for a grid");
    block->grid = made;
    block->grid.tables = &block->tables;
    *grid = &block->grid;
    return GEODET_OK;
}

static geodet_status create(int64_t nside, geodet_order order, geodet_grid **grid,
                            spi_error *error) {
    REQUIRE(grid);
    *grid = NULL;
    if (nside < 1 || nside > LARGEST_NSIDE)
        return FAIL_ARGUMENT(error, "nside is %" PRId64 ", expected 1 to %d", nside, LARGEST_NSIDE);
    if (order != GEODET_ORDER_RING && order != GEODET_ORDER_NEST &&
        (order < GEODET_ORDER_XY_S_E || order > GEODET_ORDER_XY_N_E))
        return FAIL_ARGUMENT(error, "order is %d, expected a geodet_order", (int)order);
    if (order != GEODET_ORDER_RING && (nside & (nside - 1)) != 0)
        return FAIL_ARGUMENT(error, "nside is %" PRId64 ", expected a power of two in %s order",
                             nside, order == GEODET_ORDER_NEST ? "NEST" : "an XY");
    return keep((geodet_grid){.nside = nside, .order = order, .rings = 4 * nside - 1}, grid, error);
}

geodet_status geodet_grid_create_healpix(int64_t nside, geodet_order order, geodet_grid **grid) {
    RETURN_PUBLISHED(create, nside, order, grid);
}

static geodet_status create_latlon(geodet_latitudes latitudes, int64_t rings, int64_t longitudes,
                                   geodet_grid **grid, spi_error *error) {
    REQUIRE(grid);
    *grid = NULL;
    if (latitudes < GEODET_LATITUDES_GAUSS || latitudes > GEODET_LATITUDES_MIDPOINT)
        return FAIL_ARGUMENT(error, "latitudes is %d, expected a geodet_latitudes", (int)latitudes);
    const int fewest =
        latitudes == GEODET_LATITUDES_LOBATTO || latitudes == GEODET_LATITUDES_EQUIANGULAR ? 2 : 1;
    if (rings < fewest || rings > MOST_RINGS)
        return FAIL_ARGUMENT(error, "rings is %" PRId64 ", expected %d to %d", rings, fewest,
                             MOST_RINGS);
    if (longitudes < 1 || longitudes > MOST_LONGITUDES)
        return FAIL_ARGUMENT(error, "longitudes is %" PRId64 ", expected 1 to %d", longitudes,
                             MOST_LONGITUDES);
    return keep((geodet_grid){.latitudes = latitudes, .rings = rings, .longitudes = longitudes},
                grid, error);
}

geodet_status geodet_grid_create_latlon(geodet_latitudes latitudes, int64_t rings,
                                        int64_t longitudes, geodet_grid **grid) {
    RETURN_PUBLISHED(create_latlon, latitudes, rings, longitudes, grid);
}

void geodet_grid_destroy(geodet_grid *grid) {
    for (ring_table *table = grid ? *grid->tables : NULL, *next; table; table = next) {
        next = table->next;
        geodet_array_free(&table->colatitudes);
        free(table);
    }
    free(grid);
}

int64_t geodet_grid_pixels(const geodet_grid *grid) {
    if (!grid)
        return 0;
    return grid->nside ? 12 * grid->nside * grid->nside : grid->rings * grid->longitudes;
}

int64_t geodet_grid_rings(const geodet_grid *grid) {
    return grid ? grid->rings : 0;
}

int64_t geodet_grid_lmax(const geodet_grid *grid) {
    if (!grid || grid->nside)
        return grid ? 3 * grid->nside - 1 : 0;
    const int64_t by_rings = grid->latitudes == GEODET_LATITUDES_GAUSS     ? grid->rings - 1
                             : grid->latitudes == GEODET_LATITUDES_LOBATTO ? grid->rings - 2
                                                                           : (grid->rings - 1) / 2;
    const int64_t by_longitudes = (grid->longitudes - 1) / 2;
    return by_rings < by_longitudes ? by_rings : by_longitudes;
}

int64_t grid_pair_count(const geodet_grid *grid) {
    return (grid->rings + 1) / 2;
}

int64_t grid_pixels_before(const geodet_grid *grid, int64_t ring) {
    if (grid->nside == 0 || ring == 0)
        return ring * grid->longitudes;
    const healpix_ring last = healpix_ring_at(grid->nside, ring);
    return last.first + last.length;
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
    RETURN_PUBLISHED(find_nside, pixels, nside);
}

geodet_status grid_read_healpix(const geodet_grid *grid, const char *name, spi_healpix *healpix,
                                spi_error *error) {
    if (!grid || grid->nside == 0)
        return FAIL_ARGUMENT(error, "%s is %s, expected a HEALPix grid", name,
                             grid ? "a latitude-longitude grid" : "null");
    *healpix = (spi_healpix){grid->nside, grid->order};
    return GEODET_OK;
}
