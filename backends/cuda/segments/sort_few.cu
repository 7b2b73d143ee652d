// Each block reads all the groups, and places the rows of its own range of segments.
#include "sort_few.cuh"

#include "ranking.cuh"

namespace {

constexpr int MOST_ROUNDS = 64; // each has a bit of a word
constexpr int IN_FLIGHT = 16;
constexpr int MOST_BLOCKS = 128;
constexpr int ROWS_WORTH_A_BLOCK = 128;

struct Job : SegmentJob {
    int blocks;
    int digits; // segments in a block's range
};

__global__ __launch_bounds__(RANK_THREADS, 1) void place_range(const __grid_constant__ Job job) {
    __shared__ Ranking ranking;
    const Share share(int(job.given.rows));
    const int first_segment = int(blockIdx.x) * job.digits;
    const auto digit_of = [&](int segment) {
        const int digit = segment - first_segment;
        return unsigned(digit) < unsigned(job.digits) ? digit : NO_DIGIT;
    };
    ranking.clear(job.digits);
    uint64_t busy_rounds = 0; // of the warp
    int earlier_rows = 0;
#pragma unroll 1
    for (int batch = 0; batch < share.rounds; batch += IN_FLIGHT) {
        int segments[IN_FLIGHT];
        load_segments<IN_FLIGHT>(job, 0, share, batch, false, segments);
        unsigned busy = 0;
#pragma unroll
        for (int i = 0; i < IN_FLIGHT; i++) {
            earlier_rows += int(unsigned(segments[i]) < unsigned(first_segment));
            const int digit = digit_of(segments[i]);
            if (!__any_sync(ALL_LANES, digit != NO_DIGIT))
                continue;
            busy |= 1U << i;
            ranking.take_among_few(digit);
        }
        busy_rounds |= uint64_t(busy) << batch;
    }
    // Each block reports on a share of the groups.
    for (int row = int(blockIdx.x * RANK_THREADS + threadIdx.x); row < job.given.rows;
         row += job.blocks * RANK_THREADS)
        job.segment_of(row, true);
    const int base = sum_over_block(earlier_rows).total;
    ranking.finish(job.digits)
        .write_starts(job.sort.starts[0], first_segment, job.digits, job.given.segments, base);
    // The counters now hold places.
    while (busy_rounds != 0) {
        const uint64_t lowest = busy_rounds & (0 - busy_rounds);
        const int round = 63 - __clzll(int64_t(lowest));
        busy_rounds ^= lowest;
        const int digit = digit_of(share.has(round) ? job.segment_of(share.row(round), false) : -1);
        const int place = ranking.take_among_few(digit);
        if (digit != NO_DIGIT)
            job.sort.payloads[base + place] = share.row(round);
    }
}

} // namespace

bool are_few(const spi_segments &given) {
    return given.rows <= int64_t(MOST_ROUNDS) * RANK_THREADS &&
           given.segments <= int64_t(MOST_BLOCKS) * MOST_DIGITS;
}

cudaError_t sort_few(const segment_job &job, cudaStream_t stream) {
    const int64_t segments = larger(job.given.segments, 1);
    const int64_t wanted = smaller(job.given.rows / ROWS_WORTH_A_BLOCK + 1, MOST_BLOCKS);
    const int64_t digits = smaller(divide_up(segments, wanted), MOST_DIGITS);
    const int64_t blocks = divide_up(segments, digits);
    return launch(place_range, blocks, RANK_THREADS, stream, Job{{job}, int(blocks), int(digits)});
}
