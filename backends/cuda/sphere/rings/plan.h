/* The host's side of the ring stage: how each ring is transformed, and in what order. */
#pragma once

#include "fft/batched_fft.h"
#include "kernels.h"
#include "runtime/hardware.h"
#include "spi_sphere.h"

/* There is a run for each power of two, and one for the rings that are as long as the equator. */
enum { RING_MOST_RUNS = 32 };

typedef struct ring_long_run {
    ring_run run;
    int32_t items; /* in each chunk */
    batched_fft *fft;
} ring_long_run;

typedef struct ring_plan {
    ring_run shared_runs[RING_MOST_RUNS];
    ring_long_run long_runs[RING_MOST_RUNS];
    ring_run smooth_run; /* of no pairs if there is none */
    int32_t pair_count;
    int shared_count;
    int long_count;
    int shared_bytes;
    bool overlaps;    /* the launches for rings in shared memory run side by side */
    bool overreaches; /* some ring's spectrum has orders above half of its length */
    int32_t longest_shared;
    int64_t spectrum_values; /* complex numbers in the spectra of one map */
    int64_t table_values;
    int64_t buffer_bytes; /* for a chunk of long rings */
    int64_t work_bytes;   /* for cuFFT */
} ring_plan;

/* Fills a zeroed plan, and `pairs` with the rank's own. The device must be current. Destroy the
 * plan even on failure. */
geodet_status ring_plan_create(const spi_sht_problem *problem, const int32_t *m_limits,
                               const cuda_hardware *hardware, ring_pair *pairs, ring_plan *plan,
                               spi_error *error);
void ring_plan_destroy(ring_plan *plan);

/* `scratch` has buffer_bytes + work_bytes. */
geodet_status ring_run_all(const ring_plan *plan, const ring_job *job, bool adjoint, void *scratch,
                           const spi_call *call);
