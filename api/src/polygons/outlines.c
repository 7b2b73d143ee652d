#include "outlines.h"

#include <float.h>
#include <math.h>

enum { MOST_POLYGONS = (1 << 29) - 1 };

/* The part whose range holds `item`. */
static int64_t part_of(const int64_t *offsets, int64_t item) {
    if (!offsets)
        return item;
    int64_t part = 0;
    while (offsets[part + 1] <= item)
        part++;
    return part;
}

static geodet_status read_offsets(number_lists *lists, const geodet_array *offsets,
                                  const char *name, int64_t *parts, const int64_t **list,
                                  spi_error *error) {
    int64_t bytes = 0;
    SPI_TRY(array_check(offsets, name, &bytes, error));
    if (offsets->ndim != 1 || bytes == 0)
        SPI_TRY(array_expect_shape(
            offsets, name, &(shape){1, {bytes ? bytes / geodet_dtype_bytes(offsets->dtype) : 1}},
            error));
    *parts = offsets->shape[0] - 1;
    if (*parts > INT32_MAX)
        return SPI_FAIL(error, GEODET_ERROR_UNSUPPORTED,
                        "%s has %" PRId64 " entries, expected at most 2^31", name, *parts + 1);
    int64_t *numbers = NULL;
    SPI_TRY(number_lists_add(lists, offsets, name, *parts + 1, &numbers, error));
    *list = numbers;
    return GEODET_OK;
}

static geodet_status read_layout(number_lists *lists, const geodet_polygons *given,
                                 spi_polygons *polygons, spi_error *error) {
    SPI_TRY(read_offsets(lists, given->ring_offsets, "ring_offsets", &polygons->rings,
                         &polygons->ring_offsets, error));
    SPI_TRY(offsets_check(polygons->ring_offsets, polygons->rings, "ring_offsets",
                          polygons->vertex_count, "vertices", "rows", error));
    polygons->count = polygons->rings;
    if (given->polygon_offsets) {
        SPI_TRY(read_offsets(lists, given->polygon_offsets, "polygon_offsets", &polygons->count,
                             &polygons->polygon_offsets, error));
        SPI_TRY(offsets_check(polygons->polygon_offsets, polygons->count, "polygon_offsets",
                              polygons->rings, "ring_offsets", "rings", error));
    }
    if (polygons->count > MOST_POLYGONS)
        return SPI_FAIL(error, GEODET_ERROR_UNSUPPORTED,
                        "there are %" PRId64 " polygons, expected fewer than 2^29",
                        polygons->count);
    return GEODET_OK;
}

static geodet_status read_growth(number_lists *lists, const geodet_array *grow,
                                 spi_polygons *polygons, spi_error *error) {
    double *distances = NULL;
    SPI_TRY(number_lists_add_reals(lists, grow, "grow", polygons->count, &distances, error));
    for (int64_t i = 0; i < polygons->count; i++)
        if (!(distances[i] >= 0 && distances[i] <= DBL_MAX))
            return FAIL_ARGUMENT(error,
                                 "grow is %g for polygon %" PRId64 ", expected a finite 0 or more",
                                 distances[i], i);
    polygons->grow = distances;
    return GEODET_OK;
}

static int64_t first_not_finite(const void *data, const spi_plane_points *like) {
    for (int64_t i = 0; i < 2 * like->rows; i++)
        if (!isfinite(real_at(data, like->precision, i)))
            return i / 2;
    return -1;
}

static geodet_status find_not_finite(const engine *on, const geodet_array *vertices,
                                     const place *home, int64_t *row) {
    const spi_plane_points points = plane_points(vertices, vertices->data);
    if (vertices->device == GEODET_HOST) {
        *row = first_not_finite(points.data, &points);
        return GEODET_OK;
    }
    if (vertices->device == on->device)
        return polygons_of(on)->find_not_finite(&points, row, &home->call);
    const place host = place_host(home->call.error);
    void *copy = NULL;
    SPI_TRY(place_allocate(&host, plane_bytes(vertices), "vertices", &copy));
    const geodet_status status = place_copy(&host, copy, home, points.data, plane_bytes(vertices));
    if (status == GEODET_OK)
        *row = first_not_finite(copy, &points);
    place_release(&host, copy);
    return status;
}

static geodet_status check_vertices(const outlines *polygons, const geodet_array *vertices,
                                    const place *home, spi_error *error) {
    if (vertices->shape[0] == 0)
        return GEODET_OK;
    SPI_TRY(place_check_pointer(home, vertices->data, "vertices"));
    int64_t row = -1;
    SPI_TRY(find_not_finite(&polygons->engine, vertices, home, &row));
    if (row < 0)
        return GEODET_OK;
    union {
        float narrow[2];
        double wide[2];
    } vertex;
    const int64_t bytes = 2 * geodet_dtype_bytes(vertices->dtype);
    const place host = place_host(error);
    SPI_TRY(place_copy(&host, &vertex, home, (const char *)vertices->data + row * bytes, bytes));
    const int64_t ring = part_of(polygons->polygons.ring_offsets, row);
    return FAIL_ARGUMENT(error,
                         "vertex %" PRId64 ", in ring %" PRId64 " of polygon %" PRId64
                         ", is (%g, %g), expected it finite",
                         row, ring, part_of(polygons->polygons.polygon_offsets, ring),
                         real_at(&vertex, vertices->dtype, 0),
                         real_at(&vertex, vertices->dtype, 1));
}

geodet_status outlines_read(const geodet_context *context, const geodet_polygons *given,
                            const geodet_array *grow, const geodet_call *call, outlines *read,
                            place *home, spi_error *error) {
    REQUIRE(context);
    if (!given)
        return FAIL_ARGUMENT(error, "polygons is null");
    const geodet_array *vertices = given->vertices;
    SPI_TRY(plane_check(vertices, "vertices", error));
    SPI_TRY(number_lists_open(call, &read->lists, error));
    SPI_TRY(polygons_choose(context, vertices->device, &read->engine, error));
    SPI_TRY(place_open(vertices->device, read->lists.stream, home, error));
    SPI_TRY(place_refuse_capture(home, "checking polygons"));
    read->polygons =
        (spi_polygons){.vertex_count = vertices->shape[0], .precision = vertices->dtype};
    SPI_TRY(read_layout(&read->lists, given, &read->polygons, error));
    if (grow)
        SPI_TRY(read_growth(&read->lists, grow, &read->polygons, error));
    return check_vertices(read, vertices, home, error);
}

void outlines_free(outlines *read) {
    const place work = engine_place(&read->engine, NULL);
    place_release(&work, read->tree_memory);
    number_lists_free(&read->lists);
}
