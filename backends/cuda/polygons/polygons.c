#include "kernels.h"
#include "runtime/pool.h"
#include "runtime/runtime.h"

/* There is room for every list, since sizes must not depend on which are given. */
static spi_polygons carve_lists(carver *from, const spi_polygons *given) {
    spi_polygons lists = *given;
    lists.ring_offsets = carve(from, 8 * (given->rings + 1));
    const int64_t *polygon_offsets = carve(from, 8 * (given->count + 1));
    const double *grow = carve(from, 8 * given->count);
    lists.polygon_offsets = given->polygon_offsets ? polygon_offsets : NULL;
    lists.grow = given->grow ? grow : NULL;
    return lists;
}

static cudaError_t upload(const void *to, const void *from, int64_t count, cudaStream_t stream) {
    return from ? cudaMemcpyAsync((void *)to, from, 8 * (size_t)count, cudaMemcpyDefault, stream)
                : cudaSuccess;
}

/* The lists may be freed next, and CUDA says only that a copy from pageable memory might have read
 * it on return. Checking the vertices has emptied the stream, so the wait is short. */
static cudaError_t upload_lists(const spi_polygons *to, const spi_polygons *from,
                                cudaStream_t stream) {
    RETURN_IF_FAILED(upload(to->ring_offsets, from->ring_offsets, from->rings + 1, stream));
    RETURN_IF_FAILED(upload(to->polygon_offsets, from->polygon_offsets, from->count + 1, stream));
    RETURN_IF_FAILED(upload(to->grow, from->grow, from->count, stream));
    return cudaStreamSynchronize(stream);
}

static int bucket_bits(const spi_polygons *given) {
    return log2_up(larger(2 * given->count, 256));
}

static outlines carve_outlines(carver *from, const spi_polygons *given) {
    outlines all = {.lists = carve_lists(from, given)};
    const int64_t box_bytes = given->precision == GEODET_FLOAT64 ? 32 : 16;
    for (int level = 0; level < CHAIN_LEVELS; level++)
        all.chains[level] = carve(from, box_bytes * chain_count(given->vertex_count, level));
    return all;
}

static polygon_grid carve_grid(carver *from, const spi_polygons *given) {
    polygon_grid grid = {.outlines = carve_outlines(from, given),
                         .bucket_bits = bucket_bits(given)};
    grid.levels = carve(from, 4 * (int64_t)(GRID_LEVELS + 1));
    grid.starts = carve(from, 4 * (((int64_t)1 << grid.bucket_bits) + 1));
    grid.entries = carve(from, GRID_CELLS_EACH * given->count * (int64_t)sizeof(grid_entry));
    return grid;
}

static grid_scratch carve_scratch(carver *from, const spi_polygons *given) {
    grid_scratch scratch;
    scratch.cells = carve_sorting(from, GRID_CELLS_EACH * given->count, bucket_bits(given) + 1);
    scratch.polygons = carve(from, given->count * (int64_t)sizeof(grid_entry));
    scratch.levels_used = carve(from, GRID_LEVELS + 1);
    return scratch;
}

int64_t polygons_structure_bytes(const spi_polygons *polygons) {
    carver sizes = {0};
    (void)carve_grid(&sizes, polygons);
    return sizes.bytes;
}

int64_t polygons_workspace_bytes(const spi_polygons *polygons) {
    carver building = {0};
    carver measuring = {0};
    (void)carve_scratch(&building, polygons);
    (void)carve_outlines(&measuring, polygons);
    return larger(building.bytes, measuring.bytes + RING_SUMMARY_BYTES * polygons->rings);
}

static cudaError_t search_rows(const spi_plane_points *points, int64_t *row, cudaStream_t stream) {
    void *found = NULL;
    int64_t rows_after = 0;
    RETURN_IF_FAILED(pool_allocate(&found, sizeof rows_after, stream));
    cudaError_t result = polygons_check_rows(points, found, stream);
    if (result == cudaSuccess)
        result = cudaMemcpyAsync(&rows_after, found, sizeof rows_after, cudaMemcpyDefault, stream);
    pool_release(found, stream);
    RETURN_IF_FAILED(result);
    RETURN_IF_FAILED(cudaStreamSynchronize(stream));
    *row = rows_after > 0 ? points->rows - rows_after : -1;
    return cudaSuccess;
}

geodet_status polygons_find_not_finite(const spi_plane_points *points, int64_t *row,
                                       const spi_call *call) {
    CUDA_RETURN_ON_DEVICE(call, "checking the vertices", search_rows(points, row, call->stream));
}

static cudaError_t queue_measure(const spi_measuring *given, const spi_call *call) {
    carver workspace = {call->workspace, 0};
    const outlines all = carve_outlines(&workspace, &given->polygons);
    RETURN_IF_FAILED(upload_lists(&all.lists, &given->polygons, call->stream));
    return polygons_launch_measure(given, &all, carve(&workspace, 0), call->stream);
}

geodet_status polygons_measure(const spi_measuring *job, const spi_call *call) {
    CUDA_RETURN_ON_DEVICE(call, "measuring polygons", queue_measure(job, call));
}

static cudaError_t run_build(const spi_polygons *given, void *structure, bool *crowded,
                             const spi_call *call) {
    const polygon_grid grid = carve_grid(&(carver){structure, 0}, given);
    const grid_scratch scratch = carve_scratch(&(carver){call->workspace, 0}, given);
    RETURN_IF_FAILED(upload_lists(&grid.outlines.lists, given, call->stream));
    RETURN_IF_FAILED(polygons_build_grid(&grid, &scratch, call->stream));
    RETURN_IF_FAILED(cudaMemcpyAsync(crowded, scratch.levels_used + GRID_LEVELS, sizeof *crowded,
                                     cudaMemcpyDefault, call->stream));
    return cudaStreamSynchronize(call->stream);
}

geodet_status polygons_build(const spi_polygons *polygons, void *structure, bool *crowded,
                             const spi_call *call) {
    CUDA_RETURN_ON_DEVICE(call, "building the polygons' grid",
                          run_build(polygons, structure, crowded, call));
}

static geodet_status join(const spi_join *job, join_step step, const spi_call *call) {
    const polygon_grid grid = carve_grid(&(carver){(char *)job->structure, 0}, &job->polygons);
    CUDA_RETURN_ON_DEVICE(call, "launching the join", polygons_join(&grid, job, step, call));
}

geodet_status polygons_label(const spi_join *job, const spi_call *call) {
    return join(job, JOIN_LABEL, call);
}

geodet_status polygons_count(const spi_join *job, const spi_call *call) {
    return join(job, JOIN_COUNT, call);
}

geodet_status polygons_list(const spi_join *job, const spi_call *call) {
    return join(job, JOIN_LIST, call);
}

int64_t polygons_count_workspace_bytes(int64_t points) {
    return scan_scratch_bytes(points);
}
