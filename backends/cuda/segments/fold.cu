// From rows to segments. A rule says what a row's terms are, how two join, and what is stored.
#include "rows.cuh"

namespace {

using Job = SegmentJob;

constexpr int IN_FLIGHT = 4; // rows that a thread loads before it adds any
constexpr int LAST_LEVEL = -1;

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
    int segment;
    int level;
    int64_t first;
    int64_t end;
};

DEVICE_INLINE Run whole_segment(const Job &job, int segment) {
    Run run = {segment, 0, job.starts[segment], job.starts[segment + 1]};
    while (run.end - run.first > run_length(run.level))
        run.level++;
    return run;
}

// The run of a slot; an empty one if it has none. Odd slots are for a segment's first.
DEVICE_INLINE Run run_in_slot(const Job &job, int64_t slot) {
    const int64_t length = run_length(job.level);
    const int64_t base = slot / 2 * length;
    const bool leads = slot % 2 == 1;
    const int64_t probe = !leads ? base : min(base + length, job.given.rows) - 1;
    const auto segment = int(job.order.sorted_keys[probe]);
    if (segment == job.given.segments)
        return {};
    const Run whole = whole_segment(job, segment);
    if (whole.level <= job.level || leads != (whole.first >= base))
        return {};
    const int64_t first = leads ? whole.first : base + (whole.first & (length - 1));
    return {segment, job.level, first, min(first + length, whole.end)};
}

template <typename Rule>
DEVICE_INLINE void fold_rows(const Job &job, Run run, int64_t column,
                             typename Rule::State (&states)[Rule::N]) {
    for (int64_t at = run.first; at < run.end; at += IN_FLIGHT) {
        int rows[IN_FLIGHT];
        typename Rule::Loaded loaded[IN_FLIGHT];
#pragma unroll
        for (int turn = 0; turn < IN_FLIGHT; turn++) {
            rows[turn] = job.order.sorted_values[min(at + turn, run.end - 1)];
            loaded[turn] = Rule::load(job, rows[turn], run.segment, column);
        }
#pragma unroll
        for (int turn = 0; turn < IN_FLIGHT; turn++) {
#pragma unroll
            for (int i = 0; i < Rule::N; i++) {
                if (at + turn < run.end)
                    states[i] = Rule::join(job, states[i], Rule::term(loaded[turn], i, rows[turn]));
            }
        }
    }
}

template <typename Rule>
DEVICE_INLINE void fold_partials(const Job &job, Run run, int64_t column,
                                 typename Rule::State (&states)[Rule::N]) {
    const auto *partials = static_cast<const typename Rule::State *>(job.partials[run.level - 1]);
    const int start = job.starts[run.segment];
    for (int64_t at = run.first; at < run.end; at += run_length(run.level - 1)) {
        const int64_t slot = 2 * (at >> SEGMENT_RUN_BITS * run.level) + int(at == start);
#pragma unroll
        for (int i = 0; i < Rule::N; i++)
            states[i] = Rule::join(job, states[i], partials[slot * job.given.columns + column + i]);
    }
}

template <typename Rule>
__global__ __launch_bounds__(ITEM_THREADS) void fold(const __grid_constant__ Job job) {
    Position position;
    if (!job.tiling.find(&position))
        return;
    const bool last = job.level == LAST_LEVEL;
    const Run run = last ? whole_segment(job, int(position.row)) : run_in_slot(job, position.row);
    if (!last && run.first >= run.end)
        return;
    typename Rule::State states[Rule::N];
#pragma unroll
    for (auto &state : states)
        state = Rule::start();
    if (run.level == 0)
        fold_rows<Rule>(job, run, position.column, states);
    else
        fold_partials<Rule>(job, run, position.column, states);
    const int64_t at = position.row * job.given.columns + position.column;
    if (last)
        return Rule::finish(job, at, states, int(run.end - run.first));
#pragma unroll
    for (int i = 0; i < Rule::N; i++)
        static_cast<typename Rule::State *>(job.partials[job.level])[at + i] = states[i];
}

template <typename Rule>
cudaError_t launch_folds(const segment_job &job, cudaStream_t stream) {
    const spi_segments &given = job.given;
    for (int level = 0; level < SEGMENT_LEVELS && segment_slots(given.rows, level) > 0; level++)
        RETURN_IF_FAILED(launch_rows(fold<Rule>, segment_slots(given.rows, level), given.columns,
                                     Rule::N, stream, Job{job, {}, level}));
    return launch_rows(fold<Rule>, given.segments, given.columns, Rule::N, stream,
                       Job{job, {}, LAST_LEVEL});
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

__global__ void make_keys(const __grid_constant__ Job job) {
    const int64_t row = item_number();
    if (row >= job.given.rows)
        return;
    const int segment = job.segment_of(row, true);
    job.order.keys[row] = uint32_t(segment < 0 ? job.given.segments : segment);
    job.order.values[row] = int(row);
}

} // namespace

cudaError_t segments_sort(const segment_job *job, cudaStream_t stream) {
    RETURN_IF_FAILED(launch_items(make_keys, job->given.rows, stream, Job{*job, {}, 0}));
    RETURN_IF_FAILED(sort_pairs(&job->order, stream));
    return find_starts(&job->order, job->given.segments, job->starts, stream);
}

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
