// Padding HEALPix's faces, and its gradient.
//
// A block builds a tile of the output in shared memory, and writes it in whole vectors, which the
// padded rows are out of step with. The pixels of the rim, which take from other faces, have a loop
// of their own. Where many channels share their arithmetic, a first kernel makes a table of it.
#include "borders.cuh"
#include "common/formats.cuh"
#include "spi_pixels.h"
#include "squares.cuh"

namespace {

constexpr int THREADS = 256;
constexpr int TURNS = 4;     // vectors of a thread
constexpr int RIM_TURNS = 3; // reads that a thread has in flight
constexpr int VECTOR_BYTES = 16;

// A term is twice its offset from the first face of its channel, plus 1 if it is halved.
constexpr int END = -1;
constexpr int MOST_TERMS = (Borders::MOST_COPIES / 4 + 1) * 4; // with the END
struct alignas(16) FourTerms {
    int at[4];
};

struct Job {
    const void *input;
    void *output;
    Squares padded;
    Squares plain;
    Divisor corner_row; // of the plain faces
    Divisor corner_size;
    Divisor depth;
    Divisor channels;
    int nside;
    int width;
    int64_t units; // of the output
    // If a face's channels take many tiles, the twelve faces advance together, so that the borders
    // are read while they are in the cache. Then these are a face's units, and its blocks.
    int64_t slab;
    int slab_blocks;
    // For each face and each pixel of its rim: the offset of its one pixel from another face, or
    // END if it needs its list of terms.
    int *partners;
    FourTerms *lists;
};

template <bool GRADIENT>
DEVICE_INLINE const Squares &output_of(const Job &job) {
    return GRADIENT ? job.plain : job.padded;
}

// Gives the terms of a unit of the rim in the order of their sum: the face of each, its offset
// there, and whether it is halved.
template <bool GRADIENT, typename Visit>
DEVICE_INLINE void for_each_term(const Job &job, int face, int offset, Visit visit) {
    const int row = output_of<GRADIENT>(job).row.take(offset);
    const int column = job.depth.take(offset);
    const int margin = GRADIENT ? job.width : 0; // of the input
    const auto give = [&](Spot at, bool halved) {
        visit(at.face,
              (at.row + margin) * output_of<!GRADIENT>(job).row.value +
                  (at.column + margin) * job.depth.value + offset,
              halved);
    };
    const Borders borders(job.nside, job.width);
    if constexpr (GRADIENT)
        borders.for_each_copy({face, row, column}, give);
    else
        borders.for_each_origin({face, row - job.width, column - job.width}, give);
}

template <bool GRADIENT>
__global__ void tabulate_rims(const __grid_constant__ Job job) {
    const Squares &squares = output_of<GRADIENT>(job);
    const auto entry = int(item_number());
    int number = entry;
    const int face = squares.rim_size.take(number);
    if (face >= 12)
        return;
    int *terms = reinterpret_cast<int *>(job.lists) + int64_t(entry) * MOST_TERMS;
    int count = 0;
    int partner = END;
    for_each_term<GRADIENT>(
        job, face, squares.rim_offset(number), [&](int from, int place, bool halved) {
            const int offset =
                from * job.channels.value * output_of<!GRADIENT>(job).size.value + place;
            terms[count++] = 2 * offset + int(halved);
            partner = from == face ? partner : offset;
        });
    job.partners[entry] = count == 1 + int(GRADIENT) ? partner : END;
    do
        terms[count++] = END;
    while (count % 4);
}

// A unit is a pixel's element, or a vector of them. A vector never straddles two rows of a face.
template <typename Format, int LANES, int UNITS, bool GRADIENT>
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
                const auto value =
                    Format::widen(typename Format::Bits(term.lanes[i]) << PADDING<Format>);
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

    DEVICE_INLINE explicit Tile(const Job &given)
        : job(given), squares(output_of<GRADIENT>(given)), start(int64_t(blockIdx.x) * SIZE) {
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

    struct RimUnit {
        int offset; // in the tile
        int face;
        int number;         // in the face's rim
        int place;          // in the face
        const Unit *sphere; // the input's first face of this channel
    };

    DEVICE_INLINE int rim_before(int offset) const {
        return offset - squares.inside_before(offset);
    }

    DEVICE_INLINE RimUnit rim_unit(int number) const {
        const int planes = squares.rim_size.take(number);
        const int place = squares.rim_offset(number);
        const auto face = int(unsigned(job.channels.divide(first_plane + planes)) % 12);
        const int first_face = first_plane + planes - face * job.channels.value;
        return {planes * squares.size.value + place - low, face, number, place,
                static_cast<const Unit *>(job.input) +
                    int64_t(first_face) * output_of<!GRADIENT>(job).size.value};
    }

    DEVICE_INLINE void compute_rim(Unit *units) const {
        const int64_t face_step =
            int64_t(job.channels.value) * output_of<!GRADIENT>(job).size.value;
        const int end = rim_before(high);
        for (int number = rim_before(low) + int(threadIdx.x); number < end; number += THREADS) {
            const RimUnit own = rim_unit(number);
            Sum sum;
            for_each_term<GRADIENT>(
                job, own.face, own.place, [&](int face, int place, bool halved) {
                    const Unit term = own.sphere[face * face_step + place];
                    if (GRADIENT || halved)
                        sum.add(term, halved);
                    units[own.offset] = GRADIENT || halved ? sum.rounded() : term;
                });
        }
    }

    DEVICE_INLINE Unit sum_list(const RimUnit &own) const {
        const int64_t entry = own.face * squares.rim_size.value + own.number;
        Sum sum;
        for (const FourTerms *next = job.lists + entry * (MOST_TERMS / 4);; next++) {
            const FourTerms terms = *next;
            Unit read[4];
#pragma unroll
            for (int i = 0; i < 4; i++)
                read[i] = own.sphere[max(terms.at[i], 0) >> 1];
#pragma unroll
            for (int i = 0; i < 4; i++)
                if (terms.at[i] != END)
                    sum.add(read[i], terms.at[i] & 1);
            if (terms.at[3] == END)
                return sum.rounded();
        }
    }

    // The gradient's lists are those of the corners. In one loop with the edges, nearly every warp
    // would wait for one.
    DEVICE_INLINE void sum_corners(Unit *units) const {
        const Corners corners = {squares, job.corner_row, job.corner_size};
        const int end = corners.before(high);
        for (int number = corners.before(low) + THREADS - 1 - int(threadIdx.x); number < end;
             number += THREADS) {
            const RimUnit own = rim_unit(corners.rim_number(number));
            units[own.offset] = sum_list(own);
        }
    }

    // For the gradient, `units` hold each pixel's own term, and the corners are left out.
    DEVICE_INLINE void look_up_rim(Unit *units) const {
        const int end = rim_before(high);
        for (int first = rim_before(low) + int(threadIdx.x); first < end;
             first += RIM_TURNS * THREADS) {
            int offsets[RIM_TURNS];
            Unit read[RIM_TURNS];
            unsigned listed = 0;
#pragma unroll
            for (int turn = 0; turn < RIM_TURNS; turn++) {
                const int number = first + turn * THREADS;
                const RimUnit own = rim_unit(number < end ? number : first);
                const int partner = job.partners[own.face * squares.rim_size.value + own.number];
                read[turn] = own.sphere[max(partner, 0)];
                offsets[turn] = number < end && partner != END ? own.offset : END;
                listed |= unsigned(!GRADIENT && number < end && partner == END) << turn;
            }
            for (int number = first; listed; number += THREADS, listed >>= 1) {
                if (listed & 1) {
                    const RimUnit own = rim_unit(number);
                    units[own.offset] = sum_list(own);
                }
            }
#pragma unroll
            for (int turn = 0; turn < RIM_TURNS; turn++) {
                if (offsets[turn] == END)
                    continue;
                if (GRADIENT) {
                    Sum sum;
                    sum.add(units[offsets[turn]], false);
                    sum.add(read[turn], false);
                    read[turn] = sum.rounded();
                }
                units[offsets[turn]] = read[turn];
            }
        }
    }

    template <bool TABLED>
    DEVICE_INLINE void fill_rim(Unit *units) const {
        if constexpr (TABLED && GRADIENT)
            sum_corners(units);
        if constexpr (TABLED)
            look_up_rim(units);
        else
            compute_rim(units);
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

// The bounds ask for as many blocks as fit without spilling registers.
template <typename Format, int LANES, int UNITS, bool TABLED>
__global__ __launch_bounds__(THREADS, !TABLED ? 4
                                      : UNITS > 2
                                          ? 8
                                          : 6) void pad_faces(const __grid_constant__ Job job) {
    using Own = Tile<Format, LANES, UNITS, false>;
    using Vector = typename Own::Vector;
    // With room for a vector that reaches over either end.
    __shared__ Vector room[THREADS * TURNS + 2];
    const Own tile(job);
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
#pragma unroll
    for (int turn = 0; turn < TURNS; turn++)
        if (first + turn * THREADS < end)
            place(first + turn * THREADS, read[turn]);
    if (const int spare = first + TURNS * THREADS; spare < end)
        place(spare, input[spare]);
    tile.template fill_rim<TABLED>(units);
    tile.write(room + 1);
}

template <typename Format, int LANES, int UNITS, bool TABLED>
__global__ __launch_bounds__(THREADS, !TABLED ? 4
                                      : UNITS == 8
                                          ? 8
                                          : 6) void unpad_faces(const __grid_constant__ Job job) {
    using Own = Tile<Format, LANES, UNITS, true>;
    using Unit = typename Own::Unit;
    __shared__ typename Own::Vector room[THREADS * TURNS];
    const Own tile(job);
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
    tile.template fill_rim<TABLED>(reinterpret_cast<Unit *>(room));
    tile.write(room);
}

// Of all twelve rims; 0 if a table would not pay, or its offsets would not fit.
int64_t table_entries(const spi_padding &given) {
    const int64_t side = given.nside + 2 * given.width;
    const int64_t planes = given.spheres * given.channels;
    const int64_t entries =
        12 *
        int64_t(squares_of(given.gradient ? given.nside : side, given.width, 1).rim_size.value);
    const bool pays = given.width > 0 && given.depth == 1 && planes >= 4 &&
                      entries * MOST_TERMS <= larger(12 * planes * side * side, 1 << 20);
    return pays && 12 * given.channels * side * side <= 1 << 30 && entries <= 1 << 24 ? entries : 0;
}

int64_t list_bytes(int64_t entries) {
    return entries * MOST_TERMS * int64_t(sizeof(int));
}

template <typename Format, int LANES, int UNITS>
cudaError_t launch_tiles(const spi_padding &given, void *workspace, cudaStream_t stream) {
    constexpr int64_t SIZE = Tile<Format, LANES, UNITS, false>::SIZE;
    const int64_t depth = given.depth / LANES;
    Job job = {};
    job.input = given.input;
    job.output = given.output;
    job.padded = squares_of(given.nside + 2 * given.width, given.width, depth);
    job.plain = squares_of(given.nside, given.width, depth);
    job.corner_row = divisor_of(smaller(2 * given.width, given.nside));
    job.corner_size = divisor_of(int64_t(job.corner_row.value) * job.corner_row.value);
    job.depth = divisor_of(depth);
    job.channels = divisor_of(given.channels);
    job.nside = int(given.nside);
    job.width = int(given.width);
    const int64_t slab = given.channels * (given.gradient ? job.plain : job.padded).size.value;
    job.units = 12 * given.spheres * slab;
    int64_t blocks = divide_up(job.units, SIZE);
    if (given.channels > 1 && slab >= 16 * SIZE) {
        job.slab = slab;
        job.slab_blocks = int(divide_up(slab, SIZE));
        blocks = 12 * given.spheres * job.slab_blocks;
    }
    if constexpr (LANES == 1) {
        if (const int64_t entries = table_entries(given)) {
            job.lists = static_cast<FourTerms *>(workspace);
            job.partners =
                reinterpret_cast<int *>(static_cast<char *>(workspace) + list_bytes(entries));
            RETURN_IF_FAILED(launch_items(
                given.gradient ? tabulate_rims<true> : tabulate_rims<false>, entries, stream, job));
            return launch(given.gradient ? unpad_faces<Format, 1, UNITS, true>
                                         : pad_faces<Format, 1, UNITS, true>,
                          blocks, THREADS, stream, job);
        }
    }
    return launch(given.gradient ? unpad_faces<Format, LANES, UNITS, false>
                                 : pad_faces<Format, LANES, UNITS, false>,
                  blocks, THREADS, stream, job);
}

} // namespace

int64_t pixels_pad_workspace_bytes(const spi_padding *job) {
    const int64_t entries = table_entries(*job);
    return list_bytes(entries) + entries * int64_t(sizeof(int));
}

geodet_status pixels_pad(const spi_padding *job, const spi_call *call) {
    return on_device(call, "padding faces", [&](cudaStream_t stream) {
        return with_real_format(job->dtype, [&](auto format) {
            using Format = decltype(format);
            constexpr int ELEMENTS = VECTOR_BYTES / sizeof(typename Format::Stored);
            const auto addresses =
                reinterpret_cast<uintptr_t>(job->input) | reinterpret_cast<uintptr_t>(job->output);
            if (addresses % VECTOR_BYTES != 0 || job->nside * job->depth % ELEMENTS != 0)
                return launch_tiles<Format, 1, 1>(*job, call->workspace, stream);
            return job->depth % ELEMENTS == 0
                       ? launch_tiles<Format, ELEMENTS, 1>(*job, call->workspace, stream)
                       : launch_tiles<Format, 1, ELEMENTS>(*job, call->workspace, stream);
        });
    });
}
