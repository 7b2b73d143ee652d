/* Rows are sorted by group, and a thread then adds up one run of one segment. */
#pragma once

#include "common/sorting.h"
#include "spi_segments.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Level L has sums of runs of 64^(L + 1) rows, for the segments that are longer. */
enum { SEGMENT_LEVELS = 5, SEGMENT_RUN_BITS = 6 };

typedef struct segment_job {
    spi_segments given;
    spi_fault *faults;
    sorting order;   /* rows by group; one with no segment counts as the group after the last */
    int32_t *starts; /* of each group in that order, and the end */
    void *partials[SEGMENT_LEVELS];
    void *maxima; /* for softmax, of the values' dtype */
    void *sums;   /* for softmax and its gradient, in the working precision */
} segment_job;

/* A level has two slots for each stretch of one run's length. At most two runs start in it: the
 * first of a segment, and a later one of the segment before. */
static inline int64_t segment_slots(int64_t rows, int level) {
    const int bits = SEGMENT_RUN_BITS * (level + 1);
    return rows > (int64_t)1 << bits ? 2 * (((rows - 1) >> bits) + 1) : 0;
}

/* Fills `order` and `starts`. */
cudaError_t segments_sort(const segment_job *job, cudaStream_t stream);

/* These need them. Each gives a value for every segment and column. */
cudaError_t segments_fold(const segment_job *job, cudaStream_t stream);
cudaError_t segments_sum_exponentials(const segment_job *job, cudaStream_t stream);
cudaError_t segments_sum_products(const segment_job *job, cudaStream_t stream);

/* The last part of the other steps, which gives a value for every row and column. */
cudaError_t segments_spread(const segment_job *job, spi_segment_step step, cudaStream_t stream);

#ifdef __cplusplus
}
#endif
