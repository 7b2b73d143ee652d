/* One pass. The workspace starts with the spectra, and the stages take turns at the rest. */
#include "runtime/sizes.h"
#include "stages.h"

static legendre_schedule make_schedule(const sht_plan *plan, int64_t batch) {
    const int64_t maps = stages_round_maps(plan, batch);
    return stages_schedule_legendre(plan, SHT_FULL, maps, stages_spectra_bytes(plan, maps));
}

int64_t sphere_workspace_bytes(const void *plan, int64_t batch) {
    if (batch == 0)
        return 0;
    const legendre_schedule schedule = make_schedule(plan, batch);
    const int64_t exchanged = ((const sht_plan *)plan)->ranks > 1 ? schedule.table : 0;
    return larger(schedule.end, schedule.table + larger(exchanged, stages_ring_bytes(plan)));
}

static geodet_status run_round(const sht_round *round, const void *opaque) {
    const legendre_schedule *schedule = opaque;
    char *spectra = round->call->workspace;
    char *room = spectra + schedule->table;
    const bool weighted = round->job->weighted;
    SPI_TRY(round->adjoint ? stages_rings(round, weighted, spectra, room)
                           : stages_legendre(round, schedule, round->coefficients, spectra));
    SPI_TRY(stages_exchange(round, round->adjoint, spectra, room));
    return round->adjoint ? stages_legendre(round, schedule, round->coefficients, spectra)
                          : stages_rings(round, weighted, spectra, room);
}

geodet_status sphere_synthesis(const void *plan, const spi_transform *job, const spi_call *call) {
    const legendre_schedule schedule = make_schedule(plan, job->batch);
    return stages_run_rounds(plan, job, false, call, run_round, &schedule);
}

geodet_status sphere_adjoint(const void *plan, const spi_transform *job, const spi_call *call) {
    const legendre_schedule schedule = make_schedule(plan, job->batch);
    return stages_run_rounds(plan, job, true, call, run_round, &schedule);
}
