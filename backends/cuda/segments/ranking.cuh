// A block's stable counting sort by one digit. Each warp takes consecutive rows, 32 in a round, and
// has counters of its own.
#pragma once

#include "rows.cuh"

constexpr int MOST_DIGIT_BITS = 10;
constexpr int MOST_DIGITS = 1 << MOST_DIGIT_BITS;
constexpr int NO_DIGIT = MOST_DIGITS;         // it has a counter too, which saves branches
constexpr int NO_PLACE = 1 << 15;             // and its places start here
constexpr int RANK_THREADS = MOST_DIGITS / 2; // a thread answers for two digits
constexpr int RANK_WARPS = RANK_THREADS / WARP;

// Which of a block's rows a thread has.
struct Share {
    int rounds;
    int first;
    int end;

    DEVICE_INLINE explicit Share(int rows)
        : rounds((rows + RANK_THREADS - 1) / RANK_THREADS),
          first(int(threadIdx.x) / WARP * rounds * WARP + int(threadIdx.x) % WARP),
          end(min(rows, (int(threadIdx.x) / WARP + 1) * rounds * WARP)) {}
    DEVICE_INLINE int row(int round) const { return first + round * WARP; }
    DEVICE_INLINE bool has(int round) const { return round * WARP < end - first; }

    // Nothing is done with the items here, so that no load waits for another.
    template <int N, typename Item>
    DEVICE_INLINE void load(const Item *items, Item none, Item *loaded, int from_round = 0) const {
        const Item *own = items + row(from_round);
#pragma unroll
        for (int i = 0; i < N; i++)
            loaded[i] = has(from_round + i) ? own[int64_t(i) * WARP] : none;
    }
};

// Says whether any group may be wrong.
template <int N, typename Number>
DEVICE_INLINE bool load_segments_as(const spi_segments &given, int64_t first_row, Share share,
                                    int from_round, int *segments) {
    using Unsigned = std::make_unsigned_t<Number>;
    Number groups[N];
    share.load<N>(static_cast<const Number *>(given.groups) + first_row, Number(-1), groups,
                  from_round);
    Unsigned others = ~Unsigned(0); // stays so if all the others are -1
    bool has_others = false;
#pragma unroll
    for (int i = 0; i < N; i++) {
        const bool known = Unsigned(groups[i]) < Unsigned(given.segments);
        segments[i] = known ? int(groups[i]) : -1;
        others &= known ? ~Unsigned(0) : Unsigned(groups[i]);
        has_others |= !known;
    }
    return given.allow_missing ? ~others != 0 : has_others;
}

// The segments of N rounds of a share, with -1 for none.
template <int N>
DEVICE_INLINE void load_segments(const SegmentJob &job, int64_t first_row, Share share,
                                 int from_round, bool reports, int *segments) {
    const bool wrong =
        job.given.group_dtype == GEODET_INT64
            ? load_segments_as<N, int64_t>(job.given, first_row, share, from_round, segments)
            : load_segments_as<N, int32_t>(job.given, first_row, share, from_round, segments);
    if (!wrong || !reports)
        return;
#pragma unroll 1
    for (int round = from_round; round < from_round + N && share.has(round); round++)
        job.segment_of(first_row + share.row(round), true);
}

struct BlockSum {
    int before; // of the earlier threads
    int total;
};

DEVICE_INLINE BlockSum sum_over_block(int own) {
    __shared__ int of_warps[RANK_WARPS];
    const int lane = int(threadIdx.x) % WARP;
    const int warp = int(threadIdx.x) / WARP;
    int running = own;
#pragma unroll
    for (int step = 1; step < WARP; step *= 2) {
        const auto earlier = int(__shfl_sync(ALL_LANES, running, max(lane - step, 0)));
        running += lane >= step ? earlier : 0;
    }
    __syncthreads(); // the last sum has been read
    if (lane == WARP - 1)
        of_warps[warp] = running;
    __syncthreads();
    BlockSum sum = {running - own, 0};
#pragma unroll
    for (int other = 0; other < RANK_WARPS; other++) {
        sum.before += other < warp ? of_warps[other] : 0;
        sum.total += of_warps[other];
    }
    return sum;
}

// Where the rows of a thread's two digits lie.
struct DigitPair {
    int first;
    int counts[2];
    int total; // of all digits

    DEVICE_INLINE int start(int which) const { return first + which * counts[0]; }

    // Records them, for digits from `first_key` on whose rows lie from `base` on.
    DEVICE_INLINE void write_starts(int32_t *starts, int64_t first_key, int digits, int64_t keys,
                                    int base) const {
#pragma unroll
        for (int which = 0; which < 2; which++) {
            const int digit = 2 * int(threadIdx.x) + which;
            if (digit < digits && first_key + digit < keys)
                starts[first_key + digit] = base + start(which);
        }
        if (threadIdx.x == 0 && first_key + digits >= keys)
            starts[keys] = base + total;
    }
};

// It lives in shared memory, and ranks up to NO_PLACE rows. Two counters share a word.
class Ranking {
  public:
    DEVICE_INLINE void clear(int digits) {
        if (2 * int(threadIdx.x) < digits) {
#pragma unroll
            for (auto &of_warp : pairs_)
                of_warp[threadIdx.x] = 0;
        }
        if (threadIdx.x < RANK_WARPS)
            pairs_[threadIdx.x][NO_DIGIT / 2] = 0;
        __syncthreads();
    }

    // The warp's counter.
    DEVICE_INLINE volatile uint16_t &counter(int digit) {
        return reinterpret_cast<volatile uint16_t *>(own_pairs())[digit];
    }

    // Counts a round of a warp in the order of its lanes, and gives the counter that each finds.
    // Its time grows with the different digits in the round.
    DEVICE_INLINE int take_among_few(int digit) {
        const unsigned lane = threadIdx.x % WARP;
        const unsigned same = __match_any_sync(ALL_LANES, digit);
        const int before = counter(digit);
        __syncwarp();
        if (same >> lane == 1)
            counter(digit) = uint16_t(before + count_bits(same));
        __syncwarp();
        return before + lanes_before(same);
    }

    // The same, in a time that grows with the repeats. The atomic's order is unknown, so it only
    // shows which digits occur twice.
    DEVICE_INLINE int take_among_many(int digit) {
        int rank = counter(digit);
        __syncwarp();
        const unsigned found = atomicAdd(&own_pairs()[digit >> 1], 1U << shift_of(digit));
        const bool repeats = half_of(found, digit) != rank;
#pragma unroll 1
        for (unsigned open = __ballot_sync(ALL_LANES, repeats); open != 0;) {
            const bool same = digit == int(__shfl_sync(ALL_LANES, digit, __ffs(int(open)) - 1));
            const unsigned lanes = __ballot_sync(ALL_LANES, same);
            rank += same ? lanes_before(lanes) : 0;
            open &= ~lanes;
        }
        __syncwarp();
        return rank;
    }

    // Turns each counter into the place of its warp's first row with that digit.
    DEVICE_INLINE DigitPair finish(int digits) {
        const bool used = 2 * int(threadIdx.x) < digits;
        unsigned both = 0;
        __syncthreads();
        if (used) {
#pragma unroll
            for (const auto &of_warp : pairs_)
                both += of_warp[threadIdx.x];
        }
        const BlockSum sum = sum_over_block(half_of(both, 0) + half_of(both, 1));
        const DigitPair own = {sum.before, {half_of(both, 0), half_of(both, 1)}, sum.total};
        if (used) {
            unsigned places = unsigned(own.start(0)) | unsigned(own.start(1)) << shift_of(1);
#pragma unroll
            for (auto &of_warp : pairs_) {
                const unsigned counts = of_warp[threadIdx.x];
                of_warp[threadIdx.x] = places;
                places += counts;
            }
        }
        if (threadIdx.x < RANK_WARPS)
            pairs_[threadIdx.x][NO_DIGIT / 2] = NO_PLACE;
        __syncthreads();
        return own;
    }

  private:
    static DEVICE_INLINE int shift_of(int digit) {
        return (digit & 1) * 16;
    }
    static DEVICE_INLINE int half_of(unsigned word, int digit) {
        return int(word >> shift_of(digit) & 0xffff);
    }
    DEVICE_INLINE unsigned *own_pairs() {
        return pairs_[threadIdx.x / WARP];
    }

    unsigned pairs_[RANK_WARPS][NO_DIGIT / 2 + 1];
};
