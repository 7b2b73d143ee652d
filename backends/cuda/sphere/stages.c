#include "stages.h"

#include "runtime/runtime.h"
#include "spread_kernels.h"
#include "tables.h"

enum { ROUND_MEGABYTES = 2048, MOST_ROUND_MAPS = 1 << 15 };

enum { ROW_BYTES = 4 * sizeof(double), ALIGNMENT_MARGIN = 4 * SPI_WORKSPACE_ALIGNMENT };

/* From sizes that all ranks know, since each round has an exchange. */
int64_t stages_round_maps(const sht_plan *plan, int64_t batch) {
    const spi_modes *modes = &plan->levels[SHT_FULL].legendre.modes;
    const int64_t rows = (modes->mmax + 1) * ((2 * modes->lmax - modes->mmax) / 4 + LEGENDRE_CHUNK);
    const int64_t map_bytes = plan->whole_spectrum * sht_value_bytes(plan) + rows * ROW_BYTES;
    const int64_t fitting = smaller(
        ((int64_t)ROUND_MEGABYTES << 20) / divide_up(map_bytes, plan->ranks), MOST_ROUND_MAPS);
    const int64_t half_tile = 4 * (int64_t)LEGENDRE_HALF_MAPS;
    return smaller(batch, larger(fitting / half_tile * half_tile, LEGENDRE_WIDEST_TILE));
}

geodet_status stages_run_rounds(const sht_plan *plan, const spi_transform *job, bool adjoint,
                                const spi_call *call, sht_round_runner *run, const void *schedule) {
    sht_round round = {plan, job, call, adjoint, plan->ring, NULL};
    round.ring.nyquist_factor = plan->drops_orders ? job->nyquist_factor : 1;

    /* The jobs serve both directions, so their arrays are not const. */
    char *map = adjoint ? (char *)job->input : job->output;
    char *coefficients = adjoint ? job->output : (char *)job->input;
    const int64_t value_bytes = sht_value_bytes(plan);
    const int64_t round_maps = stages_round_maps(plan, job->batch);
    for (int64_t done = 0; done < job->batch;) {
        round.ring.maps = (int32_t)smaller(round_maps, job->batch - done);
        round.ring.map = map + done * plan->ring.pixels * (value_bytes / 2);
        round.coefficients =
            coefficients + done * plan->levels[SHT_FULL].legendre.given.count * value_bytes;
        cuda_scope scope;
        SPI_TRY(cuda_enter(plan->device, &scope, call->error));
        const geodet_status status = run(&round, schedule);
        cuda_leave(&scope);
        SPI_TRY(status);
        done += round.ring.maps;
        if (call->progress)
            call->progress(call->progress_user, (double)done / (double)job->batch);
    }
    return GEODET_OK;
}

int64_t stages_spectra_bytes(const sht_plan *plan, int64_t maps) {
    const legendre_job *legendre = &plan->levels[SHT_FULL].legendre;
    const int64_t values =
        larger(larger(plan->rings.spectrum_values, plan->legendre_bounds[plan->ranks]),
               legendre->spin ? legendre->modes.count : 0);
    return round_up(maps * values * sht_value_bytes(plan), SPI_WORKSPACE_ALIGNMENT);
}

static geodet_status regroup(const spread_job *job, const spi_call *call) {
    return cuda_status(spread_regroup(job, call->stream), "launching the regrouping", call->error);
}

geodet_status stages_exchange(const sht_round *round, bool to_orders, void *spectra, void *room) {
    const sht_plan *plan = round->plan;
    if (plan->ranks == 1)
        return GEODET_OK;
    spread_job job = {round->ring, room, plan->centres, plan->ranks, to_orders};
    job.ring.spectra = spectra;
    const spi_parts by_order = {spectra, plan->legendre_bounds};
    const spi_parts by_ring = {room, plan->ring_bounds};
    const spi_exchanger *exchanger = round->job->exchanger;
    if (to_orders)
        SPI_TRY(regroup(&job, round->call));
    SPI_TRY(exchanger->exchange(exchanger, to_orders ? by_ring : by_order,
                                to_orders ? by_order : by_ring,
                                round->ring.maps * sht_value_bytes(plan), round->call));
    return to_orders ? GEODET_OK : regroup(&job, round->call);
}

static int64_t ring_table_room(const sht_plan *plan) {
    return plan->ring.tables ? 0 : round_up(tables_ring_bytes(plan), SPI_WORKSPACE_ALIGNMENT);
}

int64_t stages_ring_bytes(const sht_plan *plan) {
    return ring_table_room(plan) + plan->rings.buffer_bytes + plan->rings.work_bytes;
}

static geodet_status scale_nyquist(const sht_plan *plan, const ring_job *job,
                                   const spi_call *call) {
    if (!plan->drops_orders || (job->nyquist_factor == 1 && !plan->rings.overreaches))
        return GEODET_OK;
    return cuda_status(ring_scale_nyquist(job, call->stream), "launching the ring stage",
                       call->error);
}

geodet_status stages_rings(const sht_round *round, bool weighted, void *spectra, void *room) {
    const spi_call *call = round->call;
    ring_job job = round->ring;
    job.weighted = weighted;
    job.spectra = spectra;
    if (!job.tables)
        SPI_TRY(tables_build_ring(&job, room, call));
    if (!round->adjoint)
        SPI_TRY(scale_nyquist(round->plan, &job, call));
    SPI_TRY(ring_run_all(&round->plan->rings, &job, round->adjoint,
                         (char *)room + ring_table_room(round->plan), call));
    return round->adjoint ? scale_nyquist(round->plan, &job, call) : GEODET_OK;
}

static bool lacks_table(const legendre_job *job) {
    return job->method == LEGENDRE_HALVES ? !job->shares : !job->steps;
}

legendre_schedule stages_schedule_legendre(const sht_plan *plan, int level, int64_t maps,
                                           int64_t start) {
    legendre_schedule made = {.job = plan->levels[level].legendre, .table = start, .mixed = start};
    legendre_job *job = &made.job;
    job->maps = (int32_t)maps;
    job->method = legendre_choose_method(job, &plan->hardware);
    if (lacks_table(job))
        (void)add_part(&made.mixed, tables_legendre_bytes(job, job->method == LEGENDRE_HALVES));

    /* Extra copies may bring the total to three times the input and output. That leaves one more
     * for the core's arrays. */
    const int64_t mixed_bytes = job->rows * ROW_BYTES;
    const int64_t array_bytes = (plan->ring.pixels / 2 + job->given.count) * sht_value_bytes(plan);
    const int64_t wanted = maps + legendre_spare_maps(job, &plan->hardware);
    const int64_t allowed = 3 * maps * array_bytes - made.mixed - ALIGNMENT_MARGIN;
    const int64_t room = larger(maps * mixed_bytes, smaller(wanted * mixed_bytes, allowed));
    legendre_choose_kernel(job, &plan->hardware, room / mixed_bytes);
    made.end = made.mixed + room;
    return made;
}

geodet_status stages_legendre(const sht_round *round, const legendre_schedule *schedule,
                              void *coefficients, void *spectra) {
    const spi_call *call = round->call;
    char *room = (char *)call->workspace + schedule->table;
    legendre_job job = schedule->job;
    job.maps = round->ring.maps;
    job.order_factor = round->job->order_factor;
    job.given_coefficients = coefficients;
    job.coefficients = job.spin ? spectra : coefficients;
    job.spectra = spectra;
    job.mixed = (double *)((char *)call->workspace + schedule->mixed);
    if (lacks_table(&job))
        SPI_TRY(tables_build_legendre(&job, job.method == LEGENDRE_HALVES, room, call));
    return cuda_status(legendre_run(&job, round->adjoint, call->stream),
                       "launching the Legendre stage", call->error);
}
