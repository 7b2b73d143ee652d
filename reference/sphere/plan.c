#include "spi_host.h"
#include "stages.h"

/* Only the last block on each side of the polar boundary is short. */
static int64_t most_blocks(const spi_sht_problem *problem) {
    return problem->pair_count / LANES + 2;
}

static geodet_status fill(sphere_plan *plan, spi_error *error) {
    const spi_sht_problem *problem = &plan->problem;
    plan->blocks = calloc((size_t)most_blocks(problem), sizeof *plan->blocks);
    plan->sectoral =
        calloc((size_t)(problem->modes.mmax + problem->spin) + 1, sizeof *plan->sectoral);
    plan->ffts = calloc((size_t)plan->band.pair_count, sizeof(fft *));
    plan->owners = calloc((size_t)problem->pair_count, sizeof *plan->owners);
    plan->legendre_bounds = calloc((size_t)problem->spread.ranks + 1, sizeof(int64_t));
    plan->fourier_bounds = calloc((size_t)problem->spread.ranks + 1, sizeof(int64_t));
    if (!plan->blocks || !plan->sectoral || !plan->ffts || !plan->owners ||
        !plan->legendre_bounds || !plan->fourier_bounds)
        return SPI_FAIL(error, GEODET_ERROR_MEMORY, "the host has no memory for the plan's tables");
    for (int64_t first = 0; first < problem->pair_count; plan->block_count++) {
        plan->blocks[plan->block_count] = ring_block_at(problem, first);
        first += plan->blocks[plan->block_count].count;
    }
    recurrence_sectoral(problem->modes.mmax + problem->spin, plan->sectoral);
    between_lay_out(plan);
    return ffts_create(&plan->band, plan->ffts, error);
}

geodet_status sphere_create(const spi_sht_problem *problem, void **plan, const spi_call *call) {
    const int64_t *own = problem->spread.first_pairs + problem->spread.rank;
    spi_sht_problem band = *problem;
    band.pairs += own[0];
    band.pair_count = own[1] - own[0];
    const double bytes = ffts_bytes(&band) + (double)most_blocks(problem) * sizeof(ring_block) +
                         (double)(problem->modes.mmax + 1) * sizeof(long double);
    /* Twice the estimate, because FFTW aborts if it runs out. */
    SPI_TRY(spi_host_admit(2 * bytes, 0, "making the reference's plan", call->error));
    sphere_plan *made = malloc(sizeof *made);
    if (!made)
        return SPI_FAIL(call->error, GEODET_ERROR_MEMORY, "the host has no memory for a plan");
    *made = (sphere_plan){.problem = *problem, .band = band, .bytes = (int64_t)bytes};
    const geodet_status status = fill(made, call->error);
    if (status == GEODET_OK)
        *plan = made;
    else
        sphere_destroy(made);
    return status;
}

void sphere_destroy(void *plan) {
    sphere_plan *own_plan = plan;
    if (own_plan->ffts)
        ffts_destroy(&own_plan->band, own_plan->ffts);
    free(own_plan->fourier_bounds);
    free(own_plan->legendre_bounds);
    free(own_plan->owners);
    free(own_plan->ffts);
    free(own_plan->sectoral);
    free(own_plan->blocks);
    free(own_plan);
}

int64_t sphere_plan_bytes(const void *plan) {
    return ((const sphere_plan *)plan)->bytes;
}
