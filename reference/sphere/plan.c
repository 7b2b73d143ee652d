#include "spi_host.h"
#include "stages.h"

/* Only the last block on each side of the polar boundary is short. */
static int64_t most_blocks(const spi_sht_problem *problem) {
    return problem->pair_count / LANES + 2;
}

static geodet_status fill(sphere_plan *plan, spi_error *error) {
    const spi_sht_problem *problem = &plan->problem;
    plan->blocks = calloc((size_t)most_blocks(problem), sizeof *plan->blocks);
    plan->sectoral = calloc((size_t)problem->modes.mmax + 1, sizeof *plan->sectoral);
    plan->ffts = calloc((size_t)problem->pair_count, sizeof(fft *));
    if (!plan->blocks || !plan->sectoral || !plan->ffts)
        return SPI_FAIL(error, GEODET_ERROR_MEMORY, "the host has no memory for the plan's tables");
    for (int64_t first = 0; first < problem->pair_count; plan->block_count++) {
        plan->blocks[plan->block_count] = ring_block_at(problem, first);
        first += plan->blocks[plan->block_count].count;
    }
    recurrence_sectoral(problem->modes.mmax, plan->sectoral);
    return ffts_create(problem, plan->ffts, error);
}

geodet_status sphere_create(const spi_sht_problem *problem, void **plan, const spi_call *call) {
    const double bytes = ffts_bytes(problem) + (double)most_blocks(problem) * sizeof(ring_block) +
                         (double)(problem->modes.mmax + 1) * sizeof(long double);
    /* Twice the estimate, because FFTW aborts if it runs out. */
    SPI_TRY(spi_host_admit(2 * bytes, 0, "making the reference's plan", call->error));
    sphere_plan *made = malloc(sizeof *made);
    if (!made)
        return SPI_FAIL(call->error, GEODET_ERROR_MEMORY, "the host has no memory for a plan");
    *made = (sphere_plan){.problem = *problem, .bytes = (int64_t)bytes};
    const geodet_status status = fill(made, call->error);
    if (status == GEODET_OK)
        *plan = made;
    else
        sphere_destroy(made);
    return status;
}

void sphere_destroy(void *plan) {
    sphere_plan *it = plan;
    if (it->ffts)
        ffts_destroy(&it->problem, it->ffts);
    free(it->ffts);
    free(it->sectoral);
    free(it->blocks);
    free(it);
}

int64_t sphere_plan_bytes(const void *plan) {
    return ((const sphere_plan *)plan)->bytes;
}
