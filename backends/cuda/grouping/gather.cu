// Grouping and subtraction: one output row for each edge.
#include "neighbours.cuh"

namespace {

using Job = GroupingJob<spi_gathering>;

// Each load waits for its row, so a thread starts several before it stores any.
constexpr int TURNS = 4;

template <typename Format>
DEVICE_INLINE typename Format::Sum relative(const Job &job, int row, Position position) {
    using Sum = typename Format::Sum;
    const int64_t point = int64_t(row) * job.dims + position.column;
    const int64_t query = job.query_of(position.row) * job.dims + position.column;
    if (job.precision == GEODET_FLOAT64)
        return Sum(load_value<Float64>(job.points, point) -
                   load_value<Float64>(job.queries, query));
    return load_value<Float32>(job.points, point) - load_value<Float32>(job.queries, query);
}

template <typename Format, int N>
__global__ __launch_bounds__(ITEM_THREADS) void group(Job job) {
    Position spots[TURNS];
    int rows[TURNS];
    bool found[TURNS];
#pragma unroll
    for (int turn = 0; turn < TURNS; turn++) {
        found[turn] = job.tiling.find(&spots[turn], unsigned(turn));
        rows[turn] = found[turn] ? job.row_of(spots[turn].row, spots[turn].column) : -1;
    }
    Pack<Format, N> packs[TURNS] = {};
#pragma unroll
    for (int turn = 0; turn < TURNS; turn++) {
        const int64_t channel = spots[turn].column - job.dims;
        if (rows[turn] >= 0 && channel >= 0)
            packs[turn] =
                Pack<Format, N>::load(job.of.features, rows[turn] * job.of.channels + channel);
    }
#pragma unroll
    for (int turn = 0; turn < TURNS; turn++) {
        if (N == 1 && rows[turn] >= 0 && spots[turn].column < job.dims)
            packs[turn].set(0, relative<Format>(job, rows[turn], spots[turn]));
        if (found[turn])
            packs[turn].store(job.output,
                              spots[turn].row * job.tiling.columns + spots[turn].column);
    }
}

template <typename Format, int N>
__global__ __launch_bounds__(ITEM_THREADS) void subtract(Job job) {
    using Values = Pack<Format, N>;
    Position position;
    if (!job.tiling.find(&position))
        return;
    const int64_t channels = job.of.channels;
    const int row = job.row_of(position.row, position.column);
    Values result = {};
    if (row >= 0) {
        const Values centre =
            Values::load(job.centres, job.query_of(position.row) * channels + position.column);
        const Values feature = Values::load(job.of.features, row * channels + position.column);
#pragma unroll
        for (int i = 0; i < N; i++)
            result.set(i, centre.value(i) - feature.value(i));
    }
    result.store(job.output, position.row * channels + position.column);
}

} // namespace

geodet_status grouping_group(const spi_gathering *job, const spi_call *call) {
    return on_device(call, "grouping", [&](cudaStream_t) {
        const spi_neighbours &of = job->of;
        return with_real_format(of.dtype, [&](auto format) {
            using Format = decltype(format);
            constexpr int N = FULL_PACK<Format>;
            const bool packed =
                job->dims == 0 && are_packed<Format>(of.channels, {of.features, job->output});
            return launch_grouping(packed ? group<Format, N> : group<Format, 1>, of.queries * of.k,
                                   job->dims + of.channels, packed ? N : 1, *job, call, TURNS);
        });
    });
}

geodet_status grouping_subtract(const spi_gathering *job, const spi_call *call) {
    return on_device(call, "subtracting", [&](cudaStream_t) {
        const spi_neighbours &of = job->of;
        return with_real_format(of.dtype, [&](auto format) {
            using Format = decltype(format);
            constexpr int N = FULL_PACK<Format>;
            const bool packed =
                are_packed<Format>(of.channels, {of.features, job->centres, job->output});
            return launch_grouping(packed ? subtract<Format, N> : subtract<Format, 1>,
                                   of.queries * of.k, of.channels, packed ? N : 1, *job, call);
        });
    });
}
