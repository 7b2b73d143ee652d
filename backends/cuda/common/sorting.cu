#include "sorting.h"

#include "cub_in_order.cuh"
#include "numbers.cuh"

namespace {

struct StartsJob {
    const uint32_t *keys;
    int32_t *starts;
    int64_t last;
    int count;
};

__global__ void search_starts(StartsJob job) {
    const int64_t key = item_number();
    if (key <= job.last)
        job.starts[key] = count_below(job.keys, job.count, uint32_t(key));
}

} // namespace

cudaError_t sort_pairs(const sorting *job, cudaStream_t stream) {
    if (job->count == 0)
        return cudaSuccess;
    clear_last_error();
    auto bytes = size_t(sort_scratch_bytes(job->count));
    return cub::DeviceRadixSort::SortPairs(
        job->scratch, bytes, static_cast<const uint32_t *>(job->keys), job->sorted_keys,
        static_cast<const int32_t *>(job->values), job->sorted_values, int(job->count), 0,
        job->key_bits, stream);
}

cudaError_t find_starts(const sorting *sorted, int64_t last, int32_t *starts, cudaStream_t stream) {

    return launch_items(search_starts, last + 1, stream,
                        StartsJob{sorted->sorted_keys, starts, last, int(sorted->count)});
}

int64_t scan_scratch_bytes(int64_t count) {
    return count / 8 + (1 << 16);
}

cudaError_t counts_to_offsets(int64_t *offsets, int64_t count, void *scratch, cudaStream_t stream) {
    RETURN_IF_FAILED(cudaMemsetAsync(offsets, 0, sizeof *offsets, stream));
    if (count == 0)
        return cudaSuccess;
    clear_last_error();
    auto bytes = size_t(scan_scratch_bytes(count));
    return cub::DeviceScan::InclusiveSum(scratch, bytes, offsets + 1, offsets + 1, count, stream);
}
