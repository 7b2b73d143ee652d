#include "points.h"

#include "../hardware.h"
#include "../runtime.h"
#include "../sizes.h"
#include "kernels.h"

/* Hands out the parts of one block in turn. With no block, it only adds up their sizes. */
typedef struct carver {
    char *block;
    int64_t bytes;
} carver;

static void *carve(carver *from, int64_t bytes) {
    const int64_t offset = add_part(&from->bytes, bytes);
    return from->block ? from->block + offset : NULL;
}

static int64_t real_bytes(const spi_clouds *clouds) {
    return clouds->precision == GEODET_FLOAT64 ? 8 : 4;
}

static int32_t *carve_numbers(carver *from, const spi_clouds *clouds) {
    return carve(from, 4 * (clouds->count + 1));
}

static sorted_points carve_points(carver *from, const spi_clouds *clouds, int64_t rows) {
    sorted_points points = {.clouds = (int32_t)clouds->count, .rows = (int32_t)rows};
    points.offsets = carve_numbers(from, clouds);
    points.keys = carve(from, 8 * rows);
    points.entries = carve(from, 4 * real_bytes(clouds) * rows);
    return points;
}

static point_tree carve_tree(carver *from, const spi_clouds *clouds) {
    point_tree tree = {.is_double = clouds->precision == GEODET_FLOAT64};
    tree.points = carve_points(from, clouds, clouds->rows);
    tree.bounds = carve(from, 48 * clouds->count);
    for (int level = 0; level < POINTS_LEVELS; level++)
        tree.boxes[level] = carve(from, 8 * real_bytes(clouds) *
                                            points_box_count(clouds->rows, clouds->count, level));
    return tree;
}

static sampling_job carve_sampling(carver *from, const spi_clouds *clouds, int32_t **numbers) {
    sampling_job job = {0};
    job.sample_offsets = numbers[0] = carve_numbers(from, clouds);
    job.starts = numbers[1] = carve_numbers(from, clouds);
    job.nearest = carve(from, real_bytes(clouds) * clouds->rows);
    job.leaves = carve(from, POINTS_LEAF_BYTES * points_box_count(clouds->rows, clouds->count, 0));
    return job;
}

static int32_t largest_cloud(const spi_clouds *clouds) {
    int64_t largest = 0;
    for (int64_t i = 0; i < clouds->count; i++)
        largest = larger(largest, clouds->offsets[i + 1] - clouds->offsets[i]);
    return (int32_t)largest;
}

static point_tree tree_in(const void *structure, const spi_clouds *clouds) {
    point_tree tree = carve_tree(&(carver){(char *)structure, 0}, clouds);
    if (largest_cloud(clouds) <= POINTS_SMALL_CLOUD)
        tree.points.keys = NULL;
    return tree;
}

static int64_t structure_bytes(const spi_clouds *clouds) {
    carver sizes = {0};
    (void)carve_tree(&sizes, clouds);
    return sizes.bytes;
}

static int64_t workspace_bytes(const spi_clouds *clouds, int64_t query_rows) {
    carver search = {0};
    carver sampling = {0};
    int32_t *numbers[2];
    (void)carve_points(&search, clouds, query_rows);
    (void)carve_sampling(&sampling, clouds, numbers);
    return larger(larger(search.bytes + points_sort_scratch_bytes(query_rows), sampling.bytes),
                  points_sort_scratch_bytes(clouds->rows));
}

static cudaError_t queue_sort(const spi_clouds *given, const sorted_points *sorted,
                              const point_tree *tree, void *scratch, cudaStream_t stream) {
    const cudaError_t result =
        points_upload(given->offsets, given->count + 1, sorted->offsets, stream);
    return result != cudaSuccess
               ? result
               : points_sort(given, sorted, tree, sorted == &tree->points, scratch, stream);
}

static cudaError_t queue_build(const spi_clouds *clouds, void *structure, const spi_call *call) {
    const point_tree tree = tree_in(structure, clouds);
    const cudaError_t result =
        queue_sort(clouds, &tree.points, &tree, call->workspace, call->stream);
    return result != cudaSuccess ? result : points_build_boxes(&tree, call->stream);
}

static geodet_status build(const spi_clouds *clouds, void *structure, const spi_call *call) {
    CUDA_RETURN_ON_DEVICE(call, "building the search tree", queue_build(clouds, structure, call));
}

static cudaError_t queue_search(const spi_search *given, const spi_call *call) {
    search_job job = {.tree = tree_in(given->structure, &given->clouds),
                      .own_points = !given->queries,
                      .include_self = given->include_self,
                      .wide_index = given->index_dtype == GEODET_INT64,
                      .k = given->k,
                      .squared_limit = given->squared_limit,
                      .index = given->index,
                      .distance = given->distance};
    job.queries = job.tree.points;
    cudaError_t result = cudaSuccess;
    if (given->queries) {
        carver workspace = {call->workspace, 0};
        job.queries = carve_points(&workspace, &given->clouds, given->queries->rows);
        if (!job.tree.points.keys)
            job.queries.keys = NULL;
        result =
            queue_sort(given->queries, &job.queries, &job.tree, carve(&workspace, 0), call->stream);
    }
    return result != cudaSuccess ? result : points_search(&job, call->stream);
}

static geodet_status search(const spi_search *job, const spi_call *call) {
    CUDA_RETURN_ON_DEVICE(call, "launching the search", queue_search(job, call));
}

static cudaError_t queue_farthest(const spi_sampling *given, void *structure,
                                  const cuda_hardware *hardware, const spi_call *call) {
    const spi_clouds *clouds = &given->clouds;
    int32_t *numbers[2];
    sampling_job job = carve_sampling(&(carver){call->workspace, 0}, clouds, numbers);
    job.tree = tree_in(structure, clouds);
    job.points = clouds->points;
    job.dims = clouds->dims;
    job.largest_cloud = largest_cloud(clouds);
    job.shared_bytes = hardware->shared_bytes;
    job.wide_index = given->index_dtype == GEODET_INT64;
    job.index = given->index;
    const bool small = job.largest_cloud <= POINTS_SMALL_CLOUD;
    cudaError_t result = small ? points_upload(clouds->offsets, clouds->count + 1,
                                               job.tree.points.offsets, call->stream)
                               : queue_build(clouds, structure, call);
    if (result == cudaSuccess)
        result = points_upload(given->sample_offsets, clouds->count + 1, numbers[0], call->stream);
    if (result == cudaSuccess)
        result = points_upload(given->starts, clouds->count, numbers[1], call->stream);
    return result != cudaSuccess
               ? result
               : (small ? points_farthest_small : points_farthest)(&job, call->stream);
}

static geodet_status farthest(const spi_sampling *job, void *structure, const spi_call *call) {
    cuda_hardware hardware;
    SPI_TRY(cuda_read_hardware(call->device, &hardware, call->error));
    CUDA_RETURN_ON_DEVICE(call, "launching the sampling",
                          queue_farthest(job, structure, &hardware, call));
}

const spi_points_table cuda_points_table = {structure_bytes, workspace_bytes, build, search,
                                            farthest};
