/* Chooses among the sampling kernels. docs/internals/cuda.md describes them. */
#include "points/structure.h"
#include "runtime/hardware.h"
#include "runtime/runtime.h"
#include <math.h>

static sampling_job carve_sampling(carver *from, const spi_clouds *clouds) {
    sampling_job job = {0};
    const int64_t column_bytes = points_real_bytes(clouds) * clouds->rows;
    job.sample_offsets = points_carve_numbers(from, clouds);
    job.starts = points_carve_numbers(from, clouds);
    job.nearest = carve(from, column_bytes);
    job.leaves = carve(from, POINTS_LEAF_BYTES * points_box_count(clouds->rows, clouds->count, 0));
    for (int level = 0; level < POINTS_LEVELS; level++)
        job.peaks[level] =
            carve(from, POINTS_NODE_BYTES * points_box_count(clouds->rows, clouds->count,
                                                             level > 0 ? level : POINTS_LEVELS));
    job.last_busy_round = carve(from, 4);
    job.ranks = carve(from, column_bytes);
    job.order = carve_sorting(from, clouds->rows, 32);
    if (clouds->dims > 3) {
        job.columns = carve(from, column_bytes * clouds->dims);
        job.nominees = carve(from, (int64_t)2 * POINTS_NODE_BYTES * POINTS_MOST_BLOCKS);
    }
    return job;
}

int64_t points_sampling_bytes(const spi_clouds *clouds) {
    carver sizes = {0};
    (void)carve_sampling(&sizes, clouds);
    return sizes.bytes;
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

/* By times in microseconds that were fitted on an H200. A block takes its samples nearly one by
 * one; the rounds are few, but each visits every leaf. */
static bool rounds_are_faster(const spi_sampling *given, const sampling_job *job) {
    const spi_clouds *clouds = &given->clouds;
    int64_t samples = given->sample_offsets ? 0 : given->samples;
    for (int64_t i = 0; given->sample_offsets && i < clouds->count; i++)
        samples = larger(samples, given->sample_offsets[i + 1] - given->sample_offsets[i]);
    const double waves = fmax(1, (double)clouds->count / job->multiprocessors);
    const double by_block = waves * (double)samples * (0.85 + job->largest_cloud / 60000.0) +
                            job->largest_cloud / 200.0;
    return 350 + 0.17 * (double)clouds->rows / job->multiprocessors < by_block;
}

static cudaError_t queue_farthest(const spi_sampling *given, void *structure,
                                  const cuda_hardware *hardware, const spi_call *call) {
    const spi_clouds *clouds = &given->clouds;
    sampling_job job = carve_sampling(&(carver){call->workspace, 0}, clouds);
    job.tree = points_tree_in(structure, clouds);
    job.points = clouds->points;
    job.dims = clouds->dims;
    job.largest_cloud = points_largest_cloud(clouds);
    job.shared_bytes = hardware->shared_bytes;
    job.index_dtype = given->index_dtype;
    job.index = given->index;
    job.multiprocessors = hardware->multiprocessors;
    const bool wide = job.dims > 3;
    const bool small = job.largest_cloud <= POINTS_SMALL_CLOUD;
    RETURN_IF_FAILED(wide || small ? points_bring_offsets(clouds, job.tree.points.offsets, call)
                                   : points_queue_build(clouds, structure, call));
    RETURN_IF_FAILED(queue_lists(given, &job, call));
    RETURN_IF_FAILED((wide    ? points_sample_wide
                      : small ? points_sample_small
                      : rounds_are_faster(given, &job)
                          ? points_sample_in_rounds
                          : points_sample_by_block)(&job, call->stream));
    return points_mend_samples(&job, call->stream);
}

geodet_status points_farthest(const spi_sampling *job, void *structure, const spi_call *call) {
    cuda_hardware hardware;
    SPI_TRY(cuda_read_hardware(call->device, &hardware, call->error));
    CUDA_RETURN_ON_DEVICE(call, "launching the sampling",
                          queue_farthest(job, structure, &hardware, call));
}
