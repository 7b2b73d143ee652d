// Each block reads all the groups, and places the rows of its own range of segments.
#include "sort_few.cuh"

#include "ranking.cuh"

namespace {

constexpr int MOST_ROUNDS = 64;
constexpr int IN_FLIGHT = 16;
constexpr int MOST_BLOCKS = 128;
constexpr int ROWS_WORTH_A_BLOCK = 128;

struct Job : SegmentJob {
    int digits; // segments in a block's range
};

__global__ __launch_bounds__(RANK_THREADS, 1) void place_range(const __grid_constant__ Job job) {
    __shared__ Ranking ranking;
    const Share share(int(job.given.rows));
    const int first_segment = int(blockIdx.x) * job.digits;
    ranking.clear(job.digits);
    int ranked[MOST_ROUNDS]; // the rank above the digit, or -1
    int earlier_rows = 0;
#pragma unroll
    for (int batch = 0; batch < MOST_ROUNDS; batch += IN_FLIGHT) {
        if (batch >= share.rounds)
            break;
        load_segments<IN_FLIGHT>(job, 0, share, batch, blockIdx.x == 0, ranked + batch);
#pragma unroll
        for (int round = batch; round < batch + IN_FLIGHT; round++) {
            earlier_rows += int(unsigned(ranked[round]) < unsigned(first_segment));
            const int digit = ranked[round] - first_segment;
            const bool own = unsigned(digit) < unsigned(job.digits);
            const int rank = __any_sync(ALL_LANES, own) ? ranking.take(own ? digit : -1) : 0;
            ranked[round] = own ? rank << MOST_DIGIT_BITS | digit : -1;
        }
    }
    const int base = sum_over_block(earlier_rows).total;
    ranking.finish(job.digits)
        .write_starts(job.sort.starts[0], first_segment, job.digits, job.given.segments, base);
#pragma unroll
    for (int round = 0; round < MOST_ROUNDS; round++) {
        if (round < share.rounds && ranked[round] >= 0)
            job.sort.payloads[0][base + ranking.place(ranked[round] % MOST_DIGITS,
                                                      ranked[round] >> MOST_DIGIT_BITS)] =
                share.row(round);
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
    return launch(place_range, divide_up(segments, digits), RANK_THREADS, stream,
                  Job{{job}, int(digits)});
}
