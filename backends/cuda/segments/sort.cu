// A stable sort by group, from the highest digit down. A pass divides each part of the one before
// by up to ten more bits, so a million segments take two, and the last pass's parts are the
// segments. A part is cut into tiles. One that fits a tile is sorted by one block alone; a longer
// one is first counted tile by tile, so the work is even however the groups fall.
#include "ranking.cuh"
#include "sort_few.cuh"

namespace {

constexpr int ROUNDS = 21; // as many as fit the shared memory that any GPU gives a block
constexpr int TILE = ROUNDS * RANK_THREADS;
constexpr int IN_FLIGHT = 16;

struct Pass : SegmentJob {
    Division parts;
    int stretches; // of a tile's length
    int shift;     // of the digit
    int digits;
    int64_t new_parts;
    int depth;                 // threads that share a digit's tiles when the counts are added up
    const sort_entry *entries; // null in the first pass, which reads the groups
    const int32_t *values;     // the first pass's payloads; null for the rows' numbers
    sort_entry *new_entries;   // null in the last pass
    int32_t *new_starts;

    // A key of -1 gives NO_DIGIT.
    DEVICE_INLINE int digit_of(int key) const {
        return int(min(unsigned(key) >> shift, unsigned(NO_DIGIT)));
    }

    DEVICE_INLINE bool is_first() const { return !parts.starts; }
    DEVICE_INLINE bool has_only_short_parts() const { return !is_first() && !*sort.has_long_parts; }

    // In a stretch, at most one first tile of a long part starts, and one later tile.
    DEVICE_INLINE int32_t *counts_of(int part_start, int tile) const {
        return sort.counts + int64_t(part_start / TILE + (tile == 0 ? stretches : tile)) * digits;
    }
};

struct Tile {
    int part;
    int part_start;
    int number; // within its part; -1 if the block has no tile
    int first;
    int rows;
    bool alone; // so that it needs no counts. The first pass's never is: counting checks the groups
};

DEVICE_INLINE Tile no_tile() {
    return {0, 0, -1, 0, 0, true};
}

// A block for each stretch has the later tile that starts in it, and one for each part its first.
DEVICE_INLINE Tile find_tile(const Pass &pass) {
    const auto block = int(blockIdx.x);
    const bool later = block < pass.stretches;
    if (later && pass.has_only_short_parts())
        return no_tile();
    const int part = later ? pass.parts.part_at_by_warp(block * TILE) : block - pass.stretches;
    const int start = pass.parts.start(part);
    const int length = pass.parts.start(part + 1) - start;
    const int number = later ? block - start / TILE : 0;
    const int rows = min(length - number * TILE, TILE);
    if (later && (number <= 0 || rows <= 0))
        return no_tile();
    return {part, start, number, start + number * TILE, rows, !pass.is_first() && length <= TILE};
}

template <int N>
DEVICE_INLINE void load_field(const sort_entry *entries, int32_t sort_entry::*field, Share share,
                              int from_round, int *words) {
    sort_entry loaded[N];
    share.load<N>(entries, {-1, 0}, loaded, from_round);
#pragma unroll
    for (int i = 0; i < N; i++)
        words[i] = loaded[i].*field;
}

template <bool FIRST, int N>
DEVICE_INLINE void load_keys(const Pass &pass, const Tile &tile, int from_round, bool reports,
                             int *keys) {
    const Share share(tile.rows);
    if constexpr (FIRST)
        load_segments<N>(pass, tile.first, share, from_round, reports, keys);
    else
        load_field<N>(pass.entries + tile.first, &sort_entry::key, share, from_round, keys);
}

template <bool FIRST>
DEVICE_INLINE void load_payloads(const Pass &pass, const Tile &tile, int *payloads) {
    const Share share(tile.rows);
    if constexpr (!FIRST) {
        load_field<ROUNDS>(pass.entries + tile.first, &sort_entry::payload, share, 0, payloads);
    } else if (pass.values) {
        share.load<ROUNDS>(pass.values + tile.first, 0, payloads);
    } else {
#pragma unroll
        for (int round = 0; round < ROUNDS; round++)
            payloads[round] = int(unsigned(tile.first) + unsigned(share.row(round)));
    }
}

template <bool FIRST>
__global__ __launch_bounds__(RANK_THREADS) void count_digits(const __grid_constant__ Pass pass) {
    constexpr int BATCH = ROUNDS / 3; // few registers let more blocks run at once
    __shared__ unsigned counts[NO_DIGIT + 1];
    if (pass.has_only_short_parts())
        return;
    const Tile tile = find_tile(pass);
    if (tile.alone || tile.rows == 0)
        return;
#pragma unroll 1
    for (int digit = int(threadIdx.x); digit <= NO_DIGIT; digit += RANK_THREADS)
        counts[digit] = 0;
    __syncthreads();
#pragma unroll 1
    for (int round = 0; round * RANK_THREADS < tile.rows; round += BATCH) {
        int keys[BATCH];
        load_keys<FIRST, BATCH>(pass, tile, round, true, keys);
#pragma unroll
        for (const int key : keys)
            atomicAdd(&counts[pass.digit_of(key)], 1U);
    }
    __syncthreads();
#pragma unroll 1
    for (int digit = int(threadIdx.x); digit < pass.digits; digit += RANK_THREADS)
        pass.counts_of(tile.part_start, tile.number)[digit] = int(counts[digit]);
}

// Each count becomes the sum of its part's earlier tiles. The first tile gets that of them all.
__global__ __launch_bounds__(ITEM_THREADS) void add_up_tiles(const __grid_constant__ Pass pass) {
    __shared__ int sums[ITEM_THREADS];
    if (pass.has_only_short_parts())
        return;
    const int width = ITEM_THREADS / pass.depth; // no more than the digits, if depth is above 1
    const int column = int(threadIdx.x) % width;
    const int layer = int(threadIdx.x) / width;
    BlockIndex block;
    const int digit = block.take((pass.digits + width - 1) / width) * width + column;
    const int start = pass.parts.start(block.rest());
    const int later_tiles = (pass.parts.start(block.rest() + 1) - start - 1) / TILE;
    if (later_tiles <= 0 || digit >= pass.digits)
        return;
    const int each = (later_tiles + pass.depth - 1) / pass.depth;
    const int tiles = min(later_tiles - layer * each, each);
    int32_t *const own = pass.counts_of(start, 1 + layer * each) + digit;
    const auto count_of = [&](int tile) -> int32_t & { return own[int64_t(tile) * pass.digits]; };
    int32_t *const whole = pass.counts_of(start, 0) + digit;
    int running = *whole;
    if (pass.depth > 1) {
        int sum = 0;
#pragma unroll IN_FLIGHT
        for (int tile = 0; tile < tiles; tile++)
            sum += count_of(tile);
        sums[threadIdx.x] = sum;
        __syncthreads();
        for (int earlier = 0; earlier < layer; earlier++)
            running += sums[earlier * width + column];
    }
    for (int batch = 0; batch < tiles; batch += IN_FLIGHT) {
        int counts[IN_FLIGHT];
#pragma unroll
        for (int i = 0; i < IN_FLIGHT; i++)
            counts[i] = count_of(min(batch + i, tiles - 1));
#pragma unroll
        for (int i = 0; i < IN_FLIGHT; i++) {
            if (batch + i < tiles)
                count_of(batch + i) = running;
            running += batch + i < tiles ? counts[i] : 0;
        }
    }
    if (layer == pass.depth - 1)
        *whole = running;
}

// Finds what takes a row of each digit from its place in the sorted tile to its new position.
DEVICE_INLINE void find_moves(const Pass &pass, const Tile &tile, const DigitPair &in_tile,
                              int *moves) {
    const int digit = 2 * int(threadIdx.x);
    DigitPair in_part = in_tile;
    int in_earlier_tiles[2] = {};
    if (!tile.alone && tile.rows > 0) {
        for (int which = 0; which < 2 && digit < pass.digits; which++) {
            in_part.counts[which] = pass.counts_of(tile.part_start, 0)[digit + which];
            if (tile.number > 0)
                in_earlier_tiles[which] =
                    pass.counts_of(tile.part_start, tile.number)[digit + which];
        }
        const BlockSum sum = sum_over_block(in_part.counts[0] + in_part.counts[1]);
        in_part.first = sum.before;
        in_part.total = sum.total;
    }
    if (pass.is_first() && tile.number == 0) {
        const int any = __syncthreads_or(max(in_part.counts[0], in_part.counts[1]) > TILE);
        if (threadIdx.x == 0)
            *pass.sort.has_long_parts = any;
    }
    if (tile.number == 0)
        in_part.write_starts(pass.new_starts, int64_t(tile.part) * pass.digits, pass.digits,
                             pass.new_parts, tile.part_start);
#pragma unroll
    for (int which = 0; which < 2; which++)
        moves[digit + which] =
            tile.part_start + in_part.start(which) + in_earlier_tiles[which] - in_tile.start(which);
}

// A number below 2^16 for each round. Registers are scarce, so two share one.
class Halves {
  public:
    DEVICE_INLINE int operator[](int round) const {
        return int(words_[round / 2] >> round % 2 * 16 & 0xffff);
    }
    DEVICE_INLINE void add(int round, int number) {
        words_[round / 2] += unsigned(number) << round % 2 * 16;
    }

  private:
    unsigned words_[(ROUNDS + 1) / 2] = {};
};

// The tile is sorted in shared memory, half of it at a time, so that neighbours are written
// together. Short writes are what a pass takes longest for, so a key stays beside its payload.
template <bool FIRST>
__global__ __launch_bounds__(RANK_THREADS, 2) void move_rows(const __grid_constant__ Pass pass) {
    constexpr int HALF = TILE / 2;
    union Reused {
        Ranking ranking;
        sort_entry sorted[HALF];
    };
    __shared__ Reused shared;
    __shared__ int moves[MOST_DIGITS];
    const Tile tile = find_tile(pass);
    if (tile.number < 0)
        return;
    if (tile.rows == 0)
        return find_moves(pass, tile, {}, moves);
    const Share share(tile.rows);
    int keys[ROUNDS];
    load_keys<FIRST, ROUNDS>(pass, tile, 0, false, keys);
    shared.ranking.clear(pass.digits);
    Halves places;
#pragma unroll
    for (int round = 0; round < ROUNDS && round < share.rounds; round++)
        places.add(round, shared.ranking.take_among_many(pass.digit_of(keys[round])));
    const DigitPair in_tile = shared.ranking.finish(pass.digits);
    find_moves(pass, tile, in_tile, moves);
#pragma unroll
    for (int round = 0; round < ROUNDS; round++)
        places.add(round, shared.ranking.counter(pass.digit_of(keys[round])));
    __syncthreads();
    int payloads[ROUNDS]; // read only now, since ranking needs the registers
    load_payloads<FIRST>(pass, tile, payloads);

#pragma unroll
    for (int first = 0; first < TILE && first < in_tile.total; first += HALF) {
        if (first > 0)
            __syncthreads();
#pragma unroll
        for (int round = 0; round < ROUNDS; round++) {
            if (unsigned(places[round] - first) < unsigned(HALF))
                shared.sorted[places[round] - first] = {keys[round], payloads[round]};
        }
        __syncthreads();
        const int count = min(in_tile.total - first, HALF);
#pragma unroll 2
        for (int at = int(threadIdx.x); at < count; at += RANK_THREADS) {
            const sort_entry entry = shared.sorted[at];
            const int position = moves[entry.key >> pass.shift] + first + at;
            if (pass.new_entries)
                pass.new_entries[position] = {entry.key & ((1 << pass.shift) - 1), entry.payload};
            else
                pass.sort.payloads[position] = entry.payload;
        }
    }
}

int key_bits(const spi_segments &given) {
    return int(larger(log2_up(given.segments), 1));
}

int pass_count(const spi_segments &given) {
    return int(divide_up(key_bits(given), MOST_DIGIT_BITS));
}

// The last digit is as wide as lets an average part fit a tile, if that is more than its share.
int last_digit_bits(const spi_segments &given) {
    const int bits = key_bits(given);
    const int passes = pass_count(given);
    auto last = int(larger(bits / passes, bits - MOST_DIGIT_BITS * (passes - 1)));
    while (last < smaller(bits, MOST_DIGIT_BITS) &&
           given.rows << (last + 1) <= given.segments * (TILE * 3 / 4))
        last++;
    return last;
}

cudaError_t launch_pass(Pass pass, cudaStream_t stream) {
    const int64_t blocks = int64_t(pass.stretches) + pass.parts.parts;
    if (pass.stretches > 0)
        RETURN_IF_FAILED(launch(pass.entries ? count_digits<false> : count_digits<true>, blocks,
                                RANK_THREADS, stream, pass));
    if (pass.stretches > 1) {
        const int64_t batches = pass.stretches / (int64_t(pass.parts.parts) * IN_FLIGHT / 2);
        pass.depth = int(smaller(int64_t(1) << log2_up(batches), WARP));
        if (pass.depth > 1)
            pass.depth = int(larger(pass.depth, ITEM_THREADS / pass.digits));
        const int64_t across = divide_up(pass.digits, ITEM_THREADS / pass.depth);
        RETURN_IF_FAILED(
            launch(add_up_tiles, across * pass.parts.parts, ITEM_THREADS, stream, pass));
    }
    return launch(pass.entries ? move_rows<false> : move_rows<true>, blocks, RANK_THREADS, stream,
                  pass);
}

cudaError_t sort_in_passes(const segment_job &job, const int32_t *values, cudaStream_t stream) {
    const spi_segments &given = job.given;
    const int last_bits = last_digit_bits(given);
    Pass pass = {};
    static_cast<segment_job &>(pass) = job;
    pass.parts = {nullptr, GEODET_INT32, 1, int(given.rows)};
    pass.stretches = int(divide_up(given.rows, TILE));
    pass.shift = key_bits(given);
    pass.values = values;
    for (int left = pass_count(given) - 1; left >= 0; left--) {
        const int bits = left == 0 ? last_bits : int(divide_up(pass.shift - last_bits, left));
        pass.shift -= bits;
        pass.digits = 1 << bits;
        pass.new_parts = divide_up(given.segments, int64_t(1) << pass.shift);
        pass.new_entries = left > 0 ? job.sort.entries[(left - 1) % 2] : nullptr;
        pass.new_starts = job.sort.starts[left % 2];
        RETURN_IF_FAILED(launch_pass(pass, stream));
        pass.parts = {pass.new_starts, GEODET_INT32, int(pass.new_parts), int(given.rows)};
        pass.entries = pass.new_entries;
    }
    return cudaSuccess;
}

} // namespace

segment_sort segments_carve_sort(carver *from, const spi_segments *given) {
    const auto words = [from](int64_t count) {
        return static_cast<int32_t *>(carve(from, 4 * count));
    };
    segment_sort sort = {};
    sort.payloads = words(given->rows);
    sort.starts[0] = words(given->segments + 1);
    if (are_few(*given))
        return sort;
    const int passes = pass_count(*given);
    sort.counts = words(2 * divide_up(given->rows, TILE) * MOST_DIGITS);
    sort.has_long_parts = words(1);
    if (passes > 1) {
        // The last digit has at least half of the most bits.
        sort.starts[1] = words((given->segments >> MOST_DIGIT_BITS / 2) + 2);
    }
    for (int which = 0; which < smaller(passes - 1, 2); which++)
        sort.entries[which] = static_cast<sort_entry *>(carve(from, 8 * given->rows));
    return sort;
}

cudaError_t segments_sort(segment_job *job, spi_segment_step step, cudaStream_t stream) {
    spi_segments &given = job->given;
    job->order = job->sort.payloads;
    job->starts = job->sort.starts[0];
    job->start_dtype = GEODET_INT32;
    if (are_few(given))
        return sort_few(*job, stream);
    const bool moves_values = step == SPI_SEGMENT_REDUCE && !given.argument && given.columns == 1 &&
                              (given.dtype == GEODET_FLOAT32 || given.dtype == GEODET_INT32);
    if (!moves_values)
        return sort_in_passes(*job, nullptr, stream);
    RETURN_IF_FAILED(sort_in_passes(*job, static_cast<const int32_t *>(given.input), stream));
    given.input = job->order;
    job->order = nullptr;
    return cudaSuccess;
}
