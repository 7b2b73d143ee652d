// From rows to segments. A rule says what a row's terms are, how two join, and what is stored.
#include "rows.cuh"

namespace {

// One launch fills the slots of a level, and finishes the segments that need no higher one.
struct Job : SegmentJob {
    RowTiling tiling; // over the slots, and then over those segments
    int64_t slots;
    int level;
    int turns;
};

constexpr int MOST_TURNS = 4;
constexpr int AMPLE_THREADS = 1 << 19; // enough to fill any GPU

template <typename Format>
struct Adding {
    using State = typename Format::Sum;
    static DEVICE_INLINE State start() { return Format::zero(); }
    static DEVICE_INLINE State join(const Job &, State a, State b) { return Format::add(a, b); }
};

template <typename Format, int PACK>
struct Total : Adding<Format> {
    using State = typename Format::Sum;
    using Loaded = Pack<Format, PACK>;
    static constexpr int N = PACK;
    static constexpr bool LOADS_INPUT = true; // and nothing else

    static DEVICE_INLINE Loaded load(const Job &job, int row, int, int64_t column) {
        return Loaded::load(job.given.input, row * job.given.columns + column);
    }
    static DEVICE_INLINE State term(const Loaded &loaded, int i, int) { return loaded.value(i); }
    static DEVICE_INLINE void finish(const Job &job, int64_t at, const State (&sums)[N],
                                     int count) {
        const bool mean = job.given.reduction == GEODET_REDUCTION_MEAN;
        Loaded result = {};
#pragma unroll
        for (int i = 0; i < N; i++) {
            if (count > 0)
                result.set(i, mean ? Format::divide(sums[i], count) : sums[i]);
        }
        result.store(job.given.output, at);
    }
};

template <typename Format, int PACK>
using Mean = Total<ForMeans<Format>, PACK>;

template <typename Format, int PACK>
struct Product : Total<Format, PACK> {
    using State = typename Format::Sum;

    static DEVICE_INLINE State start() { return 1; }
    static DEVICE_INLINE State join(const Job &, State a, State b) {
        return Format::multiply(a, b);
    }
    // An empty segment keeps its 1.
    static DEVICE_INLINE void finish(const Job &job, int64_t at, const State (&products)[PACK],
                                     int) {
        Total<Format, PACK>::finish(job, at, products, 1);
    }
};

template <typename Format, int PACK>
struct Extreme {
    struct State {
        typename Format::Bits bits;
        Order<Format> row; // as wide as the bits, so that there is no padding
    };
    using Loaded = Pack<Format, PACK>;
    static constexpr int N = PACK;
    static constexpr bool LOADS_INPUT = true;

    static DEVICE_INLINE State start() { return {0, -1}; }
    static DEVICE_INLINE State join(const Job &job, State a, State b) {
        using Number = std::conditional_t<Format::is_real, typename Format::Sum, Order<Format>>;
        const auto old = Number(Format::widen(a.bits));
        const auto next = Number(Format::widen(b.bits));
        const bool stays = job.given.reduction == GEODET_REDUCTION_MAX ? next <= old : next >= old;
        return a.row < 0 || (!stays && old == old) ? b : a; // NOLINT(misc-redundant-*): a NaN stays
    }
    static DEVICE_INLINE Loaded load(const Job &job, int row, int segment, int64_t column) {
        return Total<Format, N>::load(job, row, segment, column);
    }
    static DEVICE_INLINE State term(const Loaded &loaded, int i, int row) {
        return {loaded.bits(i), row};
    }
    static DEVICE_INLINE void finish(const Job &job, int64_t at, const State (&best)[N], int) {
        Loaded result;
#pragma unroll
        for (int i = 0; i < N; i++) {
            result.set_bits(i, best[i].bits);
            if (job.given.argument)
                write_number(job.given.argument, job.given.argument_dtype, at + i, best[i].row);
        }
        result.store(job.given.output, at);
    }
};

// For softmax, and for its gradient.
template <typename Format, bool OF_PRODUCTS>
struct InnerSum : Adding<Format> {
    using State = typename Format::Sum;
    using Loaded = State;
    static constexpr int N = 1;
    static constexpr bool LOADS_INPUT = false;

    static DEVICE_INLINE Loaded load(const Job &job, int row, int segment, int64_t column) {
        const int64_t at = row * job.given.columns + column;
        return OF_PRODUCTS ? Format::multiply(load_value<Format>(job.given.gradient, at),
                                              load_value<Format>(job.given.input, at))
                           : softmax_term<Format>(job, row, segment, column);
    }
    static DEVICE_INLINE State term(Loaded loaded, int, int) { return loaded; }
    static DEVICE_INLINE void finish(const Job &job, int64_t at, const State (&sums)[N], int) {
        static_cast<State *>(job.sums)[at] = sums[0];
    }
};

DEVICE_INLINE int64_t run_length(int level) {
    return int64_t(1) << SEGMENT_RUN_BITS * (level + 1);
}

// Positions in the sorted order, which one thread folds from the level below or from the rows.
struct Run {
    int segment; // -1 if there is nothing to do
    int first;
    int end;
};

DEVICE_INLINE Run no_run() {
    return {-1, 0, 0};
}

DEVICE_INLINE Run whole_segment(const Job &job, int segment) {
    const int first = job.division().start(segment);
    return {segment, first, max(first, job.division().start(segment + 1))};
}

// The run of a slot at `level`. Odd slots are for a segment's first.
DEVICE_INLINE Run run_in_slot(const Job &job, int level, int64_t slot) {
    const int64_t length = run_length(level);
    const int64_t base = slot / 2 * length;
    const bool leads = slot % 2 == 1;
    const auto probe = int(!leads ? base : min(base + length, job.given.rows) - 1);
    int32_t &owner = job.owners[2 * (probe >> SEGMENT_RUN_BITS) + int(leads)];
    if (job.level == 0)
        owner = job.division().part_at(probe, 0, int(job.given.segments) - 1);
    const Run whole = whole_segment(job, owner);
    const int64_t first = leads ? whole.first : base + (whole.first & (length - 1));
    if (whole.end - whole.first <= length || leads != (whole.first >= base) ||
        whole.first > probe || first >= whole.end)
        return no_run();
    return {whole.segment, int(first), int(min(first + length, int64_t(whole.end)))};
}

// Above level 0, a segment is found by its first run in the level below.
DEVICE_INLINE Run segment_to_finish(const Job &job, int64_t number) {
    const int segment =
        job.level == 0 ? int(number) : run_in_slot(job, job.level - 1, 2 * number + 1).segment;
    if (segment < 0)
        return no_run();
    if (job.level == 0 && job.given.by_offsets) {
        job.check_offset(number + 1);
        if (number == 0)
            job.check_offset(0);
    }
    const Run whole = whole_segment(job, segment);
    return job.slots > 0 && whole.end - whole.first > run_length(job.level) ? no_run() : whole;
}

// Lists the runs of the block's items, and says whether it has any.
DEVICE_INLINE bool find_runs(const Job &job, Run *runs) {
    const RowTiling &tiling = job.tiling;
    const int64_t item =
        int64_t(blockIdx.x / unsigned(tiling.blocks_across)) * tiling.height + threadIdx.x;
    Run run = no_run();
    if (threadIdx.x < tiling.height && item < tiling.rows)
        run = item < job.slots ? run_in_slot(job, job.level, item)
                               : segment_to_finish(job, item - job.slots);
    runs[threadIdx.x] = run;
    return __syncthreads_or(run.segment >= 0);
}

// A thread's part of a run. A slot has one for each pack of columns.
template <typename Rule>
struct alignas(Rule::N > 1 ? PACK_BYTES : alignof(typename Rule::State)) Folding {
    using State = typename Rule::State;
    // Rows that a thread loads before it adds any.
    static constexpr int IN_FLIGHT = sizeof(typename Rule::Loaded) < PACK_BYTES ? 8 : 4;
    State states[Rule::N];

    DEVICE_INLINE Folding() {
#pragma unroll
        for (auto &state : states)
            state = Rule::start();
    }

    DEVICE_INLINE void join(const Job &job, const Folding &terms) {
#pragma unroll
        for (int i = 0; i < Rule::N; i++)
            states[i] = Rule::join(job, states[i], terms.states[i]);
    }

    // Each lane reads a line of its own, and the cache takes as long for 16 bytes of it as for one
    // number. So adjacent rows of one column are read in packs, where those hold only rows.
    DEVICE_INLINE bool join_adjacent(const Job &job, Run run) {
        constexpr int WIDTH = PACK_BYTES / int(sizeof(typename Rule::Loaded));
        struct alignas(PACK_BYTES) Rows {
            typename Rule::Loaded each[WIDTH];
        };
        if (job.order || job.given.columns > 1 || uintptr_t(job.given.input) % PACK_BYTES != 0 ||
            run.end > job.division().start(int(job.given.segments)) - WIDTH || run.end == run.first)
            return false;
        const int last = (run.end - 1) / WIDTH;
        for (int pack = run.first / WIDTH; pack <= last; pack += 2) {
            const auto *packs = static_cast<const Rows *>(job.given.input);
            const Rows loaded[] = {packs[pack], packs[min(pack + 1, last)]};
#pragma unroll
            for (int i = 0; i < 2 * WIDTH; i++) {
                const unsigned row = unsigned(pack) * WIDTH + unsigned(i);
                if (row - unsigned(run.first) < unsigned(run.end - run.first))
                    states[0] = Rule::join(
                        job, states[0], Rule::term(loaded[i / WIDTH].each[i % WIDTH], 0, int(row)));
            }
        }
        return true;
    }

    DEVICE_INLINE void join_rows(const Job &job, Run run, int64_t column) {
        if constexpr (Rule::LOADS_INPUT && Rule::N == 1) {
            if (join_adjacent(job, run))
                return;
        }
        const int count = run.end - run.first;
        for (int done = 0; done < count; done += IN_FLIGHT) {
            int rows[IN_FLIGHT];
            typename Rule::Loaded loaded[IN_FLIGHT];
#pragma unroll
            for (int turn = 0; turn < IN_FLIGHT; turn++) {
                const int position = run.first + min(done + turn, count - 1);
                rows[turn] = job.order ? job.order[position] : position;
            }
#pragma unroll
            for (int turn = 0; turn < IN_FLIGHT; turn++)
                loaded[turn] = Rule::load(job, rows[turn], run.segment, column);
#pragma unroll
            for (int turn = 0; turn < IN_FLIGHT; turn++) {
#pragma unroll
                for (int i = 0; i < Rule::N; i++) {
                    if (done + turn < count)
                        states[i] =
                            Rule::join(job, states[i], Rule::term(loaded[turn], i, rows[turn]));
                }
            }
        }
    }

    // The last launch can meet several runs of them.
    DEVICE_INLINE void join_partials(const Job &job, Run run, int64_t column) {
        constexpr int AT_ONCE = sizeof(Folding) <= PACK_BYTES ? 8 : sizeof(Folding) <= 32 ? 4 : 2;
        const int bits = SEGMENT_RUN_BITS * job.level;
        const int count = ((run.end - run.first - 1) >> bits) + 1;
        const int64_t packs = job.given.columns / Rule::N;
        const Folding *partials = static_cast<const Folding *>(job.partials[job.level - 1]) +
                                  2 * packs * (run.first >> bits) + column / Rule::N;
        const bool leads = run.first == job.division().start(run.segment);
        Folding part;
        for (int done = 0; done < count; done += AT_ONCE) {
            Folding loaded[AT_ONCE];
#pragma unroll
            for (int turn = 0; turn < AT_ONCE; turn++) {
                const int at = min(done + turn, count - 1);
                loaded[turn] = partials[max(2 * at, int(leads)) * packs];
            }
#pragma unroll
            for (int turn = 0; turn < AT_ONCE; turn++) {
                if (done + turn < count)
                    part.join(job, loaded[turn]);
            }
            if ((done + AT_ONCE) % SPI_SEGMENT_RUN == 0 || done + AT_ONCE >= count) {
                join(job, part);
                part = Folding();
            }
        }
    }
};

// Unless it is given a number of blocks, the compiler saves registers by making loads wait for each
// other. Rows gain as much from the further blocks, but the few threads with partial sums do not.
template <typename Rule, bool OF_ROWS>
__global__ __launch_bounds__(ITEM_THREADS,
                             OF_ROWS ? 0 : 3) void fold(const __grid_constant__ Job job) {
    __shared__ Run runs[ITEM_THREADS];
    if (!find_runs(job, runs))
        return;
    const int64_t columns = job.given.columns;
    for (unsigned turn = 0; turn < unsigned(job.turns); turn++) {
        Position position;
        if (!job.tiling.find(&position, turn))
            continue;
        const Run run = runs[(turn * ITEM_THREADS + threadIdx.x) / job.tiling.width];
        if (run.segment < 0)
            continue;
        Folding<Rule> folding;
        if constexpr (OF_ROWS)
            folding.join_rows(job, run, position.column);
        else
            folding.join_partials(job, run, position.column);
        if (position.row < job.slots)
            static_cast<Folding<Rule> *>(
                job.partials[job.level])[(position.row * columns + position.column) / Rule::N] =
                folding;
        else
            Rule::finish(job, run.segment * columns + position.column, folding.states,
                         run.end - run.first);
    }
}

// Several turns share the wait for the block's runs. It has at most one item for each thread.
template <typename Rule>
cudaError_t launch_folds(const segment_job &job, cudaStream_t stream) {
    const spi_segments &given = job.given;
    const int64_t packs = given.columns / Rule::N;
    for (int64_t level = 0, to_finish = given.segments; to_finish > 0; level++) {
        const int64_t slots = segment_slots(given.rows, int(level));
        const int64_t items = slots + to_finish;
        const auto turns =
            int(smaller(divide_up(items * packs, AMPLE_THREADS), smaller(packs, MOST_TURNS)));
        RETURN_IF_FAILED(launch_rows(level == 0 ? fold<Rule, true> : fold<Rule, false>, items,
                                     given.columns, Rule::N, stream,
                                     Job{{job}, {}, slots, int(level), turns}, turns));
        to_finish = slots / 2;
    }
    return cudaSuccess;
}

template <template <typename, int> typename Rule>
cudaError_t reduce_by(const segment_job &job, cudaStream_t stream) {
    return with_format(job.given.dtype, [&](auto format) {
        using Format = decltype(format);
        if constexpr (Format::is_real) {
            if (are_packed<Format>(job.given.columns, {job.given.input, job.given.output}))
                return launch_folds<Rule<Format, FULL_PACK<Format>>>(job, stream);
        }
        return launch_folds<Rule<Format, 1>>(job, stream);
    });
}

template <bool OF_PRODUCTS>
cudaError_t sum_inner(const segment_job &job, cudaStream_t stream) {
    return with_real_format(job.given.dtype, [&](auto format) {
        return launch_folds<InnerSum<decltype(format), OF_PRODUCTS>>(job, stream);
    });
}

} // namespace

cudaError_t segments_fold(const segment_job *job, cudaStream_t stream) {
    switch (job->given.reduction) {
    case GEODET_REDUCTION_SUM:
        return reduce_by<Total>(*job, stream);
    case GEODET_REDUCTION_MEAN:
        return reduce_by<Mean>(*job, stream);
    case GEODET_REDUCTION_PRODUCT:
        return reduce_by<Product>(*job, stream);
    case GEODET_REDUCTION_MIN:
    case GEODET_REDUCTION_MAX:
        return reduce_by<Extreme>(*job, stream);
    }
    return cudaErrorNotSupported;
}

cudaError_t segments_sum_exponentials(const segment_job *job, cudaStream_t stream) {
    return sum_inner<false>(*job, stream);
}

cudaError_t segments_sum_products(const segment_job *job, cudaStream_t stream) {
    return sum_inner<true>(*job, stream);
}
