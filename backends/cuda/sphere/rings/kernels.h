/* The ring stage: the spectrum of each ring pair to its pixels, and back.
 *
 * North + i south is one complex signal of 4r points. Folding the spectrum and one radix-4 step
 * leave four transforms of length r, whose outputs are pixels 4j to 4j + 3. They are done directly
 * where r allows, and otherwise as Bluestein's convolution at a power of two. A ring whose length
 * is no multiple of 4 is every second or fourth point of such a signal.
 *
 * A ring's table holds, in the plan's precision:
 *     4r twists    the phase of the first pixel, the radix-4 twiddle and the chirp, as one factor
 *     r chirps     exp(i pi j^2 / r); with the filter, only for a convolution
 *     the filter   the transform of the conjugate chirp, over its length
 *
 * The longest rings may instead be transformed whole. Their table is then n roots exp(2 pi i j /
 * n), and if they are shifted, the phase of each frequency. */
#pragma once

#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ring_pair {
    int64_t north; /* either is -1 if there is none */
    int64_t south;
    int64_t centre;
    int64_t table;
    double weight;
    int32_t quarter; /* r; 0 for a whole transform, which has the ring's length */
    int32_t length;  /* of the transforms: r if direct, else at least 2r - 1 */
    int32_t m_limit;
    int32_t pixels;   /* of each ring */
    int32_t position; /* among the rank's pairs from the pole, since these are sorted into runs */
    bool shifted;
    bool builds_table; /* equal rings share one */
} ring_pair;

typedef struct ring_job {
    const ring_pair *pairs;
    void *tables;
    void *roots; /* for the transforms in shared memory */
    int32_t pair_count;
    int32_t maps;
    int64_t pixels;
    bool is_double;
    bool weighted;
    double nyquist_factor; /* if the plan drops orders */
    void *spectra;
    void *map;
} ring_job;

/* Neighbouring pairs whose transforms have one length and method. */
typedef struct ring_run {
    int32_t first_pair;
    int32_t pair_count;
    int32_t length;
    bool direct;
    bool whole;
} ring_run;

cudaError_t ring_build_roots(const ring_job *job, int32_t longest, cudaStream_t stream);
cudaError_t ring_build_tables(const ring_job *job, cudaStream_t stream);

/* Multiplies the entries of the order that is half of each ring's length, and zeroes those above.
 */
cudaError_t ring_scale_nyquist(const ring_job *job, cudaStream_t stream);

/* Rings that fit in shared memory, each in one pass. Lengths are powers of two. */
enum { RING_SHORTEST_BITS = 5, RING_SHORTEST = 1 << RING_SHORTEST_BITS };
bool ring_shared_fits(int64_t length, bool is_double, int shared_bytes);
cudaError_t ring_shared_prepare(bool is_double, int shared_capacity, bool *overlaps);
cudaError_t ring_shared(const ring_job *job, const ring_run *runs, int run_count, int shared_bytes,
                        bool overlaps, bool adjoint, cudaStream_t stream);

/* Whole rings with no prime factor above 5, likewise. It can overlap only ring_shared. */
bool ring_smooth_fits(int64_t length, bool is_double, int shared_bytes);
cudaError_t ring_smooth_prepare(bool is_double, int shared_capacity);
cudaError_t ring_smooth(const ring_job *job, ring_run run, int shared_bytes, bool overlaps,
                        bool adjoint, cudaStream_t stream);

/* Other rings pass through `buffer`, as [item][4 or 1][length], for cuFFT. An item is one map of
 * one pair of the run, maps fastest. Items past the run's end are zeros. */
typedef struct ring_chunk {
    ring_job job;
    ring_run run;
    int64_t first_item;
    int32_t items;
    bool adjoint;
    void *buffer;
} ring_chunk;

cudaError_t ring_chunk_load(const ring_chunk *chunk, cudaStream_t stream);
cudaError_t ring_chunk_filter(const ring_chunk *chunk, cudaStream_t stream);
cudaError_t ring_chunk_store(const ring_chunk *chunk, cudaStream_t stream);

#ifdef __cplusplus
}
#endif
