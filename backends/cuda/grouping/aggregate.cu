// Weighted sums over neighbours, their gradients, and the weights that interpolate.
#include "neighbours.cuh"

namespace {

using Job = GroupingJob<spi_aggregation>;

// Of N channels from `column` on.
template <typename Format, int N>
class Channels {
  public:
    using Sum = typename Format::Sum;
    using Values = Pack<Format, N>;

    DEVICE_INLINE Channels(const Job &job, int64_t column) : job_(job), column_(column) {}

    DEVICE_INLINE Values of_row(const void *data, int64_t row) const {
        return Values::load(data, row * job_.of.channels + column_);
    }

    DEVICE_INLINE void values(int64_t edge, int row, Sum (&values)[N]) const {
        const Values feature = of_row(job_.of.features, row);
        const Values position = job_.positions ? of_row(job_.positions, edge) : Values{};
#pragma unroll
        for (int i = 0; i < N; i++)
            values[i] = job_.positions ? Format::add(feature.value(i), position.value(i))
                                       : feature.value(i);
    }

    // `first` is the column modulo the weights' width.
    DEVICE_INLINE void weights(int64_t edge, int64_t first, Sum (&weights)[N]) const {
#pragma unroll
        for (int i = 0; i < N; i++) {
            const int64_t at = edge * job_.width + first;
            weights[i] = job_.weight_dtype == job_.of.dtype
                             ? load_value<Format>(job_.weights, at)
                             : load_value<typename Format::Wide>(job_.weights, at);
            first = first + 1 == job_.width ? 0 : first + 1;
        }
    }

  private:
    const Job &job_;
    int64_t column_;
};

template <typename Format, int N>
__global__ __launch_bounds__(ITEM_THREADS) void aggregate(const __grid_constant__ Job job) {
    using Sum = typename Format::Sum;
    Position element;
    if (!job.tiling.find(&element))
        return;
    const Channels<Format, N> channels(job, element.column);
    const int64_t first = element.column % job.width;
    Sum sums[N] = {};
    for (int64_t edge = element.row * job.of.k; edge < (element.row + 1) * job.of.k; edge++) {
        const int row = job.row_of(edge, element.column);
        if (row < 0)
            continue;
        Sum values[N];
        Sum weights[N];
        channels.values(edge, row, values);
        channels.weights(edge, first, weights);
#pragma unroll
        for (int i = 0; i < N; i++)
            sums[i] = Format::add(sums[i], Format::multiply(values[i], weights[i]));
    }
    Pack<Format, N> result;
#pragma unroll
    for (int i = 0; i < N; i++)
        result.set(i, sums[i]);
    result.store(job.output, element.row * job.of.channels + element.column);
}

template <typename Format, int N>
__global__ __launch_bounds__(ITEM_THREADS) void value_gradient(const __grid_constant__ Job job) {
    Position element;
    if (!job.tiling.find(&element))
        return;
    Pack<Format, N> result = {};
    if (job.row_of(element.row, element.column) >= 0) {
        const Channels<Format, N> channels(job, element.column);
        const auto gradient = channels.of_row(job.result_gradient, job.query_of(element.row));
        typename Format::Sum weights[N];
        channels.weights(element.row, element.column % job.width, weights);
#pragma unroll
        for (int i = 0; i < N; i++)
            result.set(i, Format::multiply(gradient.value(i), weights[i]));
    }
    result.store(job.output, element.row * job.of.channels + element.column);
}

template <typename Format>
__global__ __launch_bounds__(ITEM_THREADS) void weight_gradient(const __grid_constant__ Job job) {
    Position element;
    if (!job.tiling.find(&element))
        return;
    const int row = job.row_of(element.row, element.column);
    const int64_t query = job.query_of(element.row);
    typename Format::Sum sum = 0;
    for (int64_t column = element.column; row >= 0 && column < job.of.channels;
         column += job.width) {
        const Channels<Format, 1> channel(job, column);
        typename Format::Sum value[1];
        channel.values(element.row, row, value);
        const auto gradient = channel.of_row(job.result_gradient, query).value(0);
        sum = Format::add(sum, Format::multiply(gradient, value[0]));
    }
    const int64_t at = element.row * job.width + element.column;
    if (job.weight_dtype == job.of.dtype)
        store_value<Format>(job.output, at, sum);
    else
        store_value<typename Format::Wide>(job.output, at, sum);
}

template <typename Format>
__global__ void interpolation_weights(spi_weighting job) {
    using Sum = typename Format::Sum;
    if (item_number() >= job.queries)
        return;
    const auto inverse = [&](int64_t at) {
        return Format::ratio(1, Format::add(load_value<Format>(job.distance, at), Sum(1e-8)));
    };
    const int64_t first = item_number() * job.k;
    Sum sum = 0;
    for (int64_t at = first; at < first + job.k; at++)
        sum = Format::add(sum, inverse(at));
    for (int64_t at = first; at < first + job.k; at++)
        store_value<Format>(job.weights, at, sum == 0 ? 0 : Format::ratio(inverse(at), sum));
}

} // namespace

geodet_status grouping_aggregate(const spi_aggregation *job, const spi_call *call) {
    return on_device(call, "aggregating", [&](cudaStream_t) {
        const spi_neighbours &of = job->of;
        return with_real_format(of.dtype, [&](auto format) {
            using Format = decltype(format);
            constexpr int N = FULL_PACK<Format>;
            const bool packed =
                are_packed<Format>(of.channels, {of.features, job->positions, job->output});
            return launch_grouping(packed ? aggregate<Format, N> : aggregate<Format, 1>, of.queries,
                                   of.channels, packed ? N : 1, *job, call);
        });
    });
}

geodet_status grouping_value_gradient(const spi_aggregation *job, const spi_call *call) {
    return on_device(call, "launching the values' gradient", [&](cudaStream_t) {
        const spi_neighbours &of = job->of;
        return with_real_format(of.dtype, [&](auto format) {
            using Format = decltype(format);
            constexpr int N = FULL_PACK<Format>;
            const bool packed =
                are_packed<Format>(of.channels, {job->result_gradient, job->output});
            return launch_grouping(packed ? value_gradient<Format, N> : value_gradient<Format, 1>,
                                   of.queries * of.k, of.channels, packed ? N : 1, *job, call);
        });
    });
}

geodet_status grouping_weight_gradient(const spi_aggregation *job, const spi_call *call) {
    return on_device(call, "launching the weights' gradient", [&](cudaStream_t) {
        return with_real_format(job->of.dtype, [&](auto format) {
            return launch_grouping(weight_gradient<decltype(format)>, job->of.queries * job->of.k,
                                   job->width, 1, *job, call);
        });
    });
}

geodet_status grouping_interpolation_weights(const spi_weighting *job, const spi_call *call) {
    return on_device(call, "weighting distances", [&](cudaStream_t stream) {
        return launch_items(job->precision == GEODET_FLOAT64 ? interpolation_weights<Float64>
                                                             : interpolation_weights<Float32>,
                            job->queries, stream, *job);
    });
}
