/* Iterated analysis and its gradient, on the spectra. With K and M as in projection/kernels.h, an
 * iteration is sum += source - M K sum. Analysis starts from the map's weighted spectra, and ends
 * with one Legendre pass for each level. The gradient starts from M times those passes. */
#include "runtime/runtime.h"
#include "stages.h"
#include "tables.h"

/* Offsets in the workspace, which starts with the source. */
typedef struct schedule {
    int64_t image; /* K times a sum; at other times, the coarse level's coefficients */
    int64_t sum;
    int64_t swept; /* with several ranks, the image on the side of the orders */
    int64_t exchanged;
    int64_t tables;
    legendre_schedule legendre[SHT_MOST_LEVELS];
    int64_t bytes;
} schedule;

static schedule make_schedule(const sht_plan *plan, int64_t batch) {
    const int64_t maps = stages_round_maps(plan, batch);
    const int64_t spectra_bytes = stages_spectra_bytes(plan, maps);
    const int64_t coarse_bytes =
        maps * plan->levels[SHT_COARSE].legendre.given.count * sht_value_bytes(plan);
    schedule made = {.tables = spectra_bytes};
    made.image = add_part(&made.tables, larger(spectra_bytes, coarse_bytes));
    made.sum = add_part(&made.tables, spectra_bytes);
    made.swept = add_part(&made.tables, plan->ranks > 1 ? spectra_bytes : 0);
    made.exchanged = add_part(&made.tables, stages_exchange_bytes(plan, maps));
    made.bytes = made.image + stages_ring_bytes(plan);
    const int64_t starts[] = {made.image + round_up(coarse_bytes, SPI_WORKSPACE_ALIGNMENT),
                              made.swept};
    for (int level = 0; level < plan->level_count; level++) {
        made.legendre[level] = stages_schedule_legendre(plan, level, maps, starts[level]);
        const int64_t swept_end =
            made.tables + tables_projection_bytes(&plan->levels[level].projection);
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
    char *source;
    char *image;
    char *sum;
    int level;
    projection_job projection;
} iteration;

static iteration begin(const sht_round *round, const schedule *parts) {
    char *workspace = round->call->workspace;
    return (iteration){.round = round,
                       .parts = parts,
                       .source = workspace,
                       .image = workspace + parts->image,
                       .sum = workspace + parts->sum};
}

static geodet_status enter_level(iteration *run, int level) {
    run->level = level;
    run->projection = run->round->plan->levels[level].projection;
    run->projection.maps = run->round->ring.maps;
    return tables_build_projection(&run->projection, run->source + run->parts->tables,
                                   run->round->call);
}

static geodet_status fold(const iteration *run, fold_job job) {
    const spi_call *call = run->round->call;
    job.ring = run->round->ring;
    job.m_limits = run->round->plan->levels[run->level].m_limits;
    job.most_bins = run->round->plan->most_bins;
    return cuda_status(projection_fold(&job, call->stream), "launching an iteration", call->error);
}

/* The job's output becomes its addends less M K `iterate`. */
static geodet_status subtract_image(const iteration *run, void *iterate, fold_job job) {
    const spi_call *call = run->round->call;
    const bool is_spread = run->round->plan->ranks > 1;
    void *room = run->source + run->parts->exchanged;
    projection_job projection = run->projection;
    projection.input = is_spread ? run->image : iterate;
    projection.output = is_spread ? run->source + run->parts->swept : run->image;
    SPI_TRY(stages_exchange(run->round, true, iterate, run->image, room));
    SPI_TRY(cuda_status(projection_run(&projection, call->stream), "launching an iteration",
                        call->error));
    SPI_TRY(stages_exchange(run->round, false, run->image, projection.output, room));
    job.folded = run->image;
    job.factor = -1;
    return fold(run, job);
}

/* Starts from the source. The last iteration is `last` with the addends filled in. */
static geodet_status iterate(const iteration *run, int count, fold_job last) {
    void *sum = run->source;
    for (int left = count; left > 0; left--, sum = run->sum) {
        fold_job job = left == 1 ? last : (fold_job){.output = run->sum};
        job.first = sum;
        job.second = run->source;
        SPI_TRY(subtract_image(run, sum, job));
    }
    return GEODET_OK;
}

/* Cuts or pads sets to the other level. Those for the full level are added to what is there. */
static geodet_status change_level(const iteration *run, int to, const void *input, void *output) {
    const sht_level *levels = run->round->plan->levels;
    const spi_filter job = {.from = levels[to == SHT_FULL ? SHT_COARSE : SHT_FULL].legendre.given,
                            .to = levels[to].legendre.given,
                            .batch = run->round->ring.maps,
                            .spacing = 1,
                            .precision = run->round->job->precision,
                            .input = input,
                            .scale = 1,
                            .order_factor = 1,
                            .addend = to == SHT_FULL ? output : NULL,
                            .output = output};
    return sphere_filter(&job, run->round->call);
}

static geodet_status analyse_round(const sht_round *round, const void *opaque) {
    const schedule *parts = opaque;
    const spi_transform *job = round->job;
    iteration run = begin(round, parts);
    SPI_TRY(stages_rings(round, true, run.source, run.image));
    if (job->coarse_iterations > 0) {
        SPI_TRY(enter_level(&run, SHT_COARSE));
        SPI_TRY(iterate(&run, job->coarse_iterations, (fold_job){.output = run.sum}));
        SPI_TRY(subtract_image(
            &run, run.sum, (fold_job){.first = run.source, .output = run.source, .fills = true}));
    }
    /* After a coarse level there is one iteration, which leaves that level's sum alone. */
    SPI_TRY(enter_level(&run, SHT_FULL));
    SPI_TRY(iterate(&run, job->iterations, (fold_job){.output = run.source}));
    if (job->coarse_iterations > 0)
        SPI_TRY(stages_legendre(round, &parts->legendre[SHT_COARSE], run.image, run.sum));
    SPI_TRY(stages_legendre(round, &parts->legendre[SHT_FULL], round->coefficients, run.source));
    return job->coarse_iterations > 0 ? change_level(&run, SHT_FULL, run.image, round->coefficients)
                                      : GEODET_OK;
}

static geodet_status find_source(iteration *run, int level, void *coefficients, void *spectra) {
    SPI_TRY(stages_legendre(run->round, &run->parts->legendre[level], coefficients, spectra));
    SPI_TRY(enter_level(run, level));
    return fold(run, (fold_job){.folded = spectra, .factor = 1, .output = spectra});
}

/* At the coarse level the source and the sum have changed places. */
static geodet_status backpropagate_round(const sht_round *round, const void *opaque) {
    const int coarse_iterations = round->job->coarse_iterations;
    iteration run = begin(round, opaque);
    SPI_TRY(find_source(&run, SHT_FULL, round->coefficients, run.source));
    SPI_TRY(iterate(&run, round->job->iterations,
                    (fold_job){.output = run.source, .finishes = coarse_iterations == 0}));
    if (coarse_iterations > 0) {
        SPI_TRY(change_level(&run, SHT_COARSE, round->coefficients, run.image));
        SPI_TRY(find_source(&run, SHT_COARSE, run.image, run.sum));
        for (int left = coarse_iterations; left >= 0; left--)
            SPI_TRY(subtract_image(&run, run.source,
                                   (fold_job){.first = run.source,
                                              .second = run.sum,
                                              .output = run.source,
                                              .fills = left == 0,
                                              .finishes = left == 0}));
    }
    return stages_rings(round, false, run.source, run.image);
}

geodet_status sphere_iterated_synthesis(const void *plan, const spi_transform *job,
                                        const spi_call *call) {
    const schedule parts = make_schedule(plan, job->batch);
    return stages_run_rounds(plan, job, false, call, backpropagate_round, &parts);
}

geodet_status sphere_iterated_adjoint(const void *plan, const spi_transform *job,
                                      const spi_call *call) {
    const schedule parts = make_schedule(plan, job->batch);
    return stages_run_rounds(plan, job, true, call, analyse_round, &parts);
}
