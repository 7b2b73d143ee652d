/* Chooses among the searches' kernels. docs/internals/cuda.md describes them. */
#include "points/structure.h"
#include "runtime/runtime.h"
#include <math.h>

/* What a leaf of 32 queries needs for each stretch of marks, and for each strand's best products.
 */
enum { STRETCH_BYTES = 32 * POINTS_STRETCH / 8, STRAND_BYTES = 32 * 32 * 4 };

static int64_t clamp(int64_t value, int64_t least, int64_t most) {
    return larger(smaller(value, most), least);
}

static int64_t stretches_in(int64_t rows) {
    return larger(divide_up(rows, POINTS_STRETCH), 1);
}

static narrowed_rows carve_narrowed(carver *from, int64_t rows, int64_t dims) {
    const int64_t padded = rows + POINTS_STRETCH;
    narrowed_rows narrowed = {.halves = carve(from, 2 * round_up(dims, 32) * padded)};
    narrowed.norms = carve(from, 4 * padded);
    narrowed.slips = carve(from, 4 * padded);
    narrowed.terms = carve(from, 4 * padded);
    return narrowed;
}

static marking carve_marking(carver *from, const spi_clouds *clouds, int64_t query_rows) {
    const int64_t queries = larger(query_rows, clouds->rows);
    marking filter = {.frames = carve(from, 8 * clouds->count * (clouds->dims + 1))};
    filter.points = carve_narrowed(from, clouds->rows, clouds->dims);
    filter.queries = carve_narrowed(from, query_rows, clouds->dims);
    filter.reaches = carve(from, points_real_bytes(clouds) * queries);
    filter.bars = carve(from, 4 * queries);
    /* A kilobyte for each row holds the marks of 8,192 queries, which fill a GPU. */
    const int64_t one_leaf = STRAND_BYTES * stretches_in(clouds->rows);
    const int64_t leaves = points_box_count(queries, clouds->count, 0);
    const int64_t ample = clamp(1024 * clouds->rows, 1 << 25, 1 << 30);
    filter.marks_bytes = larger(smaller(one_leaf * leaves, ample), one_leaf);
    filter.marks = carve(from, filter.marks_bytes);
    return filter;
}

/* Gives the scratch, which the sort and then the scan use. */
static void *carve_search(carver *from, const spi_clouds *clouds, int64_t query_rows,
                          search_job *job) {
    job->queries = points_carve_sorted(from, clouds, query_rows);
    if (clouds->dims > POINTS_TREE_DIMS)
        job->filter = carve_marking(from, clouds, query_rows);
    const int64_t rows = larger(query_rows, clouds->rows);
    return carve(
        from, larger(points_sort_scratch_bytes(rows, clouds->precision), scan_scratch_bytes(rows)));
}

int64_t points_workspace_bytes(const spi_clouds *clouds, int64_t query_rows) {
    carver sizes = {0};
    (void)carve_search(&sizes, clouds, query_rows, &(search_job){0});
    return larger(sizes.bytes, points_sampling_bytes(clouds));
}

static cudaError_t queue_warps(const search_job *job, cudaStream_t stream) {
    return (job->kind == SEARCH_NEAREST ? points_search_nearest : points_search_within)(job,
                                                                                        stream);
}

static cudaError_t queue_by_tree(search_job *job, cudaStream_t stream) {
    /* Queries that are much sparser than the points share too few leaves. */
    const bool dense = 4 * (int64_t)job->queries.rows >= job->tree.points.rows;
    if (job->kind == SEARCH_NEAREST && job->dims <= 3 && job->k <= POINTS_FEW && dense)
        return points_search_few(job, stream);
    /* Longer runs have more good guesses, but there must be warps enough. */
    job->run = 1 << clamp(log2_up(job->queries.rows / 16384), 0, 5);
    return queue_warps(job, stream);
}

static cudaError_t queue_by_marks(search_job *job, int64_t largest_cloud, cudaStream_t stream) {
    enum { ENOUGH_WARPS = 4096, MOST_STRANDS = 64 };
    marking *filter = &job->filter;
    if (job->own_points)
        filter->queries = filter->points;
    const int64_t leaves = job->leaves;
    const int64_t stretches = stretches_in(largest_cloud);
    int64_t batch = smaller(filter->marks_bytes / (STRETCH_BYTES * stretches), leaves);
    /* A strand has 32 groups, and the guess wants twice as many groups as neighbours. */
    const int64_t for_guess = job->kind == SEARCH_NEAREST ? job->k / 16 + 1 : 1;
    const int64_t strands =
        smaller(larger(smaller(ENOUGH_WARPS / batch, MOST_STRANDS), for_guess), stretches);
    batch = smaller(batch, filter->marks_bytes / (STRAND_BYTES * strands));
    filter->stretches = (int32_t)stretches;
    filter->strands = (int32_t)strands;
    job->run = 1;
    RETURN_IF_FAILED(points_narrow(job, stream));
    for (job->first_leaf = 0; job->first_leaf < leaves; job->first_leaf += batch) {
        job->leaves = (int32_t)smaller(batch, leaves - job->first_leaf);
        RETURN_IF_FAILED(points_mark_batch(job, stream));
        RETURN_IF_FAILED(queue_warps(job, stream));
    }
    return cudaSuccess;
}

static cudaError_t queue(const spi_within *pairs, search_kind kind, const spi_call *call) {
    const spi_search *given = &pairs->search;
    const spi_clouds *clouds = &given->clouds;
    search_job job = {.tree = points_tree_in(given->structure, clouds),
                      .kind = kind,
                      .own_points = !given->queries,
                      .include_self = given->include_self,
                      .index_dtype = given->index_dtype,
                      .k = given->k,
                      .squared_limit = given->squared_limit,
                      .max_distance = given->max_distance,
                      .points = clouds->points,
                      .query_points = (given->queries ? given->queries : clouds)->points,
                      .dims = clouds->dims,
                      .index = given->index,
                      .distance = given->distance,
                      .offsets = pairs->offsets,
                      .total = pairs->total,
                      .faults = call->faults};
    /* The count within a guess varies by about its root. */
    job.margin = 1 + 2.8F / sqrtf((float)clamp(job.k, 1, 256));
    void *scratch = carve_search(&(carver){call->workspace, 0}, clouds,
                                 given->queries ? given->queries->rows : 0, &job);
    job.queries.on_curve = job.tree.points.on_curve;
    if (given->queries)
        RETURN_IF_FAILED(points_queue_sort(given->queries, &job.queries, scratch, call));
    else
        job.queries = job.tree.points;
    job.leaves = (int32_t)points_box_count(job.queries.rows, job.queries.clouds, 0);
    RETURN_IF_FAILED(job.dims > POINTS_TREE_DIMS
                         ? queue_by_marks(&job, points_largest_cloud(clouds), call->stream)
                         : queue_by_tree(&job, call->stream));
    return kind == SEARCH_COUNT
               ? counts_to_offsets(job.offsets, job.queries.rows, scratch, call->stream)
               : cudaSuccess;
}

geodet_status points_search(const spi_search *job, const spi_call *call) {
    const spi_within dense = {.search = *job};
    CUDA_RETURN_ON_DEVICE(call, "launching the search",
                          queue(&dense, job->by_row ? SEARCH_BALL : SEARCH_NEAREST, call));
}

geodet_status points_within_count(const spi_within *job, const spi_call *call) {
    CUDA_RETURN_ON_DEVICE(call, "counting pairs", queue(job, SEARCH_COUNT, call));
}

geodet_status points_within_list(const spi_within *job, const spi_call *call) {
    CUDA_RETURN_ON_DEVICE(call, "listing pairs", queue(job, SEARCH_LIST, call));
}
