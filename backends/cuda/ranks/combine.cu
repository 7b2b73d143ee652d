// Many tiles into one, in order. A thread reads its cell of every input before it writes.
#include "cells.cuh"
#include "common/formats.cuh"
#include "kernels.h"
#include "runtime/pool.h"

namespace {

constexpr int IN_FLIGHT = 8;    // loads of one thread
constexpr int MOST_GROUPS = 27; // a kernel's arguments hold 4 KiB
// Aiming for more blocks, the compiler saves registers by using each load before the next starts.
constexpr int RESIDENT_BLOCKS = 3;

// Inputs that are loaded together, and then again `step` bytes on, `repeats` times in all. The
// schedule's inputs are evenly spaced but for one, so they are a few groups whatever the ranks.
struct Group {
    const char *data[IN_FLIGHT];
    int64_t pitch[IN_FLIGHT]; // from row to row, in bytes
    int64_t step;
    int count;
    int repeats;
};

struct Job {
    Cells cells;
    int64_t first_byte; // of each row
    char *output;
    int64_t pitch;
    int group_count;
    int divisor;
    bool wants_max;
    // More groups take several launches, which hand on each element's state.
    bool resumes;
    bool finishes;
    void *states;
    int64_t states_across;
    Group groups[MOST_GROUPS];
};

static_assert(sizeof(Job) <= 4096);

template <typename Format>
struct Total {
    using Bits = typename Format::Bits;
    typename Format::Sum sum;

    static DEVICE_INLINE Total start() { return {Format::zero()}; }
    DEVICE_INLINE void take(Bits bits) { sum = Format::add(sum, Format::widen(bits)); }
    DEVICE_INLINE Bits finish(const Job &job) const {
        return Format::round(job.divisor > 1 ? Format::divide(sum, job.divisor) : sum);
    }
};

// Both ends are kept, since a NaN may lie at either.
template <typename Format>
struct Extremes {
    using Bits = typename Format::Bits;
    Order<Format> low;
    Order<Format> high;

    static DEVICE_INLINE Extremes start() { return {LAST_ORDER<Format>, ~LAST_ORDER<Format>}; }
    DEVICE_INLINE void take(Bits bits) {
        const Order<Format> order = flip<Format>(Order<Format>(bits));
        low = order < low ? order : low;
        high = order > high ? order : high;
    }
    DEVICE_INLINE Bits finish(const Job &job) const {
        if constexpr (Format::is_real) {
            if (high > Order<Format>(Format::infinity) || ~low > Order<Format>(Format::infinity))
                return Format::nan;
        }
        return Bits(flip<Format>(job.wants_max ? high : low));
    }
};

// N elements in whole registers, so that nothing touches them between the load and their use.
template <typename Format, int N>
struct alignas(N * sizeof(typename Format::Stored)) Packet {
    using Bits = typename Format::Bits;
    static constexpr int SHIFT = PADDING<Format>;
    static constexpr bool PAIRED = SHIFT > 0 && N > 1;
    using Word = std::conditional_t<PAIRED, Bits, typename Format::Stored>;
    Word words[PAIRED ? N / 2 : N];

    DEVICE_INLINE Bits get(int i) const {
        if constexpr (PAIRED)
            return i % 2 ? words[i / 2] & 0xFFFF0000 : words[i / 2] << SHIFT;
        else
            return Bits(words[i]) << SHIFT;
    }
    // In rising order of i.
    DEVICE_INLINE void set(int i, Bits bits) {
        if constexpr (PAIRED)
            words[i / 2] = i % 2 ? words[i / 2] | bits : bits >> SHIFT;
        else
            words[i] = Word(bits >> SHIFT);
    }
};

// All loads start before the first is used.
template <typename Format, typename State, int N>
DEVICE_INLINE void take_group(const Group &group, int count, int64_t row, int64_t byte,
                              State (&states)[N]) {
    Packet<Format, N> loaded[IN_FLIGHT] = {};
#pragma unroll
    for (int input = 0; input < IN_FLIGHT; input++)
        if (input < count)
            loaded[input] = *reinterpret_cast<const Packet<Format, N> *>(
                group.data[input] + row * group.pitch[input] + byte);
    __syncwarp(); // keeps the compiler from putting loads off
#pragma unroll
    for (int input = 0; input < IN_FLIGHT; input++)
        if (input < count) {
#pragma unroll
            for (int i = 0; i < N; i++)
                states[i].take(loaded[input].get(i));
        }
}

template <typename Format, typename State, int N>
__global__ void __launch_bounds__(CELL_THREADS, RESIDENT_BLOCKS)
    combine(const __grid_constant__ Job job) {
    using Cargo = Packet<Format, N>;
    Cell cell;
    if (!job.cells.find(&cell))
        return;
    const int64_t byte = job.first_byte + cell.column * int64_t(sizeof(Cargo));
    const int64_t saved = cell.row * job.states_across + byte / int64_t(sizeof(Cargo) / N);
    State states[N];
#pragma unroll
    for (int i = 0; i < N; i++)
        states[i] = State::start();
    if (job.resumes) {
#pragma unroll
        for (int i = 0; i < N; i++)
            states[i] = static_cast<State *>(job.states)[saved + i];
    }
    // One loop, since the compiler would keep a group's addresses in registers across an inner one.
#pragma unroll 1
    for (int index = 0, repeat = 0; index < job.group_count;) {
        const Group &group = job.groups[index];
        if (group.count == IN_FLIGHT)
            take_group<Format>(group, IN_FLIGHT, cell.row, byte + repeat * group.step, states);
        else
            take_group<Format>(group, group.count, cell.row, byte + repeat * group.step, states);
        repeat = repeat + 1 < group.repeats ? repeat + 1 : 0;
        index += repeat == 0;
    }
    if (!job.finishes) {
#pragma unroll
        for (int i = 0; i < N; i++)
            static_cast<State *>(job.states)[saved + i] = states[i];
        return;
    }
    Cargo result;
#pragma unroll
    for (int i = 0; i < N; i++)
        result.set(i, states[i].finish(job));
    *reinterpret_cast<Cargo *>(job.output + cell.row * job.pitch + byte) = result;
}

Group make_group(const spi_tile_combination &all, int64_t first, int64_t size) {
    Group group = {{}, {}, 0, int(smaller(IN_FLIGHT, all.count - first)), 1};
    for (int i = 0; i < group.count; i++) {
        group.data[i] = static_cast<const char *>(all.inputs[first + i].data);
        group.pitch[i] = all.inputs[first + i].row_stride * size;
    }
    return group;
}

// Makes `next` one more repeat of `group`, if it is one.
bool absorb(Group *group, const Group &next) {
    const auto distance = [&](int i) {
        return uintptr_t(next.data[i]) - uintptr_t(group->data[i]);
    };
    const uintptr_t step = group->repeats == 1 ? distance(0) : uintptr_t(group->step);
    if (next.count != group->count)
        return false;
    for (int i = 0; i < next.count; i++)
        if (next.pitch[i] != group->pitch[i] || distance(i) != step * unsigned(group->repeats))
            return false;
    group->step = int64_t(step);
    group->repeats++;
    return true;
}

// Fills the job's groups from input `next` on. Gives the first input that did not fit.
int64_t fill_groups(const spi_tile_combination &all, int64_t next, int64_t size, Job *job) {
    int &count = job->group_count;
    for (count = 0; next < all.count; next += IN_FLIGHT) {
        const Group group = make_group(all, next, size);
        if (count > 0 && absorb(&job->groups[count - 1], group))
            continue;
        if (count == MOST_GROUPS)
            return next;
        job->groups[count++] = group;
    }
    return all.count;
}

struct Layout {
    int64_t rows;
    int64_t columns;
    bool is_aligned;
};

// Tiles with no gaps are one long row.
Layout find_layout(const spi_tile_combination &all, int64_t size) {
    uintptr_t starts = 0;
    int64_t pitches = 0;
    bool has_gaps = false;
    for (int64_t i = 0; i <= all.count; i++) {
        const spi_tile &tile = i < all.count ? all.inputs[i] : all.output;
        starts |= uintptr_t(tile.data);
        pitches |= tile.row_stride * size;
        has_gaps |= tile.rows > 1 && tile.row_stride != tile.columns;
    }
    const spi_tile &shape = all.output;
    if (!has_gaps)
        return {1, shape.rows * shape.columns, starts % WIDEST_CELL == 0};
    return {shape.rows, shape.columns, (starts | uintptr_t(pitches)) % WIDEST_CELL == 0};
}

template <typename Format>
constexpr int WIDE = WIDEST_CELL / int(sizeof(typename Format::Stored));

template <typename Format, typename State>
cudaError_t run(const spi_tile_combination &all, cudaStream_t stream) {
    constexpr int64_t size = sizeof(typename Format::Stored);
    const Layout layout = find_layout(all, size);
    const int64_t wide_cells = layout.is_aligned ? layout.columns / WIDE<Format> : 0;
    Job job = {};
    job.output = static_cast<char *>(all.output.data);
    job.pitch = all.output.row_stride * size;
    job.divisor = all.reduction == GEODET_REDUCTION_MEAN ? int(all.count) : 1;
    job.wants_max = all.reduction == GEODET_REDUCTION_MAX;
    job.states_across = layout.columns;
    cudaError_t result = cudaSuccess;
    for (int64_t next = 0; next < all.count && result == cudaSuccess; job.resumes = true) {
        next = fill_groups(all, next, size, &job);
        job.finishes = next == all.count;
        if (!job.finishes && !job.resumes)
            result = pool_allocate(&job.states,
                                   size_t(layout.rows * layout.columns) * sizeof(State), stream);
        if (result != cudaSuccess)
            return result;
        job.first_byte = 0;
        result = launch_cells(combine<Format, State, WIDE<Format>>, layout.rows, wide_cells, stream,
                              job);
        job.first_byte = wide_cells * WIDEST_CELL;
        if (result == cudaSuccess)
            result = launch_cells(combine<Format, State, 1>, layout.rows,
                                  layout.columns - wide_cells * WIDE<Format>, stream, job);
    }
    if (job.states)
        pool_release(job.states, stream);
    return result;
}

} // namespace

geodet_status ranks_combine(const spi_tile_combination *job, const spi_call *call) {
    return on_device(call, "combining tiles", [&](cudaStream_t stream) {
        return with_format(job->dtype, [&](auto format) {
            using Format = decltype(format);
            if (job->reduction == GEODET_REDUCTION_MEAN)
                return run<Format, Total<ForMeans<Format>>>(*job, stream);
            return spi_is_sum(job->reduction) ? run<Format, Total<Format>>(*job, stream)
                                              : run<Format, Extremes<Format>>(*job, stream);
        });
    });
}

cudaError_t tiles_load_combine() {
    return with_each_format([](auto format) {
        using Format = decltype(format);
        return load_kernels(
            combine<Format, Total<Format>, 1>, combine<Format, Total<Format>, WIDE<Format>>,
            combine<Format, Total<ForMeans<Format>>, 1>,
            combine<Format, Total<ForMeans<Format>>, WIDE<Format>>,
            combine<Format, Extremes<Format>, 1>, combine<Format, Extremes<Format>, WIDE<Format>>);
    });
}
