/* The loops of one dtype. */
#pragma once

#include "order.h"
#include "ranges.h"

/* A segment of more rows than a block is reduced block by block, on any threads. A block is one
 * run of runs, so its sum is a term of the written order. */
enum { BLOCK = SPI_SEGMENT_RUN * SPI_SEGMENT_RUN };

/* The positions are cut into tiles of a block's length. At most two such blocks start in a tile,
 * and only one of them is its segment's first, so each has a slot that needs no search. */
static inline int64_t slot_count(int64_t rows) {
    return rows > BLOCK ? 2 * (rows / BLOCK + 1) : 0;
}

/* One unsorted column is tallied, with an entry and an index for each segment and for the rows with
 * none. A segment that fills a run also has a sum for each level of runs that 2^31 rows can reach.
 */
enum { TALLY_ENTRY_BYTES = 16, UPPER_LEVELS = 5 };

static inline int64_t long_segments(const spi_segments *job) {
    const int64_t by_rows = job->rows / SPI_SEGMENT_RUN;
    return by_rows <= job->segments ? by_rows : job->segments + 1;
}

static inline int64_t tally_bytes(const spi_segments *job) {
    return long_segments(job) * UPPER_LEVELS * (int64_t)sizeof(double) +
           (job->segments + 1) * (TALLY_ENTRY_BYTES + (int64_t)sizeof(int32_t));
}

typedef struct folding {
    spi_segments job;
    row_order order;
    void *slots;   /* for each column, a working number or an int32 row */
    void *tallies; /* unless it is null, there is no order */
} folding;

/* `call` is told the progress, and may be null. */
typedef void fold_kernel(const folding *work, const spi_call *call);

fold_kernel fold_float16, fold_bfloat16, fold_float32, fold_float64, fold_int32, fold_int64;

/* For the loops over rows, which give each what its segment has. */
typedef struct spreading {
    spi_segments job;
    const int32_t *starts; /* for a mean */
    void *terms;           /* working numbers, of the values' shape; may be the output */
    void *by_segment;      /* stored maxima, and then working sums of the terms */
} spreading;

typedef struct row_kernels {
    range_task *reduce_gradient;
    range_task *exponentials; /* the terms of a softmax */
    range_task *normalise;
    range_task *products; /* the terms of its gradient */
    range_task *softmax_gradient;
} row_kernels;

extern const row_kernels rows_float16, rows_bfloat16, rows_float32, rows_float64;
