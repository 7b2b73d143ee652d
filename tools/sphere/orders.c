#include "orders.h"

#include "program/cli.h"

#include <string.h>

typedef struct conversion {
    geodet_context *context;
    geodet_grid *from;
    geodet_grid *to;
} conversion;

static conversion open_conversion(int64_t nside, bool from_nested, bool to_nested) {
    conversion it;
    require_ok(geodet_context_create(
        &(geodet_context_options){sizeof(geodet_context_options), "auto", 0}, &it.context));
    require_ok(geodet_grid_create_healpix(
        nside, from_nested ? GEODET_ORDER_NEST : GEODET_ORDER_RING, &it.from));
    require_ok(geodet_grid_create_healpix(nside, to_nested ? GEODET_ORDER_NEST : GEODET_ORDER_RING,
                                          &it.to));
    return it;
}

static void close_conversion(const conversion *it) {
    geodet_grid_destroy(it->to);
    geodet_grid_destroy(it->from);
    geodet_context_destroy(it->context);
}

void change_order(void *elements, int64_t element_bytes, int64_t nside, bool to_nested) {
    const conversion it = open_conversion(nside, !to_nested, to_nested);
    const geodet_array result = {
        elements, GEODET_BOOL, GEODET_HOST, 2, {12 * nside * nside, element_bytes}};
    geodet_array copy = result;
    require_ok(geodet_array_allocate(&copy));
    memcpy(copy.data, elements, (size_t)(result.shape[0] * element_bytes));
    require_ok(geodet_reorder(it.context, it.from, it.to, 0, &copy, &result, NULL));
    geodet_array_free(&copy);
    close_conversion(&it);
}

/* A centre is far from its pixel's edges, so no rounding can change the answer. */
void renumber_pixels(int64_t *pixels, int64_t count, int64_t nside, bool to_nested) {
    const conversion it = open_conversion(nside, !to_nested, to_nested);
    const geodet_array numbers = {pixels, GEODET_INT64, GEODET_HOST, 1, {count}};
    geodet_array centres = {NULL, GEODET_FLOAT64, GEODET_HOST, 2, {count, 2}};
    require_ok(geodet_array_allocate(&centres));
    require_ok(geodet_pixel_centres(it.context, it.from, &numbers, &centres, NULL));
    require_ok(geodet_pixel_locate(it.context, it.to, &centres, &numbers, NULL));
    geodet_array_free(&centres);
    close_conversion(&it);
}

void locate_pixels(const double *angles, int64_t count, int64_t nside, int64_t *pixels) {
    const conversion it = open_conversion(nside, false, false);
    require_ok(geodet_pixel_locate(
        it.context, it.to,
        &(geodet_array){(void *)angles, GEODET_FLOAT64, GEODET_HOST, 2, {count, 2}},
        &(geodet_array){pixels, GEODET_INT64, GEODET_HOST, 1, {count}}, NULL));
    close_conversion(&it);
}
