/* Rows are sorted by group, unless offsets divide them. A thread then adds up one run of one
 * segment. */
#pragma once

#include "runtime/sizes.h"
#include "spi_segments.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Level L has sums of runs of 64^(L + 1) rows, for the segments that are longer. */
enum { SEGMENT_LEVELS = 4, SEGMENT_RUN_BITS = 6 };

/* A row between two passes of the sort. */
typedef struct __attribute__((aligned(8))) sort_entry {
    int32_t key;     /* the digits of its group that are left */
    int32_t payload; /* its number or its value */
} sort_entry;

/* A pass reads one of each pair, and writes the other. The last writes the first starts. */
typedef struct segment_sort {
    int32_t *payloads; /* as the last pass leaves them */
    sort_entry *entries[2];
    int32_t *starts[2];
    int32_t *counts;         /* of each digit in each tile */
    int32_t *has_long_parts; /* whether the first pass left any of more than a tile */
} segment_sort;

typedef struct segment_job {
    spi_segments given;
    spi_fault *faults;
    const int32_t *order; /* the rows by segment; null if they lie in that order */
    const void *starts;   /* of each segment in that order, and the end */
    geodet_dtype start_dtype;
    segment_sort sort;
    int32_t *labels; /* each row's segment, where offsets give none */
    int32_t *owners; /* the segment that each slot of level 0 looks at */
    void *partials[SEGMENT_LEVELS];
    void *maxima; /* for softmax, of the values' dtype */
    void *sums;   /* for softmax and its gradient, in the working precision */
} segment_job;

/* A level has two slots for each stretch of one run's length. At most two runs start in it: the
 * first of a segment, and a later one of the segment before. Above level 0, a few runs are not
 * worth a launch, and one thread folds them in turn. */
static inline int64_t segment_slots(int64_t rows, int level) {
    const int bits = SEGMENT_RUN_BITS * (level + 1);
    const int64_t few = level == 0 ? 1 : 8;
    return rows > few << bits ? 2 * (((rows - 1) >> bits) + 1) : 0;
}

segment_sort segments_carve_sort(carver *from, const spi_segments *given);

/* Sets `order` and `starts`, and leaves out the rows with no segment. Where a reduction needs only
 * one word of each row, it sorts those words instead, and makes them the input. */
cudaError_t segments_sort(segment_job *job, spi_segment_step step, cudaStream_t stream);

/* Checks the offsets, and makes `labels` the job's groups. */
cudaError_t segments_label(segment_job *job, cudaStream_t stream);

/* These need the starts. Each gives a value for every segment and column. */
cudaError_t segments_fold(const segment_job *job, cudaStream_t stream);
cudaError_t segments_sum_exponentials(const segment_job *job, cudaStream_t stream);
cudaError_t segments_sum_products(const segment_job *job, cudaStream_t stream);

/* The last part of the other steps, which gives a value for every row and column. */
cudaError_t segments_spread(const segment_job *job, spi_segment_step step, cudaStream_t stream);

#ifdef __cplusplus
}
#endif
