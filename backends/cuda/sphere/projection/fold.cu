// What sampling a ring does to its spectrum. An item is one bin of one map. Its frequencies are
// counted as offsets from the ring's centre, in which an order has a value for each map.
#include "common/complex.cuh"
#include "kernels.h"

namespace {

constexpr int TURNS = 4; // loads in flight
constexpr int MOST_TILES = 8;

struct FoldJob {
    fold_job fold;
    int tiles; // of a pair
};

struct Span {
    int first;
    int end;
    DEVICE_INLINE bool has(int index) const { return index >= first && index < end; }
};

template <typename Real>
__global__ __launch_bounds__(ITEM_THREADS) void fold(const __grid_constant__ FoldJob tiled) {
    using Value = Complex<Real>;
    const fold_job &job = tiled.fold;
    BlockIndex block;
    const int tile = block.take(tiled.tiles);
    const ring_pair &pair = job.ring.pairs[block.rest()];
    const int maps = job.ring.maps;
    const auto span = [=](int lowest, int highest) {
        return Span{lowest * maps, (highest + 1) * maps};
    };
    const int length = pair.quarter ? 4 * pair.quarter : pair.length;
    const int read_limit = min(job.m_limits[block.rest()], job.highest_m);
    const int limit = job.fills ? pair.m_limit : read_limit;
    const Span held = span(-read_limit, read_limit);
    const Span written = span(-limit, limit);
    const Span principal = span(-min(limit, length / 2 - 1), min(limit, length / 2));
    const Span bins =
        job.kind == FOLD_SUMS ? span(max(length - limit, 0), min(limit, length - 1)) : principal;
    const Real halves = pair.south < 0 ? 2 : 1;
    const Real factor = job.kind == FOLD_WEIGHS     ? Real(pair.weight * length) / halves
                        : job.kind == FOLD_FINISHES ? halves / Real(length)
                                                    : 1;
    const int turns = limit / length + 1;
    Value *centre = static_cast<Value *>(job.ring.spectra) + pair.centre * maps;

    for (int first = bins.first + tile * TURNS * ITEM_THREADS + int(threadIdx.x); first < bins.end;
         first += tiled.tiles * TURNS * ITEM_THREADS) {
        const auto for_each_alias = [&](auto visit) {
            for (int turn = -turns; turn <= turns; turn++) {
#pragma unroll
                for (int i = 0; i < TURNS; i++) {
                    const int index = first + i * ITEM_THREADS + turn * length * maps;
                    visit(i, index, first + i * ITEM_THREADS < bins.end && written.has(index),
                          Real(pair.shifted && turn % 2 ? -1 : 1));
                }
            }
        };
        Value sums[TURNS] = {};
        for_each_alias([&](int i, int index, bool exists, Real sign) {
            const bool counts = exists && (held.has(index) || principal.has(index));
            sums[i] = sums[i] + (counts ? centre[index] : Value{0, 0}) * sign;
        });
        for_each_alias([&](int i, int index, bool exists, Real sign) {
            const bool is_cleared = job.kind == FOLD_FINISHES && !principal.has(index);
            if (exists)
                centre[index] = is_cleared ? Value{0, 0} : sums[i] * (sign * factor);
        });
    }
}

} // namespace

cudaError_t projection_fold(const fold_job *job, cudaStream_t stream) {
    const int64_t items = smaller(job->most_bins, 2 * int64_t(job->highest_m) + 1) * job->ring.maps;
    const FoldJob tiled = {
        *job, int(smaller(divide_up(items, int64_t(2) * TURNS * ITEM_THREADS), MOST_TILES))};
    return launch(job->ring.is_double ? fold<double> : fold<float>,
                  int64_t(job->ring.pair_count) * tiled.tiles, ITEM_THREADS, stream, tiled);
}
