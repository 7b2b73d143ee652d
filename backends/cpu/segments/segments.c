#include "kernels.h"
#include "spi_ranks.h"

static fold_kernel *const folds[] = {
    [GEODET_FLOAT16] = fold_float16, [GEODET_BFLOAT16] = fold_bfloat16,
    [GEODET_FLOAT32] = fold_float32, [GEODET_FLOAT64] = fold_float64,
    [GEODET_INT32] = fold_int32,     [GEODET_INT64] = fold_int64};

static const row_kernels *const row_loops[] = {[GEODET_FLOAT16] = &rows_float16,
                                               [GEODET_BFLOAT16] = &rows_bfloat16,
                                               [GEODET_FLOAT32] = &rows_float32,
                                               [GEODET_FLOAT64] = &rows_float64};

/* Offsets into the workspace, which starts with the order of the rows or with their tallies. */
typedef struct layout {
    int64_t slots;
    int64_t by_segment;
    int64_t terms;
    int64_t bytes;
} layout;

static geodet_dtype working_dtype(const spi_segments *job) {
    return spi_element_bytes(job->dtype) == 2 ? GEODET_FLOAT32 : job->dtype;
}

static layout layout_of(const spi_segments *job, spi_segment_step step) {
    const int64_t row_bytes = job->columns * spi_element_bytes(working_dtype(job));
    const bool softmax = step >= SPI_SEGMENT_SOFTMAX;
    const int64_t first_bytes = job->columns == 1 && tally_bytes(job) > order_bytes(job)
                                    ? tally_bytes(job)
                                    : order_bytes(job);
    layout parts = {.slots = (first_bytes + 63) / 64 * 64};
    parts.by_segment = parts.slots + slot_count(job->rows) * row_bytes;
    parts.terms = parts.by_segment + (softmax ? job->segments * row_bytes : 0);
    /* Wider terms than the output cannot wait in it. */
    parts.bytes =
        parts.terms + (softmax && working_dtype(job) != job->dtype ? job->rows * row_bytes : 0);
    return parts;
}

int64_t segments_workspace_bytes(const spi_segments *job, spi_segment_step step) {
    if (step == SPI_SEGMENT_REDUCE_GRADIENT)
        return job->by_offsets || job->reduction == GEODET_REDUCTION_MEAN ? order_bytes(job) : 0;
    return layout_of(job, step).bytes;
}

static folding start_folding(const spi_segments *job, const spi_call *call) {
    const bool can_tally = job->columns == 1 &&
                           (spi_is_sum(job->reduction) || spi_is_extreme(job->reduction)) &&
                           !spi_is_integer_mean(job->dtype, job->reduction);
    const row_order order = (can_tally ? order_if_sorted : order_rows)(job, call->workspace);
    return (folding){*job, order,
                     (char *)call->workspace + layout_of(job, SPI_SEGMENT_REDUCE).slots,
                     order.starts ? NULL : call->workspace};
}

geodet_status segments_reduce(const spi_segments *job, const spi_call *call) {
    const folding work = start_folding(job, call);
    folds[job->dtype](&work, call);
    return GEODET_OK;
}

static void each_row(range_task *task, const spreading *spread, const spi_call *call) {
    ranges_run(task, spread, spread->job.rows, spread->job.columns, call);
}

geodet_status segments_reduce_gradient(const spi_segments *job, const spi_call *call) {
    spreading spread = {.job = order_with_groups(job, call->workspace)};
    if (job->reduction == GEODET_REDUCTION_MEAN)
        spread.starts = order_rows(job, call->workspace).starts;
    each_row(row_loops[job->dtype]->reduce_gradient, &spread, call);
    return GEODET_OK;
}

/* Softmax and its gradient both make a term of each element, add those up, and use the sums. */
static geodet_status through_sums(const spi_segments *job, spi_segment_step step,
                                  const spi_call *call) {
    const bool forward = step == SPI_SEGMENT_SOFTMAX;
    const row_kernels *loops = row_loops[job->dtype];
    const layout parts = layout_of(job, step);
    char *workspace = call->workspace;
    const spreading rows = {.job = order_with_groups(job, workspace),
                            .terms =
                                parts.bytes > parts.terms ? workspace + parts.terms : job->output,
                            .by_segment = workspace + parts.by_segment};
    folding fold = start_folding(job, call);
    fold.job.output = rows.by_segment;
    if (forward) {
        fold.job.reduction = GEODET_REDUCTION_MAX;
        folds[job->dtype](&fold, NULL);
    }
    each_row(forward ? loops->exponentials : loops->products, &rows, NULL);
    fold.job.reduction = GEODET_REDUCTION_SUM;
    fold.job.input = rows.terms;
    folds[working_dtype(job)](&fold, NULL);
    each_row(forward ? loops->normalise : loops->softmax_gradient, &rows, call);
    return GEODET_OK;
}

geodet_status segments_softmax(const spi_segments *job, const spi_call *call) {
    return through_sums(job, SPI_SEGMENT_SOFTMAX, call);
}

geodet_status segments_softmax_gradient(const spi_segments *job, const spi_call *call) {
    return through_sums(job, SPI_SEGMENT_SOFTMAX_GRADIENT, call);
}
