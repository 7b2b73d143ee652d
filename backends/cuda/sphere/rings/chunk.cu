// The steps around cuFFT, for rings that do not suit shared memory. One thread has one point of an
// item's transforms.
#include "ends.cuh"

namespace {

constexpr int THREADS = 128;

enum class Step { load, filter, store };

// `pair` is -1 past the end.
template <typename Real, bool INWARD>
DEVICE_INLINE void whole_step(const ring_chunk &chunk, int pair, int map, int j,
                              Complex<Real> *at) {
    Complex<Real> v[1] = {INWARD ? Complex<Real>{0, 0} : *at};
    const WholeRing<Real> ring(chunk.job, chunk.run.first_pair + max(pair, 0));
    if (pair >= 0 && chunk.adjoint == INWARD)
        ring.template move_pixels<INWARD>(map, j, 0, v);
    else if (pair >= 0)
        ring.template move_spectrum<INWARD>(map, j, 0, v);
    if (INWARD)
        *at = v[0];
}

template <typename Real, Step STEP>
__global__ void chunk_step(const __grid_constant__ ring_chunk chunk) {
    using Value = Complex<Real>;
    const int64_t length = chunk.run.length;
    BlockIndex block;
    const int j =
        block.take((chunk.run.length + THREADS - 1) / THREADS) * THREADS + int(threadIdx.x);
    const int64_t item = chunk.first_item + block.rest();
    const int pair = int(item / chunk.job.maps);
    const int map = int(item % chunk.job.maps);
    const bool exists = pair < chunk.run.pair_count;
    if (j >= length || (!exists && STEP != Step::load))
        return;
    if (chunk.run.whole)
        return whole_step<Real, STEP == Step::load>(chunk, exists ? pair : -1, map, j,
                                                    static_cast<Value *>(chunk.buffer) +
                                                        length * block.rest() + j);
    const Ring<Real> ring(chunk.job, chunk.run.first_pair + (exists ? pair : 0));
    const bool in_ring = exists && j < ring.quarter();
    if (!in_ring && STEP == Step::store)
        return;

    Value *at = static_cast<Value *>(chunk.buffer) + 4 * length * block.rest() + j;
    Value v[4] = {};
    for (int i = 0; i < 4 && STEP != Step::load; i++)
        v[i] = at[i * length];
    if (STEP == Step::store) {
        chunk.adjoint ? ring.store_spectrum(map, j, v) : ring.store_pixels(map, j, v);
        return;
    }
    if (STEP == Step::filter) {
        const Value factor = chunk.adjoint ? conjugate(ring.filter()[j]) : ring.filter()[j];
        for (Value &value : v)
            value = value * factor;
    } else if (in_ring) {
        chunk.adjoint ? ring.load_pixels(map, j, v) : ring.load_spectrum(map, j, v);
    }
    for (int i = 0; i < 4; i++)
        at[i * length] = v[i];
}

template <Step STEP>
cudaError_t launch_step(const ring_chunk &chunk, cudaStream_t stream) {
    return launch(chunk.job.is_double ? chunk_step<double, STEP> : chunk_step<float, STEP>,
                  divide_up(chunk.run.length, THREADS) * chunk.items, THREADS, stream, chunk);
}

} // namespace

cudaError_t ring_chunk_load(const ring_chunk *chunk, cudaStream_t stream) {
    return launch_step<Step::load>(*chunk, stream);
}

cudaError_t ring_chunk_filter(const ring_chunk *chunk, cudaStream_t stream) {
    return launch_step<Step::filter>(*chunk, stream);
}

cudaError_t ring_chunk_store(const ring_chunk *chunk, cudaStream_t stream) {
    return launch_step<Step::store>(*chunk, stream);
}
