/* The rings of any grid, with their weights. */
#include "grid.h"
#include "healpix.h"
#include "latitudes.h"
#include "runtime/array.h"
#include "runtime/place.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

geodet_status grid_check_weights(const geodet_grid *grid, geodet_weights weights,
                                 spi_error *error) {
    if (weights == GEODET_WEIGHTS_RING && grid->nside == 0)
        return FAIL_ARGUMENT(error,
                             "ring weights are for HEALPix; this grid has its own quadrature");
    if (weights == GEODET_WEIGHTS_DEFAULT || weights == GEODET_WEIGHTS_RING)
        return GEODET_OK;
    return FAIL_ARGUMENT(error, "weights is %d, expected a geodet_weights", (int)weights);
}

/* `correction` is that of HEALPix's ring weights. */
static spi_ring_pair describe_pair(const geodet_grid *grid, int64_t pair, double correction) {
    const bool lopsided = grid->reduced.lopsided;
    const bool only_south = lopsided && pair % 2;
    const int64_t i = lopsided ? pair / 2 : pair;
    const int64_t mirror = grid->rings - 1 - i;
    healpix_ring ring;
    long double weight = 4 * M_PIl / geodet_grid_pixels(grid);
    if (grid->nside) {
        ring = healpix_ring_at(grid->nside, i + 1);
        weight += weight * correction;
    } else {
        const latitude at = latitude_at(grid->latitudes, grid->rings, i);
        const int64_t own = only_south ? mirror : i;
        const int64_t first = grid_pixels_before(grid, own);
        ring = (healpix_ring){at.cosine,  sqrtl(at.versine * (1 + at.cosine)),
                              at.versine, grid_pixels_before(grid, own + 1) - first,
                              first,      false};
        weight = at.weight * 2 * M_PIl / ring.length;
    }
    const bool has_south = lopsided ? only_south : mirror != i;
    return (spi_ring_pair){
        .cosine = (double)ring.cosine,
        .sine = (double)ring.sine,
        .versine = (double)ring.versine,
        .weight = (double)weight,
        .length = ring.length,
        .north = only_south ? -1 : ring.first,
        .south = has_south ? grid_pixels_before(grid, mirror) : -1,
        .shifted = ring.shifted,
    };
}

geodet_status grid_describe_pairs(const geodet_grid *grid, geodet_weights weights,
                                  spi_ring_pair *pairs, spi_error *error) {
    const int64_t count = grid_pair_count(grid);
    const place host = place_host(error);
    void *corrections = NULL;
    geodet_status status = GEODET_OK;
    if (weights == GEODET_WEIGHTS_RING) {
        SPI_TRY(place_allocate(&host, count * (int64_t)sizeof(double), "weights", &corrections));
        status = healpix_ring_weights(grid->nside, corrections, error);
    }
    for (int64_t i = 0; i < count && status == GEODET_OK; i++)
        pairs[i] = describe_pair(grid, i, corrections ? ((const double *)corrections)[i] : 0);
    place_release(&host, corrections);
    return status;
}

static geodet_status list_rings(const geodet_grid *grid, geodet_weights weights, bool angles,
                                const geodet_array *output, spi_error *error) {
    const char *name = angles ? "colatitudes" : "ring_weights";
    REQUIRE(grid);
    SPI_TRY(grid_check_weights(grid, weights, error));
    SPI_TRY(array_expect(output, name, GEODET_FLOAT64, &(shape){1, {grid->rings}}, error));
    if (output->device != GEODET_HOST)
        return FAIL_ARGUMENT(error, "%s is on %s, expected the host", name,
                             device_name(output->device).text);
    const place host = place_host(error);
    void *pairs = NULL;
    SPI_TRY(place_allocate(&host, grid_pair_count(grid) * (int64_t)sizeof(spi_ring_pair), "rings",
                           &pairs));
    const geodet_status status = grid_describe_pairs(grid, weights, pairs, error);
    double *values = output->data;
    for (int64_t i = 0; i < grid_northern_rings(grid) && status == GEODET_OK; i++) {
        const spi_ring_pair *north = (const spi_ring_pair *)pairs + grid_pairs_before(grid, i);
        const spi_ring_pair *south =
            (const spi_ring_pair *)pairs + grid_pairs_before(grid, i + 1) - 1;
        values[grid->rings - 1 - i] = angles ? atan2(south->sine, -south->cosine) : south->weight;
        values[i] = angles ? atan2(north->sine, north->cosine) : north->weight;
    }
    place_release(&host, pairs);
    return status;
}

geodet_status geodet_grid_weights(const geodet_grid *grid, geodet_weights weights,
                                  const geodet_array *ring_weights) {
    RETURN_PUBLISHED(list_rings, grid, weights, false, ring_weights);
}

geodet_status geodet_grid_colatitudes(const geodet_grid *grid, const geodet_array *colatitudes) {
    RETURN_PUBLISHED(list_rings, grid, GEODET_WEIGHTS_DEFAULT, true, colatitudes);
}

static const geodet_array *find_table(const geodet_grid *grid, int32_t device) {
    for (const ring_table *table = atomic_load(grid->tables); table; table = table->next)
        if (table->rings.device == device)
            return &table->rings;
    return NULL;
}

static geodet_status fill_table(const geodet_grid *grid, double *table, spi_error *error) {
    for (int64_t ring = 0; grid->reduced.pixels && ring <= grid->rings; ring++)
        table[grid->rings + ring] = (double)grid->reduced.starts[ring];
    const geodet_array colatitudes = {table, GEODET_FLOAT64, GEODET_HOST, 1, {grid->rings}};
    return list_rings(grid, GEODET_WEIGHTS_DEFAULT, true, &colatitudes, error);
}

/* Copies `on_host`, or computes them if it is null. There is no lock, which a fork could inherit
 * held: threads that race each add a table, and the tables are equal. */
static geodet_status add_table(const geodet_grid *grid, const place *home,
                               const geodet_array *on_host) {
    spi_error *error = home->call.error;
    const place host = place_host(error);
    const int64_t count = grid->reduced.pixels ? 2 * grid->rings + 1 : grid->rings;
    const int64_t bytes = count * (int64_t)sizeof(double);
    ring_table *table = malloc(sizeof *table);
    if (!table)
        return SPI_FAIL(error, GEODET_ERROR_MEMORY, "the host has no memory for a grid's rings");
    geodet_array *made = &table->rings;
    *made = (geodet_array){NULL, GEODET_FLOAT64, home->call.device, 1, {count}};
    geodet_status status = place_allocate(home, bytes, "the grid's rings", &made->data);
    if (status == GEODET_OK)
        status = on_host ? place_copy(home, made->data, &host, on_host->data, bytes)
                         : fill_table(grid, made->data, error);
    if (status != GEODET_OK) {
        place_release(home, made->data);
        free(table);
        return status;
    }
    table->next = atomic_load(grid->tables);
    while (!atomic_compare_exchange_weak(grid->tables, &table->next, table))
        ;
    return GEODET_OK;
}

geodet_status grid_rings_at(const geodet_grid *grid, const place *home,
                            const geodet_array **rings) {
    const int32_t device = home->call.device;
    if (!find_table(grid, device)) {
        SPI_TRY(place_refuse_capture(home, "the first use of a grid's rings on a GPU"));
        const place host = place_host(home->call.error);
        if (!find_table(grid, GEODET_HOST))
            SPI_TRY(add_table(grid, &host, NULL));
        if (device != GEODET_HOST)
            SPI_TRY(add_table(grid, home, find_table(grid, GEODET_HOST)));
    }
    *rings = find_table(grid, device);
    return GEODET_OK;
}

spi_latlon grid_as_latlon(const geodet_grid *grid, const double *rings) {
    return (spi_latlon){rings, grid->reduced.pixels ? rings + grid->rings : NULL, grid->rings,
                        grid->longitudes};
}
