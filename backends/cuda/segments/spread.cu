// From segments back to rows.
#include "rows.cuh"

namespace {

struct Job : SegmentJob {
    RowTiling tiling;
};

template <typename Format, int N>
__global__ __launch_bounds__(ITEM_THREADS) void reduce_gradient(const __grid_constant__ Job job) {
    const spi_segments &given = job.given;
    Position position;
    if (!job.tiling.find(&position))
        return;
    const bool mean = given.reduction == GEODET_REDUCTION_MEAN;
    const int segment =
        job.segment_of(position.row, !mean && position.column == 0); // a mean's sort reports
    Pack<Format, N> result = {};
    if (segment >= 0) {
        const int64_t at = segment * given.columns + position.column;
        const int count =
            mean ? job.division().start(segment + 1) - job.division().start(segment) : 1;
        result = Pack<Format, N>::load(given.gradient, at);
#pragma unroll
        for (int i = 0; i < N; i++) {
            if (mean)
                result.set(i, Format::divide(result.value(i), count));
            else if (given.argument &&
                     read_number(given.argument, given.argument_dtype, at + i) != position.row)
                result.set_bits(i, 0);
        }
    }
    result.store(given.output, position.row * given.columns + position.column);
}

template <typename Format, bool GRADIENT>
__global__ __launch_bounds__(ITEM_THREADS) void softmax(const __grid_constant__ Job job) {
    using Sum = typename Format::Sum;
    const spi_segments &given = job.given;
    Position position;
    if (!job.tiling.find(&position))
        return;
    const int segment = job.segment_of(position.row, false);
    const int64_t at = position.row * given.columns + position.column;
    Sum result = 0;
    if (segment >= 0) {
        const Sum sum =
            static_cast<const Sum *>(job.sums)[segment * given.columns + position.column];
        result = GRADIENT
                     ? Format::multiply(load_value<Format>(given.input, at),
                                        load_value<Format>(given.gradient, at) - sum)
                     : Format::ratio(
                           softmax_term<Format>(job, position.row, segment, position.column), sum);
    }
    store_value<Format>(given.output, at, result);
}

} // namespace

cudaError_t segments_spread(const segment_job *job, spi_segment_step step, cudaStream_t stream) {
    const spi_segments &given = job->given;
    return with_real_format(given.dtype, [&](auto format) {
        using Format = decltype(format);
        const auto over_rows = [&](void (*kernel)(Job), int pack) {
            return launch_rows(kernel, given.rows, given.columns, pack, stream, Job{{*job}, {}});
        };
        if (step != SPI_SEGMENT_REDUCE_GRADIENT)
            return over_rows(
                step == SPI_SEGMENT_SOFTMAX ? softmax<Format, false> : softmax<Format, true>, 1);
        if (are_packed<Format>(given.columns, {given.gradient, given.output}))
            return over_rows(reduce_gradient<Format, FULL_PACK<Format>>, FULL_PACK<Format>);
        return over_rows(reduce_gradient<Format, 1>, 1);
    });
}
