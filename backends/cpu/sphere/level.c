#include "level.h"

#include <math.h>
#include <stdlib.h>

/* -ln(lambda(l, m)) by the WKB approximation, for m beyond the turning point n sin(theta), where n
 * is l + 1/2. */
static double attenuation(double n, double m, const spi_ring_pair *pair) {
    const double turning = n * pair->sine;
    const double beyond = sqrt((m - turning) * (m + turning) / ((n - m) * (n + m)));
    return m * asinh(beyond / pair->sine) - n * asinh(beyond);
}

static void find_limits(const spi_sht_problem *problem, degree_level *level) {
    /* 4e-18 and 8e-10 are far below one rounding of the result. */
    const double negligible = problem->precision == GEODET_FLOAT64 ? 40 : 21;
    const double n = (double)level->lmax + 0.5;
    const int64_t mmax = level->mmax;
    int64_t kept = 0;
    int64_t assigned = 0;
    int64_t longest = 0; /* so far, since a pair has all the orders of those before it */
    for (int32_t pair = 0; pair < problem->pair_count; pair++) {
        const spi_ring_pair *ring = &problem->pairs[pair];
        kept = greatest(kept, (int64_t)(n * ring->sine));
        while (kept < level->lmax && attenuation(n, (double)kept + 1, ring) < negligible)
            kept++;
        /* A spin moves the turning point by no more than itself. */
        level->reach[pair] = (int32_t)least(kept + problem->spin, level->lmax);
        longest = greatest(longest, ring->length);
        const int64_t held = problem->drops_orders ? least(longest / 2, mmax) : mmax;
        level->last_order[pair] = (int32_t)least(level->reach[pair], held);
        while (ring->versine > 0 && assigned <= level->last_order[pair])
            level->first_pair[assigned++] = pair;
    }
    while (assigned <= mmax)
        level->first_pair[assigned++] = (int32_t)problem->pair_count;
}

geodet_status level_create(const spi_sht_problem *problem, degree_level *level, spi_error *error) {
    const spi_modes *modes = &problem->modes;
    *level = (degree_level){.lmax = modes->lmax, .mmax = modes->mmax, .orders = modes->orders};
    level->bytes = (2 * problem->pair_count + modes->mmax + 1) * (int64_t)sizeof(int32_t);
    level->reach = malloc((size_t)level->bytes);
    if (!level->reach)
        return no_room_for_tables(error);
    level->last_order = level->reach + problem->pair_count;
    level->first_pair = level->last_order + problem->pair_count;
    find_limits(problem, level);
    return GEODET_OK;
}

void level_destroy(degree_level *level) {
    free(level->reach);
}
