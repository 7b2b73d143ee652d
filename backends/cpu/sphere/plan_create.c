/* Making and destroying a plan. */
#include "paths.h"

#include <inttypes.h>
#include <stdlib.h>

/* The recurrence has a double root on the equator, where its error grows like lmax^1.5. Only the
 * other rings keep that within the contract. */
enum { DEGREES_PER_PAIR = 1024 };

/* The tables of the top degrees get what the rings have left of the budget. */
static geodet_status prepare_iterations(harmonic_plan *plan, spi_error *error) {
    const spi_sht_problem *problem = &plan->problem;
    SPI_TRY(cauchy_create(problem, &plan->cauchy, error));
    const int64_t budget = problem->table_bytes - plan->rings.bytes;
    SPI_TRY(
        top_degree_create(problem, &plan->latitudes, &plan->full, budget, &plan->full_top, error));
    if (!problem->coarse)
        return GEODET_OK;
    SPI_TRY(level_create(problem->coarse, &plan->coarse, error));
    return top_degree_create(problem, &plan->latitudes, &plan->coarse,
                             budget - plan->full_top.bytes, &plan->coarse_top, error);
}

static geodet_status fill_plan(harmonic_plan *plan, spi_error *error) {
    SPI_TRY(path_choose(plan, error));
    SPI_TRY(latitudes_create(&plan->problem, &plan->latitudes, error));
    SPI_TRY(level_create(&plan->problem, &plan->full, error));
    SPI_TRY(cells_create(&plan->problem, &plan->cells, error));
    SPI_TRY(ring_tables_create(&plan->problem, &plan->rings, error));
    return plan->problem.iterates ? prepare_iterations(plan, error) : GEODET_OK;
}

geodet_status sphere_create(const spi_sht_problem *problem, void **plan, const spi_call *call) {
    if (problem->modes.lmax > DEGREES_PER_PAIR * problem->pair_count)
        return SPI_FAIL(call->error, GEODET_ERROR_UNSUPPORTED,
                        "lmax is %" PRId64 ", but on so few rings cpu is accurate up to %" PRId64
                        "; the reference back end has no such limit",
                        problem->modes.lmax, DEGREES_PER_PAIR * problem->pair_count);
    harmonic_plan *made = calloc(1, sizeof *made);
    if (!made)
        return no_room_for_tables(call->error);
    made->problem = *problem;
    made->lines = problem->spin ? 2 : 1;
    const geodet_status status = fill_plan(made, call->error);
    if (status != GEODET_OK) {
        sphere_destroy(made);
        return status;
    }
    *plan = made;
    return GEODET_OK;
}

void sphere_destroy(void *plan) {
    harmonic_plan *harmonic = plan;
    top_degree_destroy(&harmonic->coarse_top);
    level_destroy(&harmonic->coarse);
    top_degree_destroy(&harmonic->full_top);
    cauchy_destroy(&harmonic->cauchy);
    ring_tables_destroy(&harmonic->rings);
    cells_destroy(&harmonic->cells);
    level_destroy(&harmonic->full);
    latitudes_destroy(&harmonic->latitudes);
    free(harmonic);
}

int64_t sphere_plan_bytes(const void *plan) {
    const harmonic_plan *harmonic = plan;
    return harmonic->latitudes.bytes + harmonic->full.bytes + harmonic->rings.bytes +
           harmonic->cauchy.bytes + harmonic->full_top.bytes + harmonic->coarse.bytes +
           harmonic->coarse_top.bytes +
           harmonic->problem.pair_count * (int64_t)sizeof *harmonic->cells.of_pair;
}

/* Ranks on different paths would cut a batch into different groups. */
int64_t sphere_exchange_size(const void *plan) {
    const harmonic_plan *harmonic = plan;
    return harmonic->wide ? harmonic->wide->lanes : 1;
}
