#include "plan.h"

#include "runtime/sizes.h"
#include "sphere/legendre/plan.h"

spi_sweep projection_choose_sweep(const spi_sht_problem *problem) {
    /* Each precision has three kernels. The widest is enough for any map that a GPU can hold. */
    const int64_t least = problem->precision == GEODET_FLOAT64 ? 16 : 8;
    const int64_t rank = round_up(spi_sweep_rank(problem, PROJECTION_BLOCK), PROJECTION_SLICE);
    return (spi_sweep){problem->pairs, problem->pair_count, PROJECTION_BLOCK,
                       (int32_t)smaller(larger(rank, least), least + 16)};
}

void projection_describe(const spi_sht_problem *problem, const spi_sweep *sweep,
                         const legendre_pair *centres, spi_cut *cuts, projection_pair *pairs) {
    for (int64_t block = 0; block <= spi_sweep_blocks(sweep); block++)
        cuts[block] = spi_sweep_cut(sweep, spi_sweep_first_pair(sweep, block), 0);
    for (int64_t i = 0; i < problem->pair_count; i++) {
        const double x = centres[i].cosine;
        const double factors[] = {x, 1 / centres[i].sine_squared, x > 0 ? 0.5 / x : 0};
        pairs[i].centre = centres[i].centre;
        for (int which = 0; which < 3; which++) {
            if (problem->precision == GEODET_FLOAT64)
                pairs[i].factors.wide[which] = factors[which];
            else
                pairs[i].factors.narrow[which] = (float)factors[which];
        }
    }
}

int64_t projection_describe_level(const spi_sht_problem *level, const spi_sweep *sweep,
                                  const int32_t *m_limits, int32_t *reaches, int64_t *starts) {
    const spi_modes *modes = &level->modes;
    const int64_t blocks = spi_sweep_blocks(sweep);
    for (int64_t i = 0; i < level->pair_count; i++)
        reaches[i] = legendre_reach(level, &level->pairs[i]);
    starts[0] = 0;
    for (int64_t block = 0; block < blocks; block++) {
        const int32_t m_limit = m_limits[spi_sweep_first_pair(sweep, block + 1) - 1];
        starts[block + 1] =
            starts[block] + (m_limit + modes->order_step - modes->first_order) / modes->order_step;
    }
    const int64_t entry_bytes = level->precision == GEODET_FLOAT64 ? 16 : 8;
    return starts[blocks] * (level->spin ? 2 : 1) * PROJECTION_BLOCK * entry_bytes;
}

int64_t projection_matrix_bytes(const spi_sweep *sweep) {
    const int64_t size = PROJECTION_BLOCK + sweep->rank;
    return 2 * spi_sweep_blocks(sweep) * size * size * (int64_t)sizeof(double);
}
