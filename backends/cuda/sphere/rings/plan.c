#include "plan.h"

#include "runtime/runtime.h"
#include "runtime/sizes.h"

#include <inttypes.h>
#include <stdlib.h>

/* A chunk of long rings stays in the cache between its passes. */
enum { CHUNK_BYTES = 32 << 20 };
/* Keeps every index within one ring in 32 bits. */
enum { LONGEST_RING = 1 << 28 };

/* Only the rings that are as long as the equator, which are often many, are worth a run or a cuFFT
 * plan of their own. */
static int64_t transform_length(int64_t quarter, bool like_equator, const ring_plan *plan,
                                bool is_double) {
    const int64_t padded = (int64_t)1 << log2_up(larger(2 * quarter - 1, RING_SHORTEST));
    const bool direct = like_equator && (ring_shared_fits(quarter, is_double, plan->shared_bytes) ||
                                         !ring_shared_fits(padded, is_double, plan->shared_bytes));
    return direct ? quarter : padded;
}

/* Small rings are cheaper in the launch that the shorter ones need anyway. */
static bool goes_whole(int64_t length, bool like_equator, const ring_plan *plan, bool is_double) {
    return like_equator &&
           (length % 4 != 0 || (length > 4 * (int64_t)RING_SHORTEST &&
                                !ring_shared_fits(length / 4, is_double, plan->shared_bytes) &&
                                ring_smooth_fits(length, is_double, plan->shared_bytes)));
}

/* Of the least multiple of the length that 4 divides. */
static int64_t quarter_of(int64_t length) {
    return length % 4 == 0 ? length / 4 : length % 2 == 0 ? length / 2 : length;
}

static bool is_direct(const ring_pair *pair) {
    return pair->quarter == 0 || pair->length == pair->quarter;
}

/* Into runs. It leaves HEALPix's pairs in their order, as the projection needs. */
static int compare_pairs(const void *first, const void *second) {
    const ring_pair *a = first;
    const ring_pair *b = second;
    if (is_direct(a) != is_direct(b))
        return is_direct(a) - is_direct(b);
    return a->length != b->length ? a->length - b->length : a->position - b->position;
}

static void assign_table(ring_pair *pairs, int64_t index, ring_plan *plan) {
    ring_pair *pair = &pairs[index];
    /* Rings of one length are neighbours, with at most two phases in turn. */
    for (int64_t other = index - 1; other >= larger(index - 2, 0); other--) {
        if (pairs[other].pixels == pair->pixels && pairs[other].shifted == pair->shifted) {
            pair->table = pairs[other].table;
            return;
        }
    }
    const int64_t r = pair->quarter;
    pair->builds_table = true;
    pair->table = plan->table_values;
    if (r == 0)
        plan->table_values += (int64_t)pair->length * (1 + pair->shifted);
    else
        plan->table_values += pair->length == r ? 4 * r : 5 * r + pair->length;
}

static geodet_status describe_pairs(const spi_sht_problem *problem, const int32_t *m_limits,
                                    ring_pair *pairs, ring_plan *plan, spi_error *error) {
    const bool is_double = problem->precision == GEODET_FLOAT64;
    const int64_t equator = problem->pairs[problem->pair_count - 1].length;
    const int64_t *own = problem->spread.first_pairs + problem->spread.rank;
    plan->pair_count = (int32_t)(own[1] - own[0]);
    for (int64_t i = 0; i < plan->pair_count; i++) {
        const spi_ring_pair *given = &problem->pairs[own[0] + i];
        if (given->length > LONGEST_RING)
            return SPI_FAIL(error, GEODET_ERROR_UNSUPPORTED,
                            "a ring has %" PRId64 " pixels; expected at most %d", given->length,
                            LONGEST_RING);
        const bool like_equator = given->length == equator;
        const int64_t quarter = goes_whole(given->length, like_equator, plan, is_double)
                                    ? 0
                                    : quarter_of(given->length);
        const int32_t m_limit = m_limits[own[0] + i];
        pairs[i] = (ring_pair){
            .north = given->north,
            .south = given->south,
            .centre = plan->spectrum_values + m_limit,
            .weight = given->weight,
            .quarter = (int32_t)quarter,
            .length = (int32_t)(quarter ? transform_length(quarter, like_equator, plan, is_double)
                                        : given->length),
            .m_limit = m_limit,
            .pixels = (int32_t)given->length,
            .position = (int32_t)i,
            .shifted = given->shifted};
        plan->spectrum_values += 2 * (int64_t)m_limit + 1;
        plan->overreaches |= 2 * (int64_t)m_limit > given->length;
    }
    qsort(pairs, (size_t)plan->pair_count, sizeof *pairs, compare_pairs);
    for (int64_t i = 0; i < plan->pair_count; i++)
        assign_table(pairs, i, plan);
    return GEODET_OK;
}

static geodet_status add_long_run(ring_run run, bool is_double, ring_plan *plan, spi_error *error) {
    const int transforms = run.whole ? 1 : 4;
    const int64_t item_bytes = transforms * (int64_t)run.length * (is_double ? 16 : 8);
    const int64_t chunks = divide_up(run.pair_count, larger(1, CHUNK_BYTES / item_bytes));
    ring_long_run *added = &plan->long_runs[plan->long_count++];
    *added = (ring_long_run){.run = run, .items = (int32_t)divide_up(run.pair_count, chunks)};
    SPI_TRY(
        batched_fft_create(run.length, transforms * added->items, is_double, &added->fft, error));
    plan->buffer_bytes =
        larger(plan->buffer_bytes, round_up(added->items * item_bytes, SPI_WORKSPACE_ALIGNMENT));
    plan->work_bytes = larger(plan->work_bytes, batched_fft_work_bytes(added->fft));
    return GEODET_OK;
}

/* The run that starts at `first`. */
static ring_run find_run(const ring_pair *pairs, int32_t first, int64_t count) {
    ring_run run = {.first_pair = first,
                    .length = pairs[first].length,
                    .direct = is_direct(&pairs[first]),
                    .whole = pairs[first].quarter == 0};
    for (int64_t i = first;
         i < count && pairs[i].length == run.length && is_direct(&pairs[i]) == run.direct &&
         (pairs[i].quarter == 0) == run.whole;
         i++)
        run.pair_count++;
    return run;
}

geodet_status ring_plan_create(const spi_sht_problem *problem, const int32_t *m_limits,
                               const cuda_hardware *hardware, ring_pair *pairs, ring_plan *plan,
                               spi_error *error) {
    const bool is_double = problem->precision == GEODET_FLOAT64;
    plan->shared_bytes = hardware->shared_bytes;
    plan->longest_shared = RING_SHORTEST;
    SPI_TRY(describe_pairs(problem, m_limits, pairs, plan, error));
    for (int32_t first = 0; first < plan->pair_count;) {
        const ring_run run = find_run(pairs, first, plan->pair_count);
        first += run.pair_count;
        if (run.whole && ring_smooth_fits(run.length, is_double, plan->shared_bytes)) {
            plan->smooth_run = run;
            SPI_TRY(cuda_status(ring_smooth_prepare(is_double, hardware->shared_capacity),
                                "loading the kernels", error));
        } else if (!run.whole && ring_shared_fits(run.length, is_double, plan->shared_bytes)) {
            plan->shared_runs[plan->shared_count++] = run;
            plan->longest_shared = (int32_t)larger(plan->longest_shared, run.length);
        } else {
            SPI_TRY(add_long_run(run, is_double, plan, error));
        }
    }
    return cuda_status(ring_shared_prepare(is_double, hardware->shared_capacity, &plan->overlaps),
                       "loading the kernels", error);
}

void ring_plan_destroy(ring_plan *plan) {
    for (int i = 0; i < plan->long_count; i++)
        batched_fft_destroy(plan->long_runs[i].fft);
}

static geodet_status launched(cudaError_t result, const spi_call *call) {
    return cuda_status(result, "launching the ring stage", call->error);
}

static geodet_status run_chunk(const ring_chunk *chunk, batched_fft *fft, void *work,
                               const spi_call *call) {
    const int sign = chunk->adjoint ? -1 : 1;
    SPI_TRY(launched(ring_chunk_load(chunk, call->stream), call));
    SPI_TRY(batched_fft_run(fft, chunk->buffer, sign, work, call));
    if (!chunk->run.direct) {
        SPI_TRY(launched(ring_chunk_filter(chunk, call->stream), call));
        SPI_TRY(batched_fft_run(fft, chunk->buffer, -sign, work, call));
    }
    return launched(ring_chunk_store(chunk, call->stream), call);
}

geodet_status ring_run_all(const ring_plan *plan, const ring_job *job, bool adjoint, void *scratch,
                           const spi_call *call) {
    SPI_TRY(launched(ring_shared(job, plan->shared_runs, plan->shared_count, plan->shared_bytes,
                                 plan->overlaps, adjoint, call->stream),
                     call));
    if (plan->smooth_run.pair_count > 0)
        SPI_TRY(
            launched(ring_smooth(job, plan->smooth_run, plan->shared_bytes,
                                 plan->overlaps && plan->shared_count > 0, adjoint, call->stream),
                     call));
    for (int i = 0; i < plan->long_count; i++) {
        const ring_long_run *run = &plan->long_runs[i];
        ring_chunk chunk = {.job = *job,
                            .run = run->run,
                            .items = run->items,
                            .adjoint = adjoint,
                            .buffer = scratch};
        for (; chunk.first_item < (int64_t)run->run.pair_count * job->maps;
             chunk.first_item += run->items)
            SPI_TRY(run_chunk(&chunk, run->fft, (char *)scratch + plan->buffer_bytes, call));
    }
    return GEODET_OK;
}
