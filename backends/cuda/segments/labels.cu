// From offsets to each row's segment, for the steps that give a value for every row.
#include "rows.cuh"

namespace {

constexpr int ROWS_OF_A_LANE = 16;

// A warp finds the segments at the ends of its rows, and each row then searches between those.
__global__ __launch_bounds__(ITEM_THREADS) void label(const __grid_constant__ SegmentJob job) {
    if (item_number() <= job.given.segments)
        job.check_offset(item_number());
    const int64_t first = item_number() / WARP * WARP * ROWS_OF_A_LANE;
    const int64_t end = min(first + int64_t(WARP) * ROWS_OF_A_LANE, job.given.rows);
    if (first >= end)
        return;
    const Division segments = job.division();
    const int low = segments.part_at_by_warp(int(first));
    const int high = segments.part_at_by_warp(int(end - 1));
    const int enclosed_from = segments.start(0);
    const int enclosed_to = segments.start(segments.parts);
    for (int64_t row = first + threadIdx.x % WARP; row < end; row += WARP)
        job.labels[row] =
            row >= enclosed_from && row < enclosed_to ? segments.part_at(int(row), low, high) : -1;
}

} // namespace

cudaError_t segments_label(segment_job *job, cudaStream_t stream) {
    spi_segments &given = job->given;
    const int64_t threads = larger(divide_up(given.rows, ROWS_OF_A_LANE), given.segments + 1);
    RETURN_IF_FAILED(launch_items(label, threads, stream, SegmentJob{*job}));
    given.groups = job->labels;
    given.group_dtype = GEODET_INT32;
    given.by_offsets = false;
    given.allow_missing = true;
    return cudaSuccess;
}
