#include "orders.h"

#include "failure.h"

#include <geodet/geodet.h>
#include <stdlib.h>
#include <string.h>

typedef struct host_grids {
    geodet_context *context;
    geodet_grid *ring;
    geodet_grid *nest; /* null unless it was asked for */
} host_grids;

static bool open_grids(int64_t nside, bool with_nest, host_grids *grids) {
    const geodet_context_options options = {sizeof options, "auto", 0};
    *grids = (host_grids){0};
    return geodet_context_create(&options, &grids->context) == GEODET_OK &&
           geodet_grid_create_healpix(nside, GEODET_ORDER_RING, &grids->ring) == GEODET_OK &&
           (!with_nest ||
            geodet_grid_create_healpix(nside, GEODET_ORDER_NEST, &grids->nest) == GEODET_OK);
}

static fits_status close_grids(const host_grids *grids, bool succeeded, const char *path,
                               fits_cause *cause) {
    const fits_status status =
        succeeded ? FITS_OK : FITS_FAIL(FITS_NO_RESOURCE, cause, path, "%s", geodet_last_error());
    geodet_grid_destroy(grids->nest);
    geodet_grid_destroy(grids->ring);
    geodet_context_destroy(grids->context);
    return status;
}

fits_status change_order(const map_file *grid, void *elements, int64_t element_bytes,
                         bool to_nested, fits_cause *cause) {
    const geodet_array result = {
        elements, GEODET_BOOL, GEODET_HOST, 2, {12 * grid->nside * grid->nside, element_bytes}};
    geodet_array copy = result;
    host_grids grids;
    if (!open_grids(grid->nside, true, &grids) || geodet_array_allocate(&copy) != GEODET_OK)
        return close_grids(&grids, false, grid->path, cause);
    memcpy(copy.data, elements, (size_t)(result.shape[0] * element_bytes));
    const geodet_status status =
        geodet_reorder(grids.context, to_nested ? grids.ring : grids.nest,
                       to_nested ? grids.nest : grids.ring, 0, &copy, &result, NULL);
    geodet_array_free(&copy);
    return close_grids(&grids, status == GEODET_OK, grid->path, cause);
}

fits_status find_centres(const map_file *grid, const int64_t *pixels, int64_t count, double *angles,
                         fits_cause *cause) {
    const geodet_array numbers = {(void *)pixels, GEODET_INT64, GEODET_HOST, 1, {count}};
    const geodet_array centres = {angles, GEODET_FLOAT64, GEODET_HOST, 2, {count, 2}};
    host_grids grids;
    const bool found = open_grids(grid->nside, grid->nested, &grids) &&
                       geodet_pixel_centres(grids.context, grid->nested ? grids.nest : grids.ring,
                                            &numbers, &centres, NULL) == GEODET_OK;
    return close_grids(&grids, found, grid->path, cause);
}

fits_status find_pixels(const map_file *grid, const double *angles, int64_t count, int64_t *pixels,
                        fits_cause *cause) {
    const geodet_array directions = {(void *)angles, GEODET_FLOAT64, GEODET_HOST, 2, {count, 2}};
    const geodet_array numbers = {pixels, GEODET_INT64, GEODET_HOST, 1, {count}};
    host_grids grids;
    const bool found = open_grids(grid->nside, grid->nested, &grids) &&
                       geodet_pixel_locate(grids.context, grid->nested ? grids.nest : grids.ring,
                                           &directions, &numbers, NULL) == GEODET_OK;
    return close_grids(&grids, found, grid->path, cause);
}

/* A centre is far from its pixel's edges, so no rounding can change the answer. */
fits_status renumber_pixels(const map_file *grid, int64_t *pixels, int64_t count,
                            fits_cause *cause) {
    double *centres = calloc((size_t)count + 1, 2 * sizeof *centres);
    if (!centres)
        return NO_MEMORY(cause, grid->path);
    map_file other = *grid;
    other.nested = !grid->nested;
    fits_status status = find_centres(grid, pixels, count, centres, cause);
    if (status == FITS_OK)
        status = find_pixels(&other, centres, count, pixels, cause);
    free(centres);
    return status;
}
