#include "grid.h"

#include "healpix.h"
#include "reduced.h"
#include "runtime/array.h"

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

static geodet_status check_lengths(const int64_t *lengths, int64_t rings, spi_error *error) {
    for (int64_t ring = 0; ring < rings; ring++)
        if (lengths[ring] < 1 || lengths[ring] > MOST_LONGITUDES)
            return FAIL_ARGUMENT(error, "longitudes[%" PRId64 "] is %" PRId64 ", expected 1 to %d",
                                 ring, lengths[ring], MOST_LONGITUDES);
    return GEODET_OK;
}

/* Takes over `starts`, which holds 0 and then the lengths of the rings. */
static geodet_status keep_reduced(int64_t *starts, int64_t rings, geodet_grid **grid,
                                  spi_error *error) {
    geodet_grid made = {.latitudes = GEODET_LATITUDES_GAUSS, .rings = rings};
    geodet_status status = check_lengths(starts + 1, rings, error);
    if (status == GEODET_OK) {
        for (int64_t i = 1; i <= rings; i++) {
            made.longitudes = starts[i] > made.longitudes ? starts[i] : made.longitudes;
            made.reduced.lopsided |= starts[i] != starts[rings + 1 - i];
            made.reduced.hash = (made.reduced.hash + (uint64_t)starts[i]) * 0x100000001B3U;
        }
        for (int64_t i = 1; i <= rings; i++)
            starts[i] += starts[i - 1];
        made.reduced.pixels = starts[rings];
        made.reduced.lmax = reduced_lmax(starts, rings);
        made.reduced.starts = starts;
        status = keep(made, grid, error);
    }
    if (status != GEODET_OK)
        free(starts);
    return status;
}

static geodet_status create_reduced(const geodet_array *longitudes, geodet_grid **grid,
                                    spi_error *error) {
    REQUIRE(grid);
    *grid = NULL;
    int64_t bytes = 0;
    SPI_TRY(array_check(longitudes, "longitudes", &bytes, error));
    const bool is_wide = longitudes->dtype != GEODET_INT32;
    if (is_wide)
        SPI_TRY(array_expect_dtype(longitudes, "longitudes", GEODET_INT64, error));
    if (longitudes->device != GEODET_HOST)
        return FAIL_ARGUMENT(error, "longitudes is on %s, expected the host",
                             device_name(longitudes->device).text);
    if (longitudes->ndim != 1)
        return FAIL_ARGUMENT(error, "longitudes has %" PRId64 " axes, expected 1",
                             longitudes->ndim);
    const int64_t rings = longitudes->shape[0];
    if (rings < 1 || rings > MOST_RINGS)
        return FAIL_ARGUMENT(error, "longitudes has %" PRId64 " rings, expected 1 to %d", rings,
                             MOST_RINGS);
    int64_t *starts = calloc((size_t)rings + 1, sizeof *starts);
    if (!starts)
        return SPI_FAIL(error, GEODET_ERROR_MEMORY, "the host has no memory for a grid");
    for (int64_t ring = 0; ring < rings; ring++)
        starts[ring + 1] = is_wide ? ((const int64_t *)longitudes->data)[ring]
                                   : ((const int32_t *)longitudes->data)[ring];
    return keep_reduced(starts, rings, grid, error);
}

geodet_status geodet_grid_create_reduced(const geodet_array *longitudes, geodet_grid **grid) {
    RETURN_PUBLISHED(create_reduced, longitudes, grid);
}

static geodet_status create_octahedral(int64_t n, geodet_grid **grid, spi_error *error) {
    REQUIRE(grid);
    *grid = NULL;
    if (n < 1 || n > MOST_RINGS / 2)
        return FAIL_ARGUMENT(error, "n is %" PRId64 ", expected 1 to %d", n, MOST_RINGS / 2);
    int64_t *starts = calloc(2 * (size_t)n + 1, sizeof *starts);
    if (!starts)
        return SPI_FAIL(error, GEODET_ERROR_MEMORY, "the host has no memory for a grid");
    for (int64_t ring = 0; ring < n; ring++)
        starts[ring + 1] = starts[2 * n - ring] = 20 + 4 * ring;
    return keep_reduced(starts, 2 * n, grid, error);
}

geodet_status geodet_grid_create_octahedral(int64_t n, geodet_grid **grid) {
    RETURN_PUBLISHED(create_octahedral, n, grid);
}

void geodet_grid_destroy(geodet_grid *grid) {
    for (ring_table *table = grid ? *grid->tables : NULL, *next; table; table = next) {
        next = table->next;
        geodet_array_free(&table->rings);
        free(table);
    }
    free(grid ? (void *)grid->reduced.starts : NULL);
    free(grid);
}

int64_t geodet_grid_pixels(const geodet_grid *grid) {
    if (!grid)
        return 0;
    if (grid->reduced.pixels)
        return grid->reduced.pixels;
    return grid->nside ? 12 * grid->nside * grid->nside : grid->rings * grid->longitudes;
}

int64_t geodet_grid_rings(const geodet_grid *grid) {
    return grid ? grid->rings : 0;
}

int64_t geodet_grid_lmax(const geodet_grid *grid) {
    if (grid && grid->reduced.pixels)
        return grid->reduced.lmax;
    if (!grid || grid->nside)
        return grid ? 3 * grid->nside - 1 : 0;
    const int64_t by_rings = grid->latitudes == GEODET_LATITUDES_GAUSS     ? grid->rings - 1
                             : grid->latitudes == GEODET_LATITUDES_LOBATTO ? grid->rings - 2
                                                                           : (grid->rings - 1) / 2;
    const int64_t by_longitudes = (grid->longitudes - 1) / 2;
    return by_rings < by_longitudes ? by_rings : by_longitudes;
}

int64_t grid_northern_rings(const geodet_grid *grid) {
    return (grid->rings + 1) / 2;
}

int64_t grid_pairs_before(const geodet_grid *grid, int64_t ring) {
    if (!grid->reduced.lopsided)
        return ring;
    return 2 * ring < grid->rings ? 2 * ring : grid->rings;
}

int64_t grid_pair_count(const geodet_grid *grid) {
    return grid_pairs_before(grid, grid_northern_rings(grid));
}

int64_t grid_pixels_before(const geodet_grid *grid, int64_t ring) {
    if (grid->reduced.pixels)
        return grid->reduced.starts[ring];
    if (grid->nside == 0 || ring == 0)
        return ring * grid->longitudes;
    if (ring > grid_northern_rings(grid))
        return geodet_grid_pixels(grid) -
               healpix_ring_at(grid->nside, grid->rings - ring + 1).first;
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
                             !grid                  ? "null"
                             : grid->reduced.pixels ? "a reduced grid"
                                                    : "a latitude-longitude grid");
    *healpix = (spi_healpix){grid->nside, grid->order};
    return GEODET_OK;
}
