#include "index.h"

#include <stdlib.h>

geodet_status index_describe_unbuilt(geodet_context *context, number_lists *lists,
                                     const geodet_clouds *clouds, geodet_point_index *unbuilt,
                                     spi_error *error) {
    REQUIRE(context);
    SPI_TRY(clouds_read(lists, clouds, NULL, &unbuilt->clouds, error));
    unbuilt->context = context;
    unbuilt->points = *clouds->points;
    return points_choose(context, unbuilt->points.device, &unbuilt->engine, error);
}

static geodet_status build_with(geodet_point_index *index, const place *home, place *work,
                                void **copy) {
    const spi_points_table *points = points_of(&index->engine);
    spi_clouds clouds = index->clouds;
    const int64_t bytes = clouds.rows * clouds.dims * geodet_dtype_bytes(clouds.precision);
    if (work->call.device != home->call.device) {
        SPI_TRY(place_allocate(work, bytes, "points", copy));
        SPI_TRY(place_copy(work, *copy, home, clouds.points, bytes));
        clouds.points = *copy;
    }
    SPI_TRY(place_allocate(work, points->structure_bytes(&clouds), "the index", &index->structure));
    SPI_TRY(place_allocate(work, points->workspace_bytes(&clouds, 0), "workspace",
                           &work->call.workspace));
    if (clouds.count > 0)
        SPI_TRY(points->build(&clouds, index->structure, &work->call));
    return work->table->synchronize(&work->call);
}

static geodet_status fill(geodet_point_index *index, const geodet_clouds *given,
                          const geodet_call *call, spi_error *error) {
    SPI_TRY(number_lists_open(call, &index->lists, error));
    SPI_TRY(clouds_read(&index->lists, given, NULL, &index->clouds, error));
    const geodet_array *points = given->points;
    SPI_TRY(points_choose(index->context, points->device, &index->engine, error));
    place home;
    SPI_TRY(place_open(points->device, index->lists.stream, &home, error));
    SPI_TRY(place_refuse_capture(&home, "making an index"));
    int64_t bytes = 0;
    SPI_TRY(array_measure(points, "points", &bytes, error));
    if (bytes > 0)
        SPI_TRY(place_check_pointer(&home, points->data, "points"));
    index->points = *points;
    index->points.data = NULL;
    SPI_TRY(place_allocate(&home, bytes, "points", &index->points.data));
    SPI_TRY(place_copy(&home, index->points.data, &home, points->data, bytes));
    index->clouds.points = index->points.data;

    place work = engine_place(&index->engine, error);
    work.call.stream = index->engine.device == points->device ? home.call.stream : NULL;
    void *copy = NULL;
    const geodet_status status = build_with(index, &home, &work, &copy);
    place_release(&work, work.call.workspace);
    place_release(&work, copy);
    return status;
}

static geodet_status create(geodet_context *context, const geodet_clouds *clouds,
                            const geodet_call *call, geodet_point_index **point_index,
                            spi_error *error) {
    REQUIRE(point_index);
    *point_index = NULL;
    REQUIRE(context);
    geodet_point_index *made = calloc(1, sizeof *made);
    if (!made)
        return SPI_FAIL(error, GEODET_ERROR_MEMORY, "the host has no memory for an index");
    made->context = context_retain(context);
    const geodet_status status = fill(made, clouds, call, error);
    if (status == GEODET_OK)
        *point_index = made;
    else
        geodet_point_index_destroy(made);
    return status;
}

geodet_status geodet_point_index_create(geodet_context *context, const geodet_clouds *clouds,
                                        const geodet_call *call, geodet_point_index **point_index) {
    RETURN_PUBLISHED(create, context, clouds, call, point_index);
}

void geodet_point_index_destroy(geodet_point_index *point_index) {
    if (!point_index)
        return;
    spi_error ignored;
    const place work = engine_place(&point_index->engine, &ignored);
    place_release(&work, point_index->structure);
    if (point_index->points.data)
        geodet_array_free(&point_index->points);
    number_lists_free(&point_index->lists);
    geodet_context_destroy(point_index->context);
    free(point_index);
}
