/* Iterated analysis and its gradient, on the spectra. With K and M as in projection/kernels.h, an
 * iteration is sum += source - M K sum. Analysis starts from the map's weighted spectra, and ends
 * with one Legendre pass for each level. The gradient starts from M times those passes. */
#include "runtime/runtime.h"
#include "stages.h"
#include "tables.h"

#include <inttypes.h>

/* Offsets in the workspace: the front spectra, the scratch, the back spectra, and what a stage
 * needs beside those. The full level's Legendre stage has only the front ones to keep, and the
 * coarse level's coefficients, which are in the scratch. */
typedef struct schedule {
    int64_t scratch;
    int64_t back;
    int64_t rest;
    legendre_schedule legendre[SHT_MOST_LEVELS];
    int64_t bytes;
} schedule;

static schedule make_schedule(const sht_plan *plan, int64_t batch) {
    const int64_t maps = stages_round_maps(plan, batch);
    const int64_t spectra_bytes = stages_spectra_bytes(plan, maps);
    const int64_t coarse_bytes =
        maps * plan->levels[SHT_COARSE].legendre.given.count * sht_value_bytes(plan);
    const int64_t swept_bytes = projection_scratch_bytes(&plan->levels[SHT_FULL].projection, maps);
    schedule made = {.rest = spectra_bytes};
    made.scratch = add_part(&made.rest, larger(larger(spectra_bytes, coarse_bytes), swept_bytes));
    made.back = add_part(&made.rest, spectra_bytes);
    made.bytes = made.rest + stages_ring_bytes(plan);
    const int64_t full_start = made.scratch + round_up(coarse_bytes, SPI_WORKSPACE_ALIGNMENT);
    for (int level = 0; level < SHT_MOST_LEVELS && level < plan->level_count; level++) {
        made.legendre[level] =
            stages_schedule_legendre(plan, level, maps, level == SHT_FULL ? full_start : made.rest);
        const int64_t swept_end =
            made.rest + tables_projection_bytes(&plan->levels[level].projection);
        made.bytes = larger(made.bytes, larger(made.legendre[level].end, swept_end));
    }
    return made;
}

int64_t sphere_iterated_workspace_bytes(const void *plan, int64_t batch) {
    return batch > 0 ? make_schedule(plan, batch).bytes : 0;
}

typedef struct iteration {
    const sht_round *round;
    const schedule *parts;
    char *front;
    char *scratch;
    char *back;
    char *rest;
    projection_job projection;
    projection_settling settling;
} iteration;

static iteration begin(const sht_round *round, const schedule *parts) {
    char *workspace = round->call->workspace;
    return (iteration){.round = round,
                       .parts = parts,
                       .front = workspace,
                       .scratch = workspace + parts->scratch,
                       .back = workspace + parts->back,
                       .rest = workspace + parts->rest};
}

static geodet_status enter_level(iteration *run, int index) {
    const sht_level *level = &run->round->plan->levels[index];
    run->settling = level->settling[!run->round->adjoint];
    run->projection = level->projection;
    run->projection.maps = run->round->ring.maps;
    run->projection.scratch = run->scratch;
    return tables_build_projection(&run->projection, run->rest, run->round->call);
}

static geodet_status launched(const iteration *run, cudaError_t result) {
    return cuda_status(result, "launching an iteration", run->round->call->error);
}

/* The spectra come from the orders' side, and go back there unless the fold finishes. */
static geodet_status fold(const iteration *run, fold_job job, void *spectra) {
    const sht_round *round = run->round;
    job.ring = round->ring;
    job.ring.spectra = spectra;
    job.m_limits = run->projection.m_limits + round->plan->first_pair;
    job.most_bins = round->plan->most_bins;
    SPI_TRY(stages_exchange(round, false, spectra, run->scratch));
    SPI_TRY(launched(run, projection_fold(&job, round->call->stream)));
    return job.kind == FOLD_FINISHES ? GEODET_OK
                                     : stages_exchange(round, true, spectra, run->scratch);
}

/* output = source + sum - M K sum. */
typedef struct update {
    const void *source;
    const void *sum;
    void *output;
    bool is_residual; /* without the sum as an addend, and for the full level */
    bool is_settled;  /* only the low orders change */
    bool finishes;
} update;

static geodet_status run_update(const iteration *run, update step) {
    projection_job job = run->projection;
    const spi_modes *modes = &job.modes;
    const int32_t highest_m = step.is_settled ? run->settling.highest_m : (int32_t)modes->mmax;
    job.orders = (highest_m + modes->order_step - modes->first_order) / modes->order_step;
    job.keeps_sum = !step.is_residual;
    job.source = step.source;
    job.sum = step.sum;
    job.output = step.output;
    if (job.orders > 0)
        SPI_TRY(launched(run, projection_run(&job, run->round->call->stream)));
    return fold(run,
                (fold_job){.kind = step.finishes ? FOLD_FINISHES : FOLD_SUMS,
                           .highest_m = highest_m,
                           .fills = step.is_residual || step.finishes},
                step.output);
}

/* After the first, the sum is the output. The first `unsettled` iterations are not counted toward
 * settling. */
static geodet_status iterate(const iteration *run, int count, int unsettled, update step) {
    const bool finishes = step.finishes;
    for (int done = 0; done < count; done++, step.sum = step.output) {
        step.is_settled = done - unsettled >= run->settling.iterations;
        step.finishes = finishes && done == count - 1;
        SPI_TRY(run_update(run, step));
    }
    return GEODET_OK;
}

/* Between the caller's coefficients and the coarse ones in the scratch, in the round's direction.
 */
static geodet_status change_level(const iteration *run) {
    const sht_round *round = run->round;
    const level_job job = {.full_modes = round->plan->levels[SHT_FULL].legendre.given,
                           .coarse_modes = round->plan->levels[SHT_COARSE].legendre.given,
                           .full = round->coefficients,
                           .coarse = run->scratch,
                           .maps = round->ring.maps,
                           .is_double = round->ring.is_double,
                           .adds = round->adjoint};
    return launched(run, projection_change_level(&job, round->call->stream));
}

/* The coarse level's sum ends at the back, and the full level's at the front. With two levels the
 * latter has one iteration, which can take the place of its source. */
static geodet_status analyse_round(const sht_round *round, const void *opaque) {
    const schedule *parts = opaque;
    const spi_transform *job = round->job;
    const bool has_coarse = job->coarse_iterations > 0;
    iteration run = begin(round, parts);
    char *source = has_coarse ? run.front : run.back;
    SPI_TRY(stages_rings(round, true, source, run.rest));
    SPI_TRY(stages_exchange(round, true, source, run.scratch));
    if (has_coarse) {
        SPI_TRY(enter_level(&run, SHT_COARSE));
        SPI_TRY(iterate(&run, job->coarse_iterations, 0,
                        (update){.source = source, .sum = source, .output = run.back}));
        SPI_TRY(run_update(
            &run,
            (update){.source = source, .sum = run.back, .output = source, .is_residual = true}));
    }
    SPI_TRY(enter_level(&run, SHT_FULL));
    SPI_TRY(iterate(&run, job->iterations, 0,
                    (update){.source = source, .sum = source, .output = run.front}));
    if (has_coarse)
        SPI_TRY(stages_legendre(round, &parts->legendre[SHT_COARSE], run.scratch, run.back));
    SPI_TRY(stages_legendre(round, &parts->legendre[SHT_FULL], round->coefficients, run.front));
    return has_coarse ? change_level(&run) : GEODET_OK;
}

static geodet_status find_source(iteration *run, int level, void *coefficients, void *spectra) {
    SPI_TRY(stages_legendre(run->round, &run->parts->legendre[level], coefficients, spectra));
    SPI_TRY(enter_level(run, level));
    const int32_t mmax = (int32_t)run->projection.modes.mmax;
    return fold(run, (fold_job){.kind = FOLD_WEIGHS, .highest_m = mmax}, spectra);
}

static geodet_status backpropagate_round(const sht_round *round, const void *opaque) {
    const spi_transform *job = round->job;
    const bool has_coarse = job->coarse_iterations > 0;
    iteration run = begin(round, opaque);
    char *sum = has_coarse ? run.front : run.back;
    SPI_TRY(find_source(&run, SHT_FULL, round->coefficients, run.front));
    SPI_TRY(iterate(
        &run, job->iterations, 0,
        (update){.source = run.front, .sum = run.front, .output = sum, .finishes = !has_coarse}));
    if (has_coarse) {
        SPI_TRY(change_level(&run));
        SPI_TRY(find_source(&run, SHT_COARSE, run.scratch, run.back));
        SPI_TRY(iterate(&run, job->coarse_iterations + 1, 1,
                        (update){.source = run.back, .sum = sum, .output = sum, .finishes = true}));
    }
    return stages_rings(round, false, sum, run.rest);
}

static geodet_status run_rounds(const sht_plan *plan, const spi_transform *job, bool adjoint,
                                const spi_call *call) {
    if (plan->legendre_bounds[plan->ranks] >= UINT32_MAX)
        return SPI_FAIL(call->error, GEODET_ERROR_UNSUPPORTED,
                        "a map has %" PRId64
                        " Fourier coefficients, but cuda iterates on fewer than "
                        "2^32 for each rank; lower lmax, or spread the plan over more ranks",
                        plan->whole_spectrum);
    const schedule parts = make_schedule(plan, job->batch);
    return stages_run_rounds(plan, job, adjoint, call,
                             adjoint ? analyse_round : backpropagate_round, &parts);
}

geodet_status sphere_iterated_synthesis(const void *plan, const spi_transform *job,
                                        const spi_call *call) {
    return run_rounds(plan, job, false, call);
}

geodet_status sphere_iterated_adjoint(const void *plan, const spi_transform *job,
                                      const spi_call *call) {
    return run_rounds(plan, job, true, call);
}
