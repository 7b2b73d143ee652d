/* Where F(m) lies between the two stages.
 *
 * What rank s computes for the pairs of rank d is one block, [map][s's orders][d's pairs]. The
 * Legendre stage holds the blocks of its own s, and the Fourier stage those of its own d. On one
 * rank there is one block, which both stages use in place. */
#include "stages.h"

static int64_t orders_of(const spi_sht_problem *problem, int64_t rank) {
    return (problem->modes.mmax - rank) / problem->spread.ranks + 1;
}

static int64_t pairs_of(const spi_sht_problem *problem, int64_t rank) {
    return problem->spread.first_pairs[rank + 1] - problem->spread.first_pairs[rank];
}

void between_lay_out(sphere_plan *plan) {
    const spi_sht_problem *problem = &plan->problem;
    const spi_spread *spread = &problem->spread;
    for (int32_t rank = 0; rank < spread->ranks; rank++) {
        plan->legendre_bounds[rank + 1] =
            plan->legendre_bounds[rank] +
            orders_of(problem, spread->rank) * pairs_of(problem, rank);
        plan->fourier_bounds[rank + 1] =
            plan->fourier_bounds[rank] + orders_of(problem, rank) * pairs_of(problem, spread->rank);
        for (int64_t pair = spread->first_pairs[rank]; pair < spread->first_pairs[rank + 1]; pair++)
            plan->owners[pair] = rank;
    }
}

pair_modes *legendre_modes(const map_group *group, int map, int64_t order, int64_t pair) {
    const spi_sht_problem *problem = &group->plan->problem;
    const int32_t owner = group->plan->owners[pair];
    pair_modes *block = group->legendre + group->count * group->plan->legendre_bounds[owner];
    return block + ((int64_t)map * problem->modes.orders + order) * pairs_of(problem, owner) +
           (pair - problem->spread.first_pairs[owner]);
}

pair_modes *fourier_modes(const map_group *group, int map, int64_t m, int64_t own_pair) {
    const spi_sht_problem *problem = &group->plan->problem;
    const int64_t source = m % problem->spread.ranks;
    const int64_t order = m / problem->spread.ranks;
    pair_modes *block = group->fourier + group->count * group->plan->fourier_bounds[source];
    return block +
           (map * orders_of(problem, source) + order) * pairs_of(problem, problem->spread.rank) +
           own_pair;
}

geodet_status between_exchange(const map_group *group, bool synthesis, const spi_call *call) {
    const sphere_plan *plan = group->plan;
    if (plan->problem.spread.ranks == 1)
        return GEODET_OK;
    const spi_parts legendre = {group->legendre, plan->legendre_bounds};
    const spi_parts fourier = {group->fourier, plan->fourier_bounds};
    const spi_exchanger *exchanger = group->job->exchanger;
    return exchanger->exchange(exchanger, synthesis ? legendre : fourier,
                               synthesis ? fourier : legendre,
                               group->count * (int64_t)sizeof(pair_modes), call);
}
