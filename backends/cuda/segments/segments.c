#include "kernels.h"
#include "runtime/runtime.h"
#include "runtime/sizes.h"

_Static_assert(SPI_SEGMENT_RUN == 1 << SEGMENT_RUN_BITS, "the kernels shift by it");

static bool needs_sort(const spi_segments *given, spi_segment_step step) {
    return !given->by_offsets &&
           (step != SPI_SEGMENT_REDUCE_GRADIENT || given->reduction == GEODET_REDUCTION_MEAN);
}

static segment_job carve_job(carver *from, const spi_segments *given, spi_segment_step step) {
    segment_job job = {.given = *given, .starts = given->groups, .start_dtype = given->group_dtype};
    const int64_t rows = given->rows;
    if (needs_sort(given, step))
        job.sort = segments_carve_sort(from, given);
    if (given->by_offsets && step != SPI_SEGMENT_REDUCE)
        job.labels = carve(from, 4 * rows);
    if (step == SPI_SEGMENT_REDUCE_GRADIENT)
        return job;
    job.owners = carve(from, 4 * segment_slots(rows, 0));
    const bool wide = given->dtype == GEODET_FLOAT64 || given->dtype == GEODET_INT64;
    const int64_t row_bytes = (wide ? 8 : 4) * given->columns;
    /* Twice, since an extreme has its row beside it, and an integer mean a wider sum. */
    for (int level = 0; level < SEGMENT_LEVELS; level++)
        job.partials[level] = carve(from, 2 * row_bytes * segment_slots(rows, level));
    if (step == SPI_SEGMENT_SOFTMAX)
        job.maxima = carve(from, row_bytes * given->segments);
    if (step != SPI_SEGMENT_REDUCE)
        job.sums = carve(from, row_bytes * given->segments);
    return job;
}

int64_t segments_workspace_bytes(const spi_segments *job, spi_segment_step step) {
    carver sizes = {0};
    (void)carve_job(&sizes, job, step);
    return sizes.bytes;
}

static cudaError_t queue_softmax_sums(const segment_job *job, cudaStream_t stream) {
    segment_job maximum = *job;
    maximum.given.reduction = GEODET_REDUCTION_MAX;
    maximum.given.argument = NULL;
    maximum.given.output = job->maxima;
    RETURN_IF_FAILED(segments_fold(&maximum, stream));
    return segments_sum_exponentials(job, stream);
}

static cudaError_t queue(const spi_segments *given, spi_segment_step step, const spi_call *call) {
    segment_job job = carve_job(&(carver){call->workspace, 0}, given, step);
    job.faults = call->faults;
    if (needs_sort(given, step))
        RETURN_IF_FAILED(segments_sort(&job, step, call->stream));
    if (step == SPI_SEGMENT_REDUCE)
        return segments_fold(&job, call->stream);
    if (given->by_offsets)
        RETURN_IF_FAILED(segments_label(&job, call->stream));
    if (step == SPI_SEGMENT_SOFTMAX && given->segments > 0)
        RETURN_IF_FAILED(queue_softmax_sums(&job, call->stream));
    if (step == SPI_SEGMENT_SOFTMAX_GRADIENT && given->segments > 0)
        RETURN_IF_FAILED(segments_sum_products(&job, call->stream));
    return segments_spread(&job, step, call->stream);
}

static geodet_status run(const spi_segments *given, spi_segment_step step, const spi_call *call) {
    CUDA_RETURN_ON_DEVICE(call, "launching the segments' kernels", queue(given, step, call));
}

geodet_status segments_reduce(const spi_segments *job, const spi_call *call) {
    return run(job, SPI_SEGMENT_REDUCE, call);
}

geodet_status segments_reduce_gradient(const spi_segments *job, const spi_call *call) {
    return run(job, SPI_SEGMENT_REDUCE_GRADIENT, call);
}

geodet_status segments_softmax(const spi_segments *job, const spi_call *call) {
    return run(job, SPI_SEGMENT_SOFTMAX, call);
}

geodet_status segments_softmax_gradient(const spi_segments *job, const spi_call *call) {
    return run(job, SPI_SEGMENT_SOFTMAX_GRADIENT, call);
}
