// What sampling a ring does to its spectrum, and the sums of an iteration. An item is one bin of
// one map, named by its frequency nearest to 0.
#include "common/complex.cuh"
#include "kernels.h"

namespace {

constexpr int TURNS = 4; // loads in flight

struct FoldJob {
    fold_job fold;
    int tiles; // of a pair
};

template <typename Real>
__global__ __launch_bounds__(ITEM_THREADS) void fold(const __grid_constant__ FoldJob tiled) {
    using Value = Complex<Real>;
    const fold_job &job = tiled.fold;
    BlockIndex block;
    const int first_item = block.take(tiled.tiles) * TURNS * ITEM_THREADS + int(threadIdx.x);
    const ring_pair &pair = job.ring.pairs[block.rest()];
    const int maps = job.ring.maps;
    const int length = pair.quarter ? 4 * pair.quarter : pair.length;
    const int read_limit = job.m_limits[block.rest()];
    const int limit = job.fills ? pair.m_limit : read_limit;
    const int lowest = -min(limit, length / 2 - 1);
    const int highest = min(limit, length / 2);
    const Real turn = pair.shifted ? -1 : 1;
    const Real halves = pair.south < 0 ? 2 : 1;
    const Real factor = Real(job.factor * pair.weight * length) / halves;
    const int64_t centre = pair.centre * maps;
    const auto read = [=](const void *spectra, int index, bool exists) {
        return spectra && exists ? static_cast<const Value *>(spectra)[centre + index]
                                 : Value{0, 0};
    };

    // As offsets from the centre, in which an order has `maps` values.
    const auto within = [=](int index, int m_limit) {
        return index >= -m_limit * maps && index < (m_limit + 1) * maps;
    };
    const auto index_of = [=](int i) { return lowest * maps + first_item + i * ITEM_THREADS; };
    const auto exists = [=](int i) { return index_of(i) < (highest + 1) * maps; };
    Value sums[TURNS];
    Value addends[TURNS];
#pragma unroll
    for (int i = 0; i < TURNS; i++) {
        const bool is_read = exists(i) && within(index_of(i), read_limit);
        sums[i] = read(job.folded, index_of(i), is_read);
        addends[i] =
            read(job.first, index_of(i), exists(i)) + read(job.second, index_of(i), is_read);
    }
    Real sign = turn;
    for (int shift = length; shift <= read_limit + length / 2; shift += length, sign *= turn) {
#pragma unroll
        for (int i = 0; i < 2 * TURNS; i++) {
            const int index = index_of(i / 2) + (i % 2 ? shift : -shift) * maps;
            sums[i / 2] =
                sums[i / 2] +
                read(job.folded, index, exists(i / 2) && within(index, read_limit)) * sign;
        }
    }

    Value *output = static_cast<Value *>(job.output) + centre;
#pragma unroll
    for (int i = 0; i < TURNS; i++) {
        sums[i] = (addends[i] + sums[i] * factor) * (job.finishes ? halves / Real(length) : 1);
        if (exists(i))
            output[index_of(i)] = sums[i];
    }
    sign = turn;
    for (int shift = length; shift <= limit + length / 2; shift += length, sign *= turn) {
#pragma unroll
        for (int i = 0; i < 2 * TURNS; i++) {
            const int index = index_of(i / 2) + (i % 2 ? shift : -shift) * maps;
            if (exists(i / 2) && within(index, limit))
                output[index] = job.finishes ? Value{0, 0} : sums[i / 2] * sign;
        }
    }
}

} // namespace

cudaError_t projection_fold(const fold_job *job, cudaStream_t stream) {
    const int64_t items = int64_t(job->most_bins) * job->ring.maps;
    const FoldJob tiled = {*job, int(divide_up(items, int64_t(TURNS) * ITEM_THREADS))};
    return launch(job->ring.is_double ? fold<double> : fold<float>,
                  int64_t(job->ring.pair_count) * tiled.tiles, ITEM_THREADS, stream, tiled);
}
