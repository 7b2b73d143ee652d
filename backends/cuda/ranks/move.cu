// From one tile to another: copying, and the fast mode's way to the wire and back.
#include "cells.cuh"
#include "common/formats.cuh"
#include "kernels.h"

namespace {

struct Job {
    Cells cells;
    const char *from;
    int64_t from_pitch;
    char *to;
    int64_t to_pitch;
    geodet_reduction reduction;
    int ranks;
};

template <typename From, typename To>
DEVICE_INLINE bool find(const Job &job, From *from, To **to) {
    Cell cell;
    if (!job.cells.find(&cell))
        return false;
    *from = reinterpret_cast<const From *>(job.from + cell.row * job.from_pitch)[cell.column];
    *to = reinterpret_cast<To *>(job.to + cell.row * job.to_pitch) + cell.column;
    return true;
}

struct alignas(WIDEST_CELL) Widest {
    uint32_t words[WIDEST_CELL / sizeof(uint32_t)];
};

template <typename Unit>
__global__ void copy(Job job) {
    Unit value;
    Unit *to = nullptr;
    if (find(job, &value, &to))
        *to = value;
}

DEVICE_INLINE bool wants_extreme(const Job &job) {
    return job.reduction == GEODET_REDUCTION_MIN || job.reduction == GEODET_REDUCTION_MAX;
}

template <typename Format>
__global__ void encode(Job job) {
    using Wide = typename Format::Wide;
    using Bits = typename Format::Bits;
    typename Format::Stored stored;
    Bits *to = nullptr;
    if (!find(job, &stored, &to))
        return;
    Bits bits = Wide::round(Format::widen(Bits(stored) << PADDING<Format>));
    if constexpr (Format::is_real) {
        const Order<Wide> winner =
            job.reduction == GEODET_REDUCTION_MAX ? LAST_ORDER<Wide> : ~LAST_ORDER<Wide>;
        if (wants_extreme(job))
            bits = Bits(bits == Wide::nan ? winner : flip<Wide>(Order<Wide>(bits)));
    }
    *to = bits;
}

template <typename Format>
__global__ void decode(Job job) {
    using Wide = typename Format::Wide;
    using Bits = typename Format::Bits;
    Bits bits;
    typename Format::Stored *to = nullptr;
    if (!find(job, &bits, &to))
        return;
    auto value = Wide::widen(wants_extreme(job) ? Bits(flip<Wide>(Order<Wide>(bits))) : bits);
    if (job.reduction == GEODET_REDUCTION_MEAN)
        value = Format::divide(value, job.ranks);
    *to = typename Format::Stored(Format::round(value) >> PADDING<Format>);
}

Job make_job(const spi_tile_move &move, int64_t from_size, int64_t to_size) {
    return {{},
            static_cast<const char *>(move.from.data),
            move.from.row_stride * from_size,
            static_cast<char *>(move.to.data),
            move.to.row_stride * to_size,
            move.reduction,
            int(move.ranks)};
}

} // namespace

geodet_status ranks_copy(const spi_tile_move *job, const spi_call *call) {
    return on_device(call, "packing a tile", [&](cudaStream_t stream) {
        const int64_t size = spi_element_bytes(job->dtype);
        const Job bytes = make_job(*job, size, size);
        const int64_t rows = job->to.rows;
        const int64_t width = job->to.columns * size;
        const uintptr_t all = uintptr_t(bytes.from) | uintptr_t(bytes.to) | uintptr_t(width) |
                              uintptr_t(rows > 1 ? bytes.from_pitch | bytes.to_pitch : 0) |
                              WIDEST_CELL;
        const auto unit = int64_t(all & (0 - all));
        void (*kernel)(Job) = unit == 2   ? copy<uint16_t>
                              : unit == 4 ? copy<uint32_t>
                              : unit == 8 ? copy<uint64_t>
                                          : copy<Widest>;
        return launch_cells(kernel, rows, width / unit, stream, bytes);
    });
}

geodet_status ranks_encode(const spi_tile_move *job, const spi_call *call) {
    return on_device(call, "encoding a tile", [&](cudaStream_t stream) {
        return with_format(job->dtype, [&](auto format) {
            using Format = decltype(format);
            return launch_cells(
                encode<Format>, job->to.rows, job->to.columns, stream,
                make_job(*job, sizeof(typename Format::Stored), sizeof(typename Format::Bits)));
        });
    });
}

geodet_status ranks_decode(const spi_tile_move *job, const spi_call *call) {
    return on_device(call, "decoding a tile", [&](cudaStream_t stream) {
        return with_format(job->dtype, [&](auto format) {
            using Format = decltype(format);
            return launch_cells(
                decode<Format>, job->to.rows, job->to.columns, stream,
                make_job(*job, sizeof(typename Format::Bits), sizeof(typename Format::Stored)));
        });
    });
}

cudaError_t tiles_load_moves() {
    const cudaError_t result =
        load_kernels(copy<uint16_t>, copy<uint32_t>, copy<uint64_t>, copy<Widest>);
    if (result != cudaSuccess)
        return result;
    return with_each_format([](auto format) {
        return load_kernels(encode<decltype(format)>, decode<decltype(format)>);
    });
}
