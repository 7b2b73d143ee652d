// Changes of resolution.
#include "common/row_tiling.cuh"
#include "orders.cuh"

namespace {

struct Job {
    spi_pixel_move given;
    int side_bits; // of the coarser nside
    RowTiling tiling;
};

// A thread has one pixel of the coarser map.
template <typename Format>
__global__ __launch_bounds__(ITEM_THREADS) void resize(const __grid_constant__ Job job) {
    const spi_pixel_move &given = job.given;
    Position position;
    if (!job.tiling.find(&position))
        return;
    const bool halves = given.to.nside < given.from.nside;
    const spi_healpix fine = halves ? given.from : given.to;
    const Place place = walk_faces(fine.order, position.column, job.side_bits);
    const int64_t first = position.row * job.tiling.columns;
    const int64_t whole = first + pixel_number(halves ? given.to : given.from, place);
    const auto factor = typename Format::Sum(given.factor);
    typename Format::Sum parts[4];
#pragma unroll
    for (int i = 0; i < 4; i++) {
        const int64_t quarter =
            4 * first + pixel_number(fine, {place.face, 2 * place.x + i % 2, 2 * place.y + i / 2});
        parts[i] = load_value<Format>(given.input, halves ? quarter : whole);
        if (!halves)
            store_value<Format>(given.output, quarter, Format::multiply(factor, parts[i]));
    }
    if (halves)
        store_value<Format>(
            given.output, whole,
            Format::multiply(factor, (parts[0] + parts[1]) + (parts[2] + parts[3])));
}

} // namespace

geodet_status pixels_resize(const spi_pixel_move *job, const spi_call *call) {
    return on_device(call, "resizing", [&](cudaStream_t stream) {
        const int64_t nside = smaller(job->from.nside, job->to.nside);
        return launch_rows(job->element_bytes == 8 ? resize<Float64> : resize<Float32>, job->batch,
                           12 * nside * nside, 1, stream, Job{*job, log2_up(nside), {}});
    });
}
