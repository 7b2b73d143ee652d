// Padding HEALPix's faces, and its gradient.
//
// A block builds a tile of the output in shared memory, and writes it in whole vectors, which the
// padded rows are out of step with. The pixels near the edges have a loop of their own, so that
// their arithmetic keeps no other thread waiting.
#include "borders.cuh"
#include "common/formats.cuh"
#include "spi_pixels.h"

namespace {

constexpr int THREADS = 256;
constexpr int TURNS = 4; // vectors of a thread
constexpr int VECTOR_BYTES = 16;

// For numbers below 2^31.
struct Divisor {
    int value;
    int shift;
    uint32_t factor;

    DEVICE_INLINE int divide(int number) const {
        return int(uint64_t(uint32_t(number)) * factor >> shift);
    }
    // Leaves the remainder.
    DEVICE_INLINE int take(int &number) const {
        const int quotient = divide(number);
        number -= quotient * value;
        return quotient;
    }
};

Divisor divisor_of(int64_t given) {
    const int64_t value = larger(given, 1);
    const int shift = 31 + log2_up(value);
    return {int(value), shift, uint32_t(divide_up(int64_t(1) << shift, value))};
}

// Squares that lie end to end, each an inside with a rim around it. Lengths are in units.
struct Squares {
    Divisor size;
    Divisor row;
    Divisor rim_size;
    Divisor rim_in_row; // of one that crosses the inside
    int width;          // in rows
    int inside;         // in rows
    int inside_row;

    DEVICE_INLINE int inside_before(int offset) const {
        const int square = size.take(offset);
        const int rows = row.take(offset) - width;
        const int own = min(max(offset - rim_in_row.value / 2, 0), inside_row);
        return (square * inside + min(max(rows, 0), inside)) * inside_row +
               (rows >= 0 && rows < inside ? own : 0);
    }

    // The offset of a unit of one square's rim.
    DEVICE_INLINE int rim_offset(int number) const {
        const int beyond = number - width * row.value + rim_in_row.value / 2;
        return number + min(rim_in_row.divide(max(beyond, 0)), inside) * inside_row;
    }
};

Squares squares_of(int64_t side, int64_t width, int64_t depth) {
    const int64_t inside = larger(side - 2 * width, 0);
    return {divisor_of(side * side * depth),
            divisor_of(side * depth),
            divisor_of((side * side - inside * inside) * depth),
            divisor_of(2 * width * depth),
            int(width),
            int(inside),
            int(inside * depth)};
}

struct Job {
    const void *input;
    void *output;
    Squares padded;
    Squares plain;
    Divisor depth;
    Divisor channels;
    int nside;
    int width;
    int64_t units; // of the output
    // If a face's channels take many tiles, the twelve faces advance together, so that the borders
    // are read while they are in the cache. Then these are a face's units, and its blocks.
    int64_t slab;
    int slab_blocks;
};

// A unit is a pixel's element, or a vector of them. A vector never straddles two rows of a face.
template <typename Format, int LANES, int UNITS>
struct Tile {
    using Stored = typename Format::Stored;
    struct alignas(LANES * sizeof(Stored)) Unit {
        Stored lanes[LANES];
    };
    struct alignas(UNITS * sizeof(Unit)) Vector {
        Unit units[UNITS];
    };
    static constexpr int SIZE = THREADS * TURNS * UNITS;

    class Sum {
      public:
        DEVICE_INLINE Sum() {
            for (auto &sum : sums_)
                sum = Format::zero();
        }
        DEVICE_INLINE void add(Unit term, bool halved) {
#pragma unroll
            for (int i = 0; i < LANES; i++) {
                const auto value = Format::widen(typename Format::Bits(term.lanes[i]) << PADDING<Format>);
                sums_[i] = Format::add(sums_[i], halved ? Format::multiply(value, 0.5) : value);
            }
        }
        DEVICE_INLINE Unit rounded() const {
            Unit unit;
#pragma unroll
            for (int i = 0; i < LANES; i++)
                unit.lanes[i] = Stored(Format::round(sums_[i]) >> PADDING<Format>);
            return unit;
        }

      private:
        typename Format::Sum sums_[LANES];
    };

    const Job &job;
    const Squares &squares; // of the output
    int64_t start;
    int first_plane; // a plane is one channel of one face
    int low;         // these two count from that plane's start
    int high;

    DEVICE_INLINE Tile(const Job &given, const Squares &output)
        : job(given), squares(output), start(int64_t(blockIdx.x) * SIZE) {
        int64_t end = job.units;
        if (job.slab) {
            BlockIndex block;
            const int face = block.take(12);
            const int64_t tile = block.take(job.slab_blocks);
            const int64_t slab_start = (12 * int64_t(block.rest()) + face) * job.slab;
            start = ((slab_start + SIZE - 1) / SIZE + tile) * SIZE;
            end = start < slab_start + job.slab ? end : 0;
        }
        first_plane = int(uint64_t(start) / uint32_t(squares.size.value));
        low = int(start - int64_t(first_plane) * squares.size.value);
        high = low + int(max(min(end - start, int64_t(SIZE)), int64_t(0)));
    }

    // Gives each unit's offset, its spot on a face whose first row is `first`, and a function that
    // reads that unit of any spot of the same sphere and channel.
    template <typename Visit>
    DEVICE_INLINE void for_rim(int first, const Squares &input, Visit visit) const {
        const int end = high - squares.inside_before(high);
        for (int number = low - squares.inside_before(low) + int(threadIdx.x); number < end;
             number += THREADS) {
            int within = number;
            const int planes = squares.rim_size.take(within);
            const int offset = squares.rim_offset(within);
            int unit = offset;
            const int row = squares.row.take(unit);
            const int column = job.depth.take(unit);
            const int face = job.channels.divide(first_plane + planes) % 12;
            const int first_face = first_plane + planes - face * job.channels.value;
            const int margin = first + job.width; // of the input
            visit(planes * squares.size.value + offset, Spot{face, row + first, column + first},
                  [&](Spot at) {
                      const int plane = first_face + at.face * job.channels.value;
                      const int place = (at.row + margin) * input.row.value +
                                        (at.column + margin) * job.depth.value + unit;
                      return static_cast<const Unit *>(job.input)[int64_t(plane) * input.size.value + place];
                  });
        }
    }

    // From a unit of the unpadded faces to the same one of the padded.
    DEVICE_INLINE int padded_offset(int offset) const {
        const int planes = job.plain.size.take(offset);
        const int row = job.plain.row.take(offset);
        return planes * job.padded.size.value + (row + job.width) * job.padded.row.value +
               job.width * job.depth.value + offset;
    }

    DEVICE_INLINE void write(const Vector *vectors) const {
        __syncthreads();
        Vector *output = static_cast<Vector *>(job.output) + start / UNITS;
#pragma unroll
        for (int i = int(threadIdx.x), turn = 0; turn < TURNS; turn++, i += THREADS)
            if (i * UNITS < high - low)
                output[i] = vectors[i];
    }
};

template <typename Format, int LANES, int UNITS>
__global__ __launch_bounds__(THREADS) void pad_faces(const __grid_constant__ Job job) {
    using Own = Tile<Format, LANES, UNITS>;
    using Vector = typename Own::Vector;
    // With room for a vector that reaches over either end.
    __shared__ Vector room[THREADS * TURNS + 2];
    const Own tile(job, job.padded);
    if (tile.high == tile.low)
        return;
    auto *units = reinterpret_cast<typename Own::Unit *>(room + 1);
    const Vector *input = static_cast<const Vector *>(job.input) +
                          int64_t(tile.first_plane) * (job.plain.size.value / UNITS);
    const int first = job.padded.inside_before(tile.low) / UNITS + int(threadIdx.x);
    const int end = (job.padded.inside_before(tile.high) + UNITS - 1) / UNITS;
    const auto place = [&](int i, const Vector &vector) {
        const int offset = tile.padded_offset(i * UNITS) - tile.low;
#pragma unroll
        for (int k = 0; k < UNITS; k++)
            units[offset + k] = vector.units[k];
    };
    Vector read[TURNS];
#pragma unroll
    for (int turn = 0; turn < TURNS; turn++)
        if (first + turn * THREADS < end)
            read[turn] = input[first + turn * THREADS];
    const Borders borders(job.nside, job.width);
    tile.for_rim(-job.width, job.plain, [&](int offset, Spot at, auto unit_at) {
        Spot origins[2];
        const bool is_mean = borders.find_origins(at, origins[0], origins[1]);
        auto unit = unit_at(origins[0]);
        if (is_mean) {
            typename Own::Sum sum;
            sum.add(unit, true);
            sum.add(unit_at(origins[1]), true);
            unit = sum.rounded();
        }
        units[offset - tile.low] = unit;
    });
#pragma unroll
    for (int turn = 0; turn < TURNS; turn++)
        if (first + turn * THREADS < end)
            place(first + turn * THREADS, read[turn]);
    if (const int spare = first + TURNS * THREADS; spare < end)
        place(spare, input[spare]);
    tile.write(room + 1);
}

// The sum over a pixel's copies, in the order of memory.
template <typename Sum, typename Read>
DEVICE_INLINE auto sum_copies(const Job &job, Spot pixel, Read unit_at) {
    const Borders borders(job.nside, job.width);
    const bool near[] = {borders.is_near(pixel.row, -1), borders.is_near(pixel.row, 1),
                         borders.is_near(pixel.column, -1), borders.is_near(pixel.column, 1)};
    Sum sum;
    if (int(near[0]) + int(near[1]) + int(near[2]) + int(near[3]) == 1) { // any order will do for two
        sum.add(unit_at(pixel), false);
        sum.add(unit_at(borders.cross(pixel, int(near[1]) - int(near[0]), int(near[3]) - int(near[2]))),
                false);
        return sum.rounded();
    }
    // A key has the face, the row and the column, and then whether it is a half.
    constexpr int64_t NONE = INT64_MAX;
    for (int64_t done = -1;;) {
        int64_t next = NONE;
        borders.for_each_copy(pixel, [&](Spot at, bool halved) {
            const int64_t key = int64_t(at.face) << 32 | uint32_t(at.row + job.width) << 16 |
                                uint32_t(at.column + job.width) << 1 | uint32_t(halved);
            next = key > done ? min(next, key) : next;
        });
        if (next == NONE)
            return sum.rounded();
        sum.add(unit_at({int(next >> 32), int(next >> 16 & 0xFFFF) - job.width,
                         int(next >> 1 & 0x7FFF) - job.width}),
                next & 1);
        done = next;
    }
}

template <typename Format, int LANES, int UNITS>
__global__ __launch_bounds__(THREADS) void unpad_faces(const __grid_constant__ Job job) {
    using Own = Tile<Format, LANES, UNITS>;
    using Unit = typename Own::Unit;
    __shared__ typename Own::Vector room[THREADS * TURNS];
    const Own tile(job, job.plain);
    if (tile.high == tile.low)
        return;
    const Unit *input =
        static_cast<const Unit *>(job.input) + int64_t(tile.first_plane) * job.padded.size.value;
    typename Own::Vector read[TURNS];
#pragma unroll
    for (int turn = 0; turn < TURNS; turn++) {
        const int offset = tile.low + (int(threadIdx.x) + turn * THREADS) * UNITS;
        const Unit *from = input + tile.padded_offset(min(offset, tile.high - UNITS));
#pragma unroll
        for (int k = 0; k < UNITS; k++)
            read[turn].units[k] = from[k];
    }
#pragma unroll
    for (int turn = 0; turn < TURNS; turn++)
        room[threadIdx.x + turn * THREADS] = read[turn];
    __syncthreads();
    tile.for_rim(0, job.padded, [&](int offset, Spot pixel, auto unit_at) {
        reinterpret_cast<Unit *>(room)[offset - tile.low] =
            sum_copies<typename Own::Sum>(job, pixel, unit_at);
    });
    tile.write(room);
}

template <typename Format, int LANES, int UNITS>
cudaError_t launch_tiles(const spi_padding &given, cudaStream_t stream) {
    constexpr int64_t SIZE = Tile<Format, LANES, UNITS>::SIZE;
    const int64_t depth = given.depth / LANES;
    Job job = {given.input,
               given.output,
               squares_of(given.nside + 2 * given.width, given.width, depth),
               squares_of(given.nside, given.width, depth),
               divisor_of(depth),
               divisor_of(given.channels),
               int(given.nside),
               int(given.width),
               0,
               0,
               0};
    const int64_t slab = given.channels * (given.gradient ? job.plain : job.padded).size.value;
    job.units = 12 * given.spheres * slab;
    int64_t blocks = divide_up(job.units, SIZE);
    if (given.channels > 1 && slab >= 16 * SIZE) {
        job.slab = slab;
        job.slab_blocks = int(divide_up(slab, SIZE));
        blocks = 12 * given.spheres * job.slab_blocks;
    }
    return launch(given.gradient ? unpad_faces<Format, LANES, UNITS> : pad_faces<Format, LANES, UNITS>,
                  blocks, THREADS, stream, job);
}

} // namespace

geodet_status pixels_pad(const spi_padding *job, const spi_call *call) {
    return on_device(call, "padding faces", [&](cudaStream_t stream) {
        return with_real_format(job->dtype, [&](auto format) {
            using Format = decltype(format);
            constexpr int ELEMENTS = VECTOR_BYTES / sizeof(typename Format::Stored);
            const auto addresses =
                reinterpret_cast<uintptr_t>(job->input) | reinterpret_cast<uintptr_t>(job->output);
            if (addresses % VECTOR_BYTES != 0 || job->nside * job->depth % ELEMENTS != 0)
                return launch_tiles<Format, 1, 1>(*job, stream);
            return job->depth % ELEMENTS == 0 ? launch_tiles<Format, ELEMENTS, 1>(*job, stream)
                                              : launch_tiles<Format, 1, ELEMENTS>(*job, stream);
        });
    });
}
