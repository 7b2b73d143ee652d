/* CUB's sort and scan. Its own scratch sizes need a device to ask, so these are bounds on them. */
#pragma once

#include "runtime/sizes.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Fewer than 2^31 pairs of a key and a value. */
typedef struct sorting {
    uint32_t *keys;
    uint32_t *sorted_keys;
    int32_t *values;
    int32_t *sorted_values;
    int64_t count;

    int key_bits; /* the low ones, which are all that count */
    void *scratch;
} sorting;

/* It wants a copy of the pairs, and little else. */
static inline int64_t sort_scratch_bytes(int64_t count) {
    return 12 * count + (1 << 20);
}

static inline sorting carve_sorting(carver *from, int64_t count, int key_bits) {
    sorting job;
    job.keys = (uint32_t *)carve(from, 4 * count);
    job.sorted_keys = (uint32_t *)carve(from, 4 * count);
    job.values = (int32_t *)carve(from, 4 * count);
    job.sorted_values = (int32_t *)carve(from, 4 * count);
    job.count = count;

    job.key_bits = (int)larger(key_bits, 1);
    job.scratch = carve(from, sort_scratch_bytes(count));
    return job;
}

/* Stable. */
cudaError_t sort_pairs(const sorting *job, cudaStream_t stream);

/* For each key from 0 to `last`, where it starts among the sorted ones. */
cudaError_t find_starts(const sorting *sorted, int64_t last, int32_t *starts, cudaStream_t stream);

int64_t scan_scratch_bytes(int64_t count);

/* `offsets` has a count for each item from its second element on. */
cudaError_t counts_to_offsets(int64_t *offsets, int64_t count, void *scratch, cudaStream_t stream);

#ifdef __cplusplus
}
#endif
