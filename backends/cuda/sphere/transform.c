/* Running a plan: its workspace, and the two stages in order. */
#include "plan.h"
#include "runtime/runtime.h"
#include "runtime/sizes.h"
#include "spread_kernels.h"

/* A large batch goes in rounds, which bounds the workspace and every count of blocks. */
enum { ROUND_BYTES = 1 << 30, MOST_ROUND_MAPS = 1 << 15 };

enum { ROW_BYTES = 4 * sizeof(double), ALIGNMENT_MARGIN = 4 * SPI_WORKSPACE_ALIGNMENT };

typedef struct schedule {
    int64_t round_maps;
    legendre_job legendre; /* with the kernel chosen */
    /* Offsets in the workspace, which starts with the spectra. The two stages and the exchange take
     * turns, so they share the rest. */
    int64_t exchanged;
    int64_t ring_table;
    int64_t scratch;
    int64_t legendre_table;
    int64_t mixed;
    int64_t bytes;
} schedule;

/* From sizes that all ranks know, since each round has an exchange. */
static int64_t most_round_maps(const sht_plan *plan) {
    const spi_modes *modes = &plan->legendre.modes;
    const int64_t rows = plan->legendre.components * (modes->mmax + 1) *
                         ((2 * modes->lmax - modes->mmax) / 4 + LEGENDRE_CHUNK);
    const int64_t map_bytes = plan->whole_spectrum * sht_value_bytes(plan) + rows * ROW_BYTES;
    const int64_t fitting =
        smaller(ROUND_BYTES / divide_up(map_bytes, plan->ranks), MOST_ROUND_MAPS);
    return larger(fitting / LEGENDRE_WIDEST_TILE, 1) * LEGENDRE_WIDEST_TILE;
}

static bool lacks_table(const legendre_job *job) {
    return job->method == LEGENDRE_HALVES ? !job->shares : !job->steps;
}

static schedule make_schedule(const sht_plan *plan, int64_t batch) {
    const int64_t ring_bytes = plan->rings.spectrum_values * sht_value_bytes(plan);
    const int64_t spectra_bytes =
        larger(ring_bytes, plan->legendre_bounds[plan->ranks] * sht_value_bytes(plan));
    const int64_t mixed_bytes = plan->legendre.rows * ROW_BYTES;
    schedule made = {.legendre = plan->legendre};
    made.round_maps = smaller(batch, most_round_maps(plan));

    int64_t ring_end = 0;
    (void)add_part(&ring_end, made.round_maps * spectra_bytes);
    made.bytes = made.exchanged = ring_end;
    made.ring_table = add_part(&ring_end, plan->ring.tables ? 0 : sht_ring_table_bytes(plan));
    made.scratch = add_part(&ring_end, plan->rings.buffer_bytes + plan->rings.work_bytes);
    if (plan->ranks > 1)
        ring_end = larger(ring_end, made.exchanged + made.round_maps * ring_bytes);

    const int64_t fields = made.round_maps / made.legendre.components;
    made.legendre.maps = (int32_t)fields;
    made.legendre.method = legendre_choose_method(&made.legendre, &plan->hardware);
    const int64_t table_bytes =
        sht_legendre_table_bytes(plan, made.legendre.method == LEGENDRE_HALVES);
    made.legendre_table = add_part(&made.bytes, lacks_table(&made.legendre) ? table_bytes : 0);

    /* Extra copies may bring the total to three times the input and output. That leaves one more
     * for the arrays of an iterated analysis. */
    const int64_t array_bytes =
        (plan->ring.pixels / 2 + plan->legendre.modes.count) * sht_value_bytes(plan);
    const int64_t wanted = fields + legendre_spare_maps(&made.legendre, &plan->hardware);
    const int64_t allowed = 3 * made.round_maps * array_bytes - made.bytes - ALIGNMENT_MARGIN;
    const int64_t room = larger(fields * mixed_bytes, smaller(wanted * mixed_bytes, allowed));
    legendre_choose_kernel(&made.legendre, &plan->hardware, room / mixed_bytes);
    made.mixed = made.bytes;
    made.bytes = larger(made.bytes + room, ring_end);
    return made;
}

int64_t sphere_workspace_bytes(const void *plan, int64_t batch) {
    return batch > 0 ? make_schedule(plan, batch).bytes : 0;
}

static geodet_status scale_nyquist(const ring_job *job, const spi_call *call) {
    if (job->nyquist_factor == 1)
        return GEODET_OK;
    return cuda_status(ring_scale_nyquist(job, call->stream), "launching the ring stage",
                       call->error);
}

static geodet_status ring_stage(const sht_plan *plan, const schedule *parts, ring_job job,
                                bool adjoint, const spi_call *call) {
    char *workspace = call->workspace;
    job.spectra = workspace;
    if (!job.tables)
        SPI_TRY(sht_build_ring_table(&job, workspace + parts->ring_table, call));
    if (!adjoint)
        SPI_TRY(scale_nyquist(&job, call));
    SPI_TRY(ring_run_all(&plan->rings, &job, adjoint, workspace + parts->scratch, call));
    return adjoint ? scale_nyquist(&job, call) : GEODET_OK;
}

static geodet_status legendre_stage(const schedule *parts, legendre_job job, bool adjoint,
                                    const spi_call *call) {
    char *workspace = call->workspace;
    job.spectra = workspace;
    job.mixed = (double *)(workspace + parts->mixed);
    if (lacks_table(&job))
        SPI_TRY(sht_build_legendre_table(&job, job.method == LEGENDRE_HALVES,
                                         workspace + parts->legendre_table, call));
    return cuda_status(legendre_run(&job, adjoint, call->stream), "launching the Legendre stage",
                       call->error);
}

static geodet_status regroup(const spread_job *job, const spi_call *call) {
    return cuda_status(spread_regroup(job, call->stream), "launching the regrouping", call->error);
}

static geodet_status exchange(const sht_plan *plan, const schedule *parts,
                              const spi_exchanger *exchanger, const ring_job *ring, bool adjoint,
                              const spi_call *call) {
    if (plan->ranks == 1)
        return GEODET_OK;
    spread_job job = {*ring, (char *)call->workspace + parts->exchanged, plan->centres, plan->ranks,
                      adjoint};
    job.ring.spectra = call->workspace;
    const spi_parts by_order = {call->workspace, plan->legendre_bounds};
    const spi_parts by_ring = {job.exchanged, plan->ring_bounds};
    if (adjoint)
        SPI_TRY(regroup(&job, call));
    SPI_TRY(exchanger->exchange(exchanger, adjoint ? by_ring : by_order,
                                adjoint ? by_order : by_ring, ring->maps * sht_value_bytes(plan),
                                call));
    return adjoint ? GEODET_OK : regroup(&job, call);
}

static geodet_status run_round(const sht_plan *plan, const schedule *parts,
                               const spi_exchanger *exchanger, const ring_job *ring,
                               const legendre_job *legendre, bool adjoint, const spi_call *call) {
    cuda_scope scope;
    SPI_TRY(cuda_enter(plan->device, &scope, call->error));
    geodet_status status = adjoint ? ring_stage(plan, parts, *ring, true, call)
                                   : legendre_stage(parts, *legendre, false, call);
    if (status == GEODET_OK)
        status = exchange(plan, parts, exchanger, ring, adjoint, call);
    if (status == GEODET_OK)
        status = adjoint ? legendre_stage(parts, *legendre, true, call)
                         : ring_stage(plan, parts, *ring, false, call);
    cuda_leave(&scope);
    return status;
}

static geodet_status run(const sht_plan *plan, const spi_transform *job, bool adjoint,
                         const spi_call *call) {
    const schedule parts = make_schedule(plan, job->batch);
    legendre_job legendre = parts.legendre;
    legendre.order_factor = job->order_factor;
    ring_job ring = plan->ring;
    ring.weighted = job->weighted;
    ring.nyquist_factor = plan->drops_orders ? job->nyquist_factor : 1;

    /* The jobs serve both directions, so their arrays are not const. */
    char *map = adjoint ? (char *)job->input : job->output;
    char *coefficients = adjoint ? job->output : (char *)job->input;
    const int64_t value_bytes = sht_value_bytes(plan);
    for (int64_t done = 0; done < job->batch;) {
        ring.maps = (int32_t)smaller(parts.round_maps, job->batch - done);
        legendre.maps = ring.maps / legendre.components;
        ring.map = map + done * ring.pixels * (value_bytes / 2);
        legendre.coefficients = coefficients + done * legendre.modes.count * value_bytes;
        SPI_TRY(run_round(plan, &parts, job->exchanger, &ring, &legendre, adjoint, call));
        done += ring.maps;
        if (call->progress)
            call->progress(call->progress_user, (double)done / (double)job->batch);
    }
    return GEODET_OK;
}

geodet_status sphere_synthesis(const void *plan, const spi_transform *job, const spi_call *call) {
    return run(plan, job, false, call);
}

geodet_status sphere_adjoint(const void *plan, const spi_transform *job, const spi_call *call) {
    return run(plan, job, true, call);
}
