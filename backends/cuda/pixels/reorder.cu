// Changes of order.
#include "common/row_tiling.cuh"
#include "orders.cuh"

#include <cstring>

namespace {

struct Job {
    spi_pixel_move given;
    int side_bits;
    int64_t words; // in an element
    RowTiling tiling;
};

constexpr int WIDEST_ACCESS = 16;

template <int BYTES>
struct alignas(BYTES < WIDEST_ACCESS ? BYTES : WIDEST_ACCESS) Word {
    std::conditional_t<BYTES == 1, uint8_t, std::conditional_t<BYTES == 2, uint16_t, uint32_t>>
        parts[(BYTES + 3) / 4];
};

// For small faces, and for elements of several words. A row of the tiling is a pixel of a map.
template <int BYTES>
__global__ __launch_bounds__(ITEM_THREADS) void move_words(const __grid_constant__ Job job) {
    const spi_pixel_move &given = job.given;
    Position position;
    if (!job.tiling.find(&position))
        return;
    const int64_t pixel = position.row % (int64_t(12) << 2 * job.side_bits);
    const Place place = walk_faces(given.to.order, pixel, job.side_bits);
    const auto at = [&](spi_healpix grid) {
        return (position.row - pixel + pixel_number(grid, place)) * job.words + position.column;
    };
    static_cast<Word<BYTES> *>(given.output)[at(given.to)] =
        static_cast<const Word<BYTES> *>(given.input)[at(given.from)];
}

constexpr int RUN = 4; // pixels that a thread stores at once
constexpr int TILE_WIDTH = 64;
constexpr int TILE_ROWS = ITEM_THREADS * RUN / TILE_WIDTH;
constexpr int TILE_MAPS = 4; // with more, neighbouring blocks drift apart and miss the cache
constexpr int SMALLEST_TILED_BITS = 6;
constexpr int LARGEST_TILED_BITS = 14; // so that a map's pixels count in 32 bits

// Where a thread's run is in a tile of rows. A warp has 8 rows of 16 pixels.
DEVICE_INLINE int column_in_tile() {
    return int(threadIdx.x % 4 + threadIdx.x / WARP % 4 * 4) * RUN;
}

DEVICE_INLINE int row_in_tile() {
    return int(threadIdx.x % WARP / 4 + threadIdx.x / WARP / 4 * 8);
}

// A tile's rows are parts of one quarter of neighbouring rings. They start and end on multiples of
// 32 bytes, since a sector that two blocks write costs twice as much. False past a quarter's end.
template <int BYTES>
DEVICE_INLINE bool run_in_ring(int side_bits, BlockIndex &block, uint32_t *pixel,
                               Place (&places)[RUN]) {
    constexpr uint32_t SECTOR = BYTES * RUN < 32 ? 32 / BYTES : RUN;
    const int nside = 1 << side_bits;
    const int along = block.take(nside / TILE_WIDTH) * TILE_WIDTH + column_in_tile();
    const int quadrant = block.take(4);
    int ring = block.take(4 * nside / TILE_ROWS) * TILE_ROWS + row_in_tile() + 1;
    const auto start = [&] { return ring_start<uint32_t>(nside, ring); };
    const int quarter = min(min(ring, 4 * nside - ring), nside);
    const uint32_t first = start() + quadrant * quarter;
    *pixel = first / SECTOR * SECTOR + along;
    if (*pixel >= (first + quarter) / SECTOR * SECTOR)
        return false;
    while (*pixel < start())
        ring--;
#pragma unroll
    for (int i = 0; i < RUN; i++)
        places[i] = place_on_ring(side_bits, ring, int(*pixel - start()) + i);
    return true;
}

DEVICE_INLINE void run_in_nest(int side_bits, BlockIndex &block, uint32_t *pixel,
                               Place (&places)[RUN]) {
    *pixel = (block.take((3 << 2 * side_bits) / ITEM_THREADS) * ITEM_THREADS + threadIdx.x) * RUN;
    const uint32_t in_face = *pixel & ((1U << 2 * side_bits) - 1);
#pragma unroll
    for (int i = 0; i < RUN; i++)
        places[i] = {int(*pixel >> 2 * side_bits), even_bits(in_face) + i % 2,
                     even_bits(in_face >> 1) + i / 2};
}

DEVICE_INLINE void run_in_xy(geodet_order order, int side_bits, BlockIndex &block, uint32_t *pixel,
                             Place (&places)[RUN]) {
    const int nside = 1 << side_bits;
    const int column = block.take(nside / TILE_WIDTH) * TILE_WIDTH + column_in_tile();
    const int row = block.take(12 * nside / TILE_ROWS) * TILE_ROWS + row_in_tile();
    *pixel = (uint32_t(row) << side_bits) + column;
#pragma unroll
    for (int i = 0; i < RUN; i++)
        places[i] = place_of_number(order, *pixel + i, side_bits);
}

// Threads write whole sectors in the output's order. A block's pixels lie close together on the
// sphere, so the cache turns its scattered reads into whole lines.
template <int BYTES>
__global__ __launch_bounds__(ITEM_THREADS) void move_tiles(const __grid_constant__ Job job) {
    const spi_pixel_move &given = job.given;
    BlockIndex block;
    uint32_t pixel = 0;
    Place places[RUN];
    if (given.to.order == GEODET_ORDER_NEST)
        run_in_nest(job.side_bits, block, &pixel, places);
    else if (given.to.order != GEODET_ORDER_RING)
        run_in_xy(given.to.order, job.side_bits, block, &pixel, places);
    else if (!run_in_ring<BYTES>(job.side_bits, block, &pixel, places))
        return;
    uint32_t sources[RUN];
#pragma unroll
    for (int i = 0; i < RUN; i++)
        sources[i] = pixel_number<uint32_t>(given.from, places[i]);

    const int64_t map_pixels = int64_t(12) << 2 * job.side_bits;
    const int64_t first = int64_t(block.rest()) * TILE_MAPS;
    const auto *input = static_cast<const Word<BYTES> *>(given.input) + first * map_pixels;
    auto *output = static_cast<Word<BYTES> *>(given.output) + first * map_pixels + pixel;
#pragma unroll 1
    for (int left = int(min(given.batch - first, int64_t(TILE_MAPS))); left > 0; left--) {
        Word<BYTES> parts[RUN];
#pragma unroll
        for (int i = 0; i < RUN; i++)
            parts[i] = input[sources[i]];
        Word<BYTES * RUN> run;
        memcpy(&run, parts, sizeof run);
        *reinterpret_cast<Word<BYTES * RUN> *>(output) = run;
        input += map_pixels;
        output += map_pixels;
    }
}

template <int BYTES>
cudaError_t launch_moves(Job job, cudaStream_t stream) {
    job.words = job.given.element_bytes / BYTES;
    const int64_t pixels = int64_t(12) << 2 * job.side_bits;
    if constexpr (BYTES <= 8) {
        if (job.words == 1 && job.side_bits >= SMALLEST_TILED_BITS &&
            job.side_bits <= LARGEST_TILED_BITS &&
            uintptr_t(job.given.output) % alignof(Word<BYTES * RUN>) == 0) {
            // The tiles of RING cover 4 nside rings as if all were of full length.
            const int64_t area = job.given.to.order == GEODET_ORDER_RING ? pixels / 3 * 4 : pixels;
            return launch(move_tiles<BYTES>,
                          area / TILE_WIDTH / TILE_ROWS * divide_up(job.given.batch, TILE_MAPS),
                          ITEM_THREADS, stream, job);
        }
    }
    return launch_rows(move_words<BYTES>, job.given.batch * pixels, job.words, 1, stream, job);
}

} // namespace

geodet_status pixels_reorder(const spi_pixel_move *job, const spi_call *call) {
    return on_device(call, "reordering", [&](cudaStream_t stream) {
        const int64_t nside = job->from.nside;
        if (job->from.order == job->to.order)
            return cudaMemcpyAsync(job->output, job->input,
                                   size_t(job->batch * 12 * nside * nside * job->element_bytes),
                                   cudaMemcpyDefault, stream);
        const Job launched = {*job, log2_up(nside), 0, {}};
        const uintptr_t sizes =
            uintptr_t(job->element_bytes) | uintptr_t(job->input) | uintptr_t(job->output);
        return (sizes % 16 == 0  ? launch_moves<16>
                : sizes % 8 == 0 ? launch_moves<8>
                : sizes % 4 == 0 ? launch_moves<4>
                : sizes % 2 == 0 ? launch_moves<2>
                                 : launch_moves<1>)(launched, stream);
    });
}
