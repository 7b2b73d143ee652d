#include "index.h"

#include "ring_trees.h"

#include <stdlib.h>

/* Leaves a workspace in `work`, and in `staged` any copy of the vertices that it needed. */
static geodet_status build(geodet_polygon_index *index, const place *home, place *work,
                           void **staged) {
    const spi_polygons_table *table = polygons_of(&index->outlines.engine);
    spi_polygons polygons = index->outlines.polygons;
    polygons.vertices = index->vertices.data;
    if (work->call.device == home->call.device) {
        work->call.stream = home->call.stream;
    } else {
        SPI_TRY(place_allocate(work, plane_bytes(&index->vertices), "vertices", staged));
        SPI_TRY(place_copy(work, *staged, home, polygons.vertices, plane_bytes(&index->vertices)));
        polygons.vertices = *staged;
    }
    SPI_TRY(
        place_allocate(work, table->structure_bytes(&polygons), "the index", &index->structure));
    SPI_TRY(place_allocate_queued(work, table->workspace_bytes(&polygons), "workspace",
                                  &work->call.workspace));
    bool crowded = false;
    SPI_TRY(table->build(&polygons, index->structure, &crowded, &work->call));
    SPI_TRY(ring_trees_grow(&index->outlines, &index->vertices, crowded, home));
    return work->table->synchronize(&work->call);
}

static geodet_status fill(geodet_polygon_index *index, const geodet_polygons *polygons,
                          const geodet_array *grow, const geodet_call *call, spi_error *error) {
    place home;
    SPI_TRY(outlines_read(index->context, polygons, grow, call, &index->outlines, &home, error));
    const geodet_array *given = polygons->vertices;
    index->vertices = *given;
    SPI_TRY(place_allocate(&home, plane_bytes(given), "vertices", &index->vertices.data));
    SPI_TRY(place_copy(&home, index->vertices.data, &home, given->data, plane_bytes(given)));
    if (index->outlines.polygons.count == 0)
        return GEODET_OK;
    place work = engine_place(&index->outlines.engine, error);
    void *staged = NULL;
    const geodet_status status = build(index, &home, &work, &staged);
    place_release_queued(&work, work.call.workspace);
    place_release(&work, staged);
    return status;
}

static geodet_status create(geodet_context *context, const geodet_polygons *polygons,
                            const geodet_array *grow, const geodet_call *call,
                            geodet_polygon_index **polygon_index, spi_error *error) {
    REQUIRE(polygon_index);
    *polygon_index = NULL;
    REQUIRE(context);
    *polygon_index = calloc(1, sizeof **polygon_index);
    if (!*polygon_index)
        return SPI_FAIL(error, GEODET_ERROR_MEMORY, "the host has no memory for an index");
    (*polygon_index)->context = context_retain(context);
    return fill(*polygon_index, polygons, grow, call, error);
}

geodet_status geodet_polygon_index_create(geodet_context *context, const geodet_polygons *polygons,
                                          const geodet_array *grow, const geodet_call *call,
                                          geodet_polygon_index **polygon_index) {
    spi_error error;
    const geodet_status status = create(context, polygons, grow, call, polygon_index, &error);
    if (status != GEODET_OK && polygon_index) {
        geodet_polygon_index_destroy(*polygon_index);
        *polygon_index = NULL;
    }
    return error_publish(__func__, status, &error);
}

void geodet_polygon_index_destroy(geodet_polygon_index *polygon_index) {
    if (!polygon_index)
        return;
    const place work = engine_place(&polygon_index->outlines.engine, NULL);
    place_release(&work, polygon_index->structure);
    if (polygon_index->vertices.data)
        geodet_array_free(&polygon_index->vertices);
    outlines_free(&polygon_index->outlines);
    geodet_context_destroy(polygon_index->context);
    free(polygon_index);
}
