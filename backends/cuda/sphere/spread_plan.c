#include "spread_plan.h"

/* Places one rank's orders on one pair at `end`, moves that on, and gives their centre. Only rank 0
 * has m = 0, which has no negative twin. */
static int64_t place_orders(int32_t m_limit, int32_t rank, int32_t ranks, int64_t *end) {
    const int64_t orders = m_limit < rank ? 0 : (m_limit - rank) / ranks + 1;
    const int64_t centre = *end + orders - (rank == 0);
    *end = centre + orders;
    return centre;
}

void spread_lay_out(const spi_sht_problem *problem, const int32_t *m_limits, legendre_pair *pairs,
                    int64_t *centres, int64_t *legendre_bounds, int64_t *ring_bounds) {
    const spi_spread *spread = &problem->spread;
    const int64_t *own = spread->first_pairs + spread->rank;
    legendre_bounds[0] = ring_bounds[0] = 0;
    for (int32_t rank = 0; rank < spread->ranks; rank++) {
        int64_t end = legendre_bounds[rank];
        for (int64_t pair = spread->first_pairs[rank]; pair < spread->first_pairs[rank + 1]; pair++)
            pairs[pair].centre = place_orders(m_limits[pair], spread->rank, spread->ranks, &end);
        legendre_bounds[rank + 1] = end;

        end = ring_bounds[rank];
        for (int64_t pair = own[0]; pair < own[1]; pair++)
            centres[(pair - own[0]) * spread->ranks + rank] =
                place_orders(m_limits[pair], rank, spread->ranks, &end);
        ring_bounds[rank + 1] = end;
    }
}
