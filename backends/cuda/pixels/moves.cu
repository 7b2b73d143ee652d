// Changes of order and of resolution.
#include "../sheet.cuh"
#include "orders.cuh"

namespace {

struct Job {
    spi_pixel_move given;
    int side_bits; // of the coarser nside
    int64_t words; // in an element
    int64_t maps_each;
    Sheet sheet;
};

template <int BYTES>
struct alignas(BYTES) Word {
    std::conditional_t<BYTES == 1, uint8_t, std::conditional_t<BYTES == 2, uint16_t, uint32_t>>
        parts[(BYTES + 3) / 4];
};

// For small faces, and for elements of several words. A row of the sheet is a pixel of a map.
template <int BYTES>
__global__ __launch_bounds__(ITEM_THREADS) void move_words(const __grid_constant__ Job job) {
    const spi_pixel_move &given = job.given;
    Spot spot;
    if (!job.sheet.find(&spot))
        return;
    const int64_t pixel = spot.row % (int64_t(12) << 2 * job.side_bits);
    const Place place = walk_faces(given.to.order, pixel, job.side_bits);
    const auto at = [&](spi_healpix grid) {
        return (spot.row - pixel + pixel_number(grid, place)) * job.words + spot.column;
    };
    static_cast<Word<BYTES> *>(given.output)[at(given.to)] =
        static_cast<const Word<BYTES> *>(given.input)[at(given.from)];
}

constexpr int TILE_BITS = 6;
constexpr int TILE = 1 << TILE_BITS;
constexpr int TILE_THREADS = 512;
constexpr int EACH = TILE * TILE / TILE_THREADS;
constexpr int PITCH = TILE + 8;        // no bank conflicts along rows, diagonals or NEST's blocks
constexpr int LARGEST_TILED_BITS = 14; // so that a map's pixels count in 32 bits

// A block moves one square of a face through shared memory, so that both sides coalesce. It works
// out the addresses once, for several maps.
template <int BYTES>
__global__ __launch_bounds__(TILE_THREADS, 2) void move_tiles(const __grid_constant__ Job job) {
    __shared__ Word<BYTES> tile[TILE * PITCH];
    const spi_pixel_move &given = job.given;
    BlockIndex block;
    const int across = 1 << (job.side_bits - TILE_BITS);
    const Place corner = {0, block.take(across) * TILE, block.take(across) * TILE};
    const int face = block.take(12);
    uint32_t pixels[2][EACH];
    uint32_t cells[EACH] = {}; // of both sides, in 16 bits each
#pragma unroll
    for (int side = 0; side < 2; side++) {
        const spi_healpix grid = side ? given.to : given.from;
#pragma unroll
        for (int i = 0; i < EACH; i++) {
            const Place own =
                walk_square(grid.order, i * TILE_THREADS + int(threadIdx.x), TILE_BITS);
            pixels[side][i] =
                uint32_t(pixel_number(grid, {face, corner.x + own.x, corner.y + own.y}));
            cells[i] |= uint32_t(own.y * PITCH + own.x) << 16 * side;
        }
    }
    const int64_t first = block.rest() * job.maps_each;
    const int64_t end = min(first + job.maps_each, given.batch);
    const int64_t map_pixels = int64_t(12) << 2 * job.side_bits;
    Word<BYTES> ahead[EACH];
    const auto fetch = [&](int64_t map) {
        const auto *input = static_cast<const Word<BYTES> *>(given.input) + map * map_pixels;
#pragma unroll
        for (int i = 0; i < EACH; i++)
            ahead[i] = input[pixels[0][i]];
    };
    fetch(first);
    for (int64_t map = first; map < end; map++) {
#pragma unroll
        for (int i = 0; i < EACH; i++)
            tile[cells[i] & 0xFFFF] = ahead[i];
        if (map + 1 < end)
            fetch(map + 1);
        __syncthreads();
        auto *output = static_cast<Word<BYTES> *>(given.output) + map * map_pixels;
#pragma unroll
        for (int i = 0; i < EACH; i++)
            output[pixels[1][i]] = tile[cells[i] >> 16];
        __syncthreads();
    }
}

template <int BYTES>
cudaError_t launch_moves(Job job, cudaStream_t stream) {
    job.words = job.given.element_bytes / BYTES;
    const int64_t pixels = int64_t(12) << 2 * job.side_bits;
    if constexpr (BYTES <= 8) {
        if (job.words == 1 && job.side_bits >= TILE_BITS && job.side_bits <= LARGEST_TILED_BITS) {
            constexpr int ENOUGH_BLOCKS = 2048;
            const int64_t tiles = pixels >> 2 * TILE_BITS;
            job.maps_each = divide_up(job.given.batch, divide_up(ENOUGH_BLOCKS, tiles));
            return launch(move_tiles<BYTES>, tiles * divide_up(job.given.batch, job.maps_each),
                          TILE_THREADS, stream, job);
        }
    }
    return launch_sheet(move_words<BYTES>, job.given.batch * pixels, job.words, 1, stream, job);
}

// A thread has one pixel of the coarser map.
template <typename Format>
__global__ __launch_bounds__(ITEM_THREADS) void resize(const __grid_constant__ Job job) {
    const spi_pixel_move &given = job.given;
    Spot spot;
    if (!job.sheet.find(&spot))
        return;
    const bool halves = given.to.nside < given.from.nside;
    const spi_healpix fine = halves ? given.from : given.to;
    const Place place = walk_faces(fine.order, spot.column, job.side_bits);
    const int64_t first = spot.row * job.sheet.columns;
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

cudaError_t pixels_reorder(const spi_pixel_move *given, cudaStream_t stream) {
    const int64_t nside = given->from.nside;
    if (given->from.order == given->to.order)
        return cudaMemcpyAsync(given->output, given->input,
                               size_t(given->batch * 12 * nside * nside * given->element_bytes),
                               cudaMemcpyDefault, stream);
    const Job job = {*given, log2_up(nside), 0, 0, {}};
    const uintptr_t sizes =
        uintptr_t(given->element_bytes) | uintptr_t(given->input) | uintptr_t(given->output);
    return (sizes % 16 == 0  ? launch_moves<16>
            : sizes % 8 == 0 ? launch_moves<8>
            : sizes % 4 == 0 ? launch_moves<4>
            : sizes % 2 == 0 ? launch_moves<2>
                             : launch_moves<1>)(job, stream);
}

cudaError_t pixels_resize(const spi_pixel_move *given, cudaStream_t stream) {
    const int64_t nside = smaller(given->from.nside, given->to.nside);
    return launch_sheet(given->element_bytes == 8 ? resize<Float64> : resize<Float32>, given->batch,
                        12 * nside * nside, 1, stream, Job{*given, log2_up(nside), 0, 0, {}});
}
