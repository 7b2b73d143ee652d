#include "cauchy.h"

#include <stdlib.h>

/* Far from the cut the error varies slowly, so few pairs there are tried. */
static void sample_ahead(int32_t cut, spi_candidates *ahead) {
    for (int32_t pair = cut - 1; pair >= 0 && ahead->count < SPI_MOST_CANDIDATES;) {
        spi_candidates_add(ahead, pair);
        const int32_t next = pair - 1 - (int32_t)least(cut - 1 - pair, cut / 6) / 12;
        pair = next < 0 && pair > 0 ? 0 : next;
    }
}

/* Side 1 is behind the cut. */
static spi_cut choose_nodes(const spi_sweep *geometry, const cauchy_step *step, double enough) {
    spi_candidates sides[2] = {0};
    sample_ahead(step->sources[step->entered], &sides[0]);
    for (int i = 0; i < step->entered + CAUCHY_BLOCK; i++)
        spi_candidates_add(&sides[1], step->sources[i]);
    sides[1].worst = step->entered;
    spi_cut cut = {.error = sides[0].count ? 1 : 0};
    while (cut.count < SPI_MOST_RANK && cut.error > (cut.count % CAUCHY_ROWS ? 0 : enough))
        spi_cut_add_node(geometry, sides, &cut);
    return cut;
}

/* If too few pairs lie ahead for a round count of nodes, others are kept with their own charge. */
static void regroup(const spi_cut *cut, cauchy_step *step) {
    step->kept = (int32_t)padded(cut->count, CAUCHY_ROWS);
    int others = cut->count;
    for (int i = 0; i < step->entered + CAUCHY_BLOCK; i++) {
        int node = 0;
        while (node < cut->count && cut->nodes[1][node] != step->sources[i])
            node++;
        step->regrouped[node < cut->count ? node : others++] = step->sources[i];
    }
}

/* The entries are 0 at first. */
static void fill_entries(const spi_sweep *geometry, const spi_cut *cut, const cauchy_step *step,
                         double *entries) {
    double *entry = entries + step->first_entry;
    for (int i = 0; i < CAUCHY_BLOCK; i++) {
        const int32_t target = step->sources[step->entered + i];
        for (int j = 0; j < step->entered + CAUCHY_BLOCK; j++, entry++)
            if (target >= 0 && step->sources[j] >= 0 && target != step->sources[j])
                *entry = 1 / spi_sweep_gap(geometry, target, step->sources[j]);
    }
    double norms[SPI_MOST_RANK];
    for (int k = 0; k < cut->count; k++)
        norms[k] = spi_cut_share(geometry, cut, 1, k, cut->nodes[1][k]);
    const int64_t dropped = cauchy_dropped(step);
    for (int j = 0; j < dropped; j++) {
        double charges[SPI_MOST_RANK] = {0};
        spi_cut_charges(geometry, cut, 1, norms, step->regrouped[step->kept + j], charges);
        for (int k = 0; k < cut->count; k++)
            entry[k * dropped + j] = charges[k];
    }
}

/* Returns the count of entries. */
static int64_t choose_steps(const spi_sht_problem *problem, const spi_sweep *geometry,
                            cauchy_step *steps, spi_cut *cuts) {
    /* A charge moves many times, so one move may have only a part of the contract's bound. */
    const double enough =
        (problem->precision == GEODET_FLOAT64 ? 1e-15 * (double)(problem->modes.lmax + 64) : 5e-6) /
        4;
    int64_t entries = 0;
    for (int64_t index = 0; index < spi_sweep_blocks(geometry); index++) {
        cauchy_step *step = &steps[index];
        if (index > 0) {
            step->entered = step[-1].kept;
            memcpy(step->sources, step[-1].regrouped, sizeof step->sources);
        }
        for (int i = 0; i < CAUCHY_BLOCK; i++)
            step->sources[step->entered + i] =
                (int32_t)(problem->pair_count - (index + 1) * CAUCHY_BLOCK + i);
        cuts[index] = choose_nodes(geometry, step, enough);
        regroup(&cuts[index], step);
        step->first_entry = entries;
        entries = cauchy_first_charge(step) + (int64_t)step->kept * cauchy_dropped(step);
    }
    return entries;
}

static bool fill_sweep(const spi_sht_problem *problem, const spi_sweep *geometry, spi_cut *cuts,
                       cauchy_sweep *sweep) {
    const int64_t steps = spi_sweep_blocks(geometry);
    const int64_t count = choose_steps(problem, geometry, sweep->steps, cuts);
    const int64_t rounded = problem->precision == GEODET_FLOAT32 ? count : 0;
    const int64_t bytes = count * (int64_t)sizeof(double) + rounded * (int64_t)sizeof(float);
    sweep->bytes = bytes + steps * (int64_t)sizeof *sweep->steps;
    sweep->entries = calloc(1, (size_t)greatest(bytes, 1));
    if (!sweep->entries)
        return false;
    for (int64_t index = 0; index < steps; index++)
        fill_entries(geometry, &cuts[index], &sweep->steps[index], sweep->entries);
    sweep->rounded_entries = (float *)(sweep->entries + count);
    /* Subnormal numbers are slow, and a charge this small is far below the interpolation's error.
     */
    for (int64_t i = 0; i < rounded; i++)
        sweep->rounded_entries[i] =
            fabs(sweep->entries[i]) > 0x1p-40 ? (float)sweep->entries[i] : 0;
    return true;
}

geodet_status cauchy_create(const spi_sht_problem *problem, cauchy_sweep *sweep, spi_error *error) {
    const spi_sweep geometry = {problem->pairs, problem->pair_count, CAUCHY_BLOCK, SPI_MOST_RANK};
    const size_t steps = (size_t)spi_sweep_blocks(&geometry);
    sweep->steps = calloc(steps, sizeof *sweep->steps);
    spi_cut *cuts = calloc(steps, sizeof *cuts);
    const bool filled = sweep->steps && cuts && fill_sweep(problem, &geometry, cuts, sweep);
    free(cuts);
    return filled ? GEODET_OK : no_room_for_tables(error);
}

void cauchy_destroy(cauchy_sweep *sweep) {
    free(sweep->entries);
    free(sweep->steps);
}
