/* The points family on CUDA. docs/points.md describes the method. */
#include "kernels.h"
#include "runtime/hardware.h"
#include "runtime/runtime.h"
#include "runtime/sizes.h"

static int64_t real_bytes(const spi_clouds *clouds) {
    return clouds->precision == GEODET_FLOAT64 ? 8 : 4;
}

static int32_t *carve_numbers(carver *from, const spi_clouds *clouds) {
    return carve(from, 4 * (clouds->count + 1));
}

static sorted_points carve_points(carver *from, const spi_clouds *clouds, int64_t rows) {
    sorted_points points = {.clouds = (int32_t)clouds->count, .rows = (int32_t)rows};
    points.offsets = carve_numbers(from, clouds);

    points.entries = carve(from, 4 * real_bytes(clouds) * rows);
    return points;
}

static point_tree carve_tree(carver *from, const spi_clouds *clouds) {
    point_tree tree = {.is_double = clouds->precision == GEODET_FLOAT64};
    tree.points = carve_points(from, clouds, clouds->rows);

    for (int level = 0; level < POINTS_LEVELS; level++)
        tree.boxes[level] = carve(from, 8 * real_bytes(clouds) *
                                            points_box_count(clouds->rows, clouds->count, level));
    return tree;
}

static sampling_job carve_sampling(carver *from, const spi_clouds *clouds) {
    sampling_job job = {0};
    job.sample_offsets = carve_numbers(from, clouds);
    job.starts = carve_numbers(from, clouds);
    job.nearest = carve(from, real_bytes(clouds) * clouds->rows);
    job.leaves = carve(from, POINTS_LEAF_BYTES * points_box_count(clouds->rows, clouds->count, 0));
    return job;
}

/* Or a bound on it. */
static int32_t largest_cloud(const spi_clouds *clouds) {
    if (!clouds->offsets)
        return (int32_t)clouds->rows;
    int64_t largest = 0;
    for (int64_t i = 0; i < clouds->count; i++)
        largest = larger(largest, clouds->offsets[i + 1] - clouds->offsets[i]);
    return (int32_t)largest;
}

static point_tree tree_in(const void *structure, const spi_clouds *clouds) {
    point_tree tree = carve_tree(&(carver){(char *)structure, 0}, clouds);
    const int64_t largest = largest_cloud(clouds);
    tree.points.on_curve = largest > POINTS_SMALL_CLOUD;
    tree.levels = 1;
    while (tree.levels < POINTS_LEVELS && largest > 1 << POINTS_FAN_BITS * (tree.levels + 1))
        tree.levels++;
    return tree;
}

int64_t points_structure_bytes(const spi_clouds *clouds) {
    carver sizes = {0};
    (void)carve_tree(&sizes, clouds);
    return sizes.bytes;
}

int64_t points_workspace_bytes(const spi_clouds *clouds, int64_t query_rows) {
    carver search = {0};
    carver sampling = {0};
    (void)carve_points(&search, clouds, query_rows);
    (void)carve_sampling(&sampling, clouds);
    return larger(larger(search.bytes + points_sort_scratch_bytes(query_rows, clouds->precision),
                         sampling.bytes),
                  points_sort_scratch_bytes(clouds->rows, clouds->precision));
}

static cudaError_t queue_sort(const spi_clouds *given, const sorted_points *sorted, void *scratch,
                              const spi_call *call) {
    RETURN_IF_FAILED(points_bring_offsets(given, sorted->offsets, call));
    return points_sort(given, sorted, scratch, call->stream);
}

static cudaError_t queue_build(const spi_clouds *clouds, void *structure, const spi_call *call) {
    const point_tree tree = tree_in(structure, clouds);
    RETURN_IF_FAILED(queue_sort(clouds, &tree.points, call->workspace, call));
    return points_build_boxes(&tree, call->stream);
}

geodet_status points_build(const spi_clouds *clouds, void *structure, const spi_call *call) {
    CUDA_RETURN_ON_DEVICE(call, "building the search tree", queue_build(clouds, structure, call));
}

static cudaError_t queue_search(const spi_search *given, const spi_call *call) {
    search_job job = {.tree = tree_in(given->structure, &given->clouds),
                      .own_points = !given->queries,
                      .include_self = given->include_self,
                      .index_dtype = given->index_dtype,
                      .k = given->k,
                      .squared_limit = given->squared_limit,
                      .max_distance = given->max_distance,
                      .points = given->clouds.points,
                      .dims = given->clouds.dims,
                      .index = given->index,
                      .distance = given->distance};
    job.queries = job.tree.points;
    if (given->queries) {
        carver workspace = {call->workspace, 0};
        job.queries = carve_points(&workspace, &given->clouds, given->queries->rows);
        job.queries.on_curve = job.tree.points.on_curve;
        RETURN_IF_FAILED(queue_sort(given->queries, &job.queries, carve(&workspace, 0), call));
    }
    return points_launch_search(&job, call->stream);
}

geodet_status points_search(const spi_search *job, const spi_call *call) {
    CUDA_RETURN_ON_DEVICE(call, "launching the search", queue_search(job, call));
}

static cudaError_t queue_lists(const spi_sampling *given, const sampling_job *job,
                               const spi_call *call) {
    const spi_clouds samples = {.offsets = given->sample_offsets,
                                .unread_offsets = given->unread_sample_offsets,
                                .count = given->clouds.count,
                                .rows = given->samples};
    RETURN_IF_FAILED(points_bring_offsets(&samples, job->sample_offsets, call));
    if (given->starts)
        RETURN_IF_FAILED(points_upload(given->starts, samples.count, job->starts, call->stream));
    if (given->clouds.offsets && given->sample_offsets && given->starts)
        return cudaSuccess;
    const sample_lists lists = {.offsets = job->tree.points.offsets,
                                .sample_offsets = job->sample_offsets,
                                .starts = job->starts,
                                .unread_starts = given->unread_starts,
                                .has_starts = given->starts,
                                .clouds = samples.count,
                                .faults = call->faults};
    return points_check_samples(&lists, call->stream);
}

static cudaError_t queue_farthest(const spi_sampling *given, void *structure,
                                  const cuda_hardware *hardware, const spi_call *call) {
    const spi_clouds *clouds = &given->clouds;
    sampling_job job = carve_sampling(&(carver){call->workspace, 0}, clouds);
    job.tree = tree_in(structure, clouds);
    job.points = clouds->points;
    job.dims = clouds->dims;
    job.largest_cloud = largest_cloud(clouds);
    job.shared_bytes = hardware->shared_bytes;
    job.index_dtype = given->index_dtype;
    job.index = given->index;
    const bool small = job.largest_cloud <= POINTS_SMALL_CLOUD;
    RETURN_IF_FAILED(small ? points_bring_offsets(clouds, job.tree.points.offsets, call)
                           : queue_build(clouds, structure, call));
    RETURN_IF_FAILED(queue_lists(given, &job, call));
    RETURN_IF_FAILED((small ? points_farthest_small : points_farthest_large)(&job, call->stream));
    return points_mend_samples(&job, call->stream);
}

geodet_status points_farthest(const spi_sampling *job, void *structure, const spi_call *call) {
    cuda_hardware hardware;
    SPI_TRY(cuda_read_hardware(call->device, &hardware, call->error));
    CUDA_RETURN_ON_DEVICE(call, "launching the sampling",
                          queue_farthest(job, structure, &hardware, call));
}
