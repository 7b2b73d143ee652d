#include "plan.h"

#include "runtime/sizes.h"
#include "sphere/legendre/plan.h"

/* Adds nodes until there are `rank` or the error is `enough`. Far from the cut the error varies
 * slowly, so few pairs there are tried. */
static spi_cut choose_cut(const spi_sweep *sweep, int64_t cut, double enough) {
    spi_cut made = {0};
    if (cut <= 0 || cut >= sweep->pair_count)
        return made;
    spi_candidates sides[2] = {0};
    for (int side = 0; side < 2; side++) {
        const int64_t room = side ? sweep->pair_count - cut : cut;
        for (int64_t away = 0; away < room && sides[side].count < SPI_MOST_CANDIDATES;) {
            spi_candidates_add(&sides[side], side ? cut + away : cut - 1 - away);
            const int64_t next = away + 1 + (away < room / 6 ? away : room / 6) / 12;
            away = next >= room && away < room - 1 ? room - 1 : next;
        }
    }
    made.error = 1;
    while (made.count < sweep->rank && made.error > enough)
        spi_cut_add_node(sweep, sides, &made);
    return made;
}

/* The least rank at which the worst entry's error is the contract's bound. That of the whole
 * product is then below a twentieth of the bound. */
static int32_t least_rank(const spi_sht_problem *problem, int32_t block) {
    const spi_sweep sweep = {problem->pairs, problem->pair_count, block, SPI_MOST_RANK};
    const double enough =
        problem->precision == GEODET_FLOAT64 ? 1e-15 * (double)(problem->modes.lmax + 64) : 5e-6;
    int32_t rank = 1;
    for (int64_t index = 1; index < spi_sweep_blocks(&sweep); index++) {
        const spi_cut cut = choose_cut(&sweep, spi_sweep_first_pair(&sweep, index), enough);
        rank = cut.count > rank ? cut.count : rank;
    }
    return rank;
}

spi_sweep projection_choose_sweep(const spi_sht_problem *problem) {
    /* Each precision has three kernels. The widest is enough for any map that a GPU can hold. */
    const int64_t least = problem->precision == GEODET_FLOAT64 ? 16 : 8;
    const int64_t rank = round_up(least_rank(problem, PROJECTION_BLOCK), PROJECTION_SLICE);
    return (spi_sweep){problem->pairs, problem->pair_count, PROJECTION_BLOCK,
                       (int32_t)smaller(larger(rank, least), least + 16)};
}

void projection_describe(const spi_sht_problem *problem, const spi_sweep *sweep,
                         const legendre_pair *pairs, const projection_tables *tables) {
    for (int64_t block = 0; block <= spi_sweep_blocks(sweep); block++)
        tables->cuts[block] = choose_cut(sweep, spi_sweep_first_pair(sweep, block), 0);
    for (int64_t i = 0, at = -spi_sweep_first_pair(sweep, 0); i < problem->pair_count; i++, at++) {
        const spi_ring_pair *ring = &problem->pairs[i];
        const bool is_equator = ring->south < 0;
        const double factors[PROJECTION_FACTORS] = {
            [PROJECTION_COSINE] = ring->cosine,
            [PROJECTION_COSECANT_SQUARED] = 1 / pairs[i].sine_squared,
            [PROJECTION_HALF_SECANT] = is_equator ? 0 : 0.5 / ring->cosine,
            [PROJECTION_WEIGHT] = ring->weight * (double)ring->length / (is_equator ? 2 : 1)};
        tables->centres[at] = (uint32_t)(pairs[i].centre + 1);
        tables->lengths[at] = (int32_t)ring->length;
        for (int which = 0; which < PROJECTION_FACTORS; which++) {
            if (problem->precision == GEODET_FLOAT64)
                ((double *)tables->factors[which])[at] = factors[which];
            else
                ((float *)tables->factors[which])[at] = (float)factors[which];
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
    return starts[blocks] + 1;
}

int64_t projection_scratch_bytes(const projection_job *job, int64_t maps) {
    const int64_t slot_values = (int64_t)2 * PROJECTION_CELLS * PROJECTION_BLOCK;
    return projection_scratch_slots(job->table_rows, maps, job->blocks) * slot_values *
           (job->is_double ? 16 : 8);
}

int64_t projection_matrix_bytes(const spi_sweep *sweep) {
    const int64_t size = PROJECTION_BLOCK + sweep->rank;
    return 2 * spi_sweep_blocks(sweep) * size * size * (int64_t)sizeof(double);
}

projection_settling projection_settle(const spi_sht_problem *level, bool gradient) {
    const bool is_double = level->precision == GEODET_FLOAT64;
    /* An order's aliases fall as exp(-m / 12). They reach the gradient as they are, and the
     * coefficients of an analysis only through another such factor. */
    const int32_t unaliased = gradient ? (is_double ? 384 : 176) : (is_double ? 160 : 72);
    const int32_t highest_m = unaliased + 2 * level->spin;
    const double enough = is_double ? 1e-16 * (double)(level->modes.lmax + 64) : 5e-7;
    const double decline = 0.12 / (double)level->pair_count;
    const bool settles = level->modes.lmax <= level->pair_count && highest_m < level->modes.mmax;
    const projection_settling found = {
        settles ? (int32_t)fmax(ceil(log(enough) / log(decline)) - 1, 1) : INT32_MAX, highest_m};
    return found;
}
