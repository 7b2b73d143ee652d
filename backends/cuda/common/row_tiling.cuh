// Threads over the elements of contiguous rows of any length, a pack of them at a time.
#pragma once

#include "formats.cuh"

constexpr int PACK_BYTES = 16;

template <typename Format>
constexpr int FULL_PACK = PACK_BYTES / int(sizeof(typename Format::Stored));

template <typename Format, int N>
struct alignas(N * sizeof(typename Format::Stored)) Pack {
    using Stored = typename Format::Stored;
    using Bits = typename Format::Bits;
    Stored stored[N];

    static DEVICE_INLINE Pack load(const void *data, int64_t at) {
        return *reinterpret_cast<const Pack *>(static_cast<const Stored *>(data) + at);
    }
    DEVICE_INLINE void store(void *data, int64_t at) const {
        *reinterpret_cast<Pack *>(static_cast<Stored *>(data) + at) = *this;
    }
    DEVICE_INLINE Bits bits(int i) const { return Bits(stored[i]) << PADDING<Format>; }
    DEVICE_INLINE typename Format::Sum value(int i) const { return Format::widen(bits(i)); }
    DEVICE_INLINE void set_bits(int i, Bits pattern) {
        stored[i] = Stored(pattern >> PADDING<Format>);
    }
    DEVICE_INLINE void set(int i, typename Format::Sum number) {
        set_bits(i, Format::round(number));
    }
};

template <typename Format>
DEVICE_INLINE typename Format::Sum load_value(const void *data, int64_t at) {
    return Pack<Format, 1>::load(data, at).value(0);
}

template <typename Format>
DEVICE_INLINE void store_value(void *data, int64_t at, typename Format::Sum value) {
    Pack<Format, 1> pack;
    pack.set(0, value);
    pack.store(data, at);
}

// Whether rows of that length, in those arrays, are whole aligned packs.
template <typename Format>
bool are_packed(int64_t columns, std::initializer_list<const void *> arrays) {
    uintptr_t addresses = 0;
    for (const void *array : arrays)
        addresses |= uintptr_t(array);
    return columns % FULL_PACK<Format> == 0 && addresses % PACK_BYTES == 0;
}

struct Position {
    int64_t row;
    int64_t column;
};

// A block takes `height` rows of `width` packs, so few threads idle whatever the rows' length.
struct RowTiling {
    int64_t rows;
    int64_t columns;
    int pack;
    unsigned width;
    unsigned height;
    int blocks_across;

    // A thread has several turns if the launch says so.
    DEVICE_INLINE bool find(Position *position, unsigned turn = 0) const {
        BlockIndex block;
        const unsigned own = turn * ITEM_THREADS + threadIdx.x;
        position->column = (int64_t(block.take(blocks_across)) * width + own % width) * pack;
        position->row = int64_t(block.rest()) * height + own / width;
        return own / width < height && position->row < rows && position->column < columns;
    }
};

// The job has `tiling`, which this fills in.
template <typename Job>
cudaError_t launch_rows(void (*kernel)(Job), int64_t rows, int64_t columns, int pack,
                        cudaStream_t stream, Job job, int turns = 1) {
    const int64_t area = int64_t(turns) * ITEM_THREADS;
    const int64_t across = divide_up(columns / pack, area);
    const int64_t width = divide_up(columns / pack, across);
    job.tiling = {rows, columns, pack, unsigned(width), unsigned(area / width), int(across)};
    return launch(kernel, across * divide_up(rows, area / width), ITEM_THREADS, stream, job);
}
