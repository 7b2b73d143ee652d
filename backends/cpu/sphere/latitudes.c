#include "latitudes.h"

#include <math.h>
#include <stdlib.h>

static void lay_out(const spi_sht_problem *problem, carver *memory, latitude_tables *tables) {
    double **by_pair[] = {&tables->variable[0], &tables->variable[1],   &tables->odd_factor,
                          &tables->log2_sine,   &tables->log2_sides[0], &tables->log2_sides[1]};
    for (size_t i = 0; i < sizeof by_pair / sizeof *by_pair; i++) {
        carve(memory, PAIR_MARGIN, sizeof(double));
        *by_pair[i] = carve(memory, problem->pair_count, sizeof(double));
    }
    tables->norms = carve(memory, problem->modes.mmax + 1, sizeof(double));
    tables->last_order = carve(memory, problem->pair_count, sizeof(int32_t));
    tables->first_pair = carve(memory, problem->modes.mmax + 1, sizeof(int32_t));
}

static void fill_pair(const spi_sht_problem *problem, int64_t pair, latitude_tables *tables) {
    const long double x = problem->pairs[pair].cosine;
    const long double below = problem->pairs[pair].versine;
    const long double above = 2 - below;
    tables->variable[0][pair] = (double)(problem->spin ? x : x * x);
    tables->variable[1][pair] = (double)(problem->spin ? -below : -below * above);
    tables->odd_factor[pair] = problem->spin ? 1 : (double)x;
    /* It is multiplied by m, so it needs all its digits near the equator too. */
    tables->log2_sine[pair] =
        (double)((x < 0.5L ? log1pl(-x * x) : logl(below * above)) * (M_LOG2El / 2));
    tables->log2_sides[0][pair] = (double)log2l(below);
    tables->log2_sides[1][pair] = (double)log2l(above);
}

/* -ln(lambda(l, m)) by the WKB approximation, for m beyond the turning point n sin(theta), where n
 * is l + 1/2. */
static double attenuation(double n, double m, const spi_ring_pair *pair) {
    const double turning = n * pair->sine;
    const double beyond = sqrt((m - turning) * (m + turning) / ((n - m) * (n + m)));
    return m * asinh(beyond / pair->sine) - n * asinh(beyond);
}

static void find_limits(const spi_sht_problem *problem, latitude_tables *tables) {
    /* 4e-18 and 8e-10 are far below one rounding of the result. */
    const double negligible = problem->precision == GEODET_FLOAT64 ? 40 : 21;
    const double n = (double)problem->modes.lmax + 0.5;
    const int64_t mmax = problem->modes.mmax;
    int64_t kept = 0;
    int64_t assigned = 0;
    for (int32_t pair = 0; pair < problem->pair_count; pair++) {
        const spi_ring_pair *ring = &problem->pairs[pair];
        kept = greatest(kept, (int64_t)(n * ring->sine));
        while (kept < mmax && attenuation(n, (double)kept + 1, ring) < negligible)
            kept++;
        /* A spin moves the turning point by no more than itself. */
        const int64_t held = problem->drops_orders ? least(ring->length / 2, mmax) : mmax;
        tables->last_order[pair] = (int32_t)least(kept + problem->spin, held);
        while (pair >= tables->has_pole && assigned <= tables->last_order[pair])
            tables->first_pair[assigned++] = pair;
    }
    while (assigned <= mmax)
        tables->first_pair[assigned++] = (int32_t)problem->pair_count;
}

/* With j the larger of m and the spin and k the smaller, the function of degree j is
 * sqrt((2 j + 1) / (4 pi) binomial(2 j, j + k)) / 2^j sin(theta)^(j - k) (1 -+ x)^k. Without a spin
 * the recurrence starts from degree m + 1 over x, which is sqrt(2 m + 3) times that. */
static void find_norms(const spi_sht_problem *problem, double *norms) {
    long double central = 1 / (4 * M_PIl); /* the constant's square at k = 0 */
    int64_t j = 0;
    for (int64_t m = 0; m <= problem->modes.mmax; m++) {
        for (; j < greatest(m, problem->spin); j++)
            central += central / (2 * j + 2);
        long double square = problem->spin ? central : central * (2 * m + 3);
        for (int64_t k = least(m, problem->spin); k > 0; k--)
            square = square * (j - k + 1) / (j + k);
        norms[m] = (double)sqrtl(square) * (m % 2 && !problem->plain_phase ? -1 : 1);
    }
}

geodet_status latitudes_create(const spi_sht_problem *problem, latitude_tables *tables,
                               spi_error *error) {
    carver sizes = {0};
    lay_out(problem, &sizes, tables);
    tables->bytes = sizes.used;
    tables->memory = calloc(1, (size_t)sizes.used);
    if (!tables->memory)
        return no_room_for_tables(error);
    lay_out(problem, &(carver){tables->memory, 0}, tables);
    tables->has_pole = problem->pairs[0].versine == 0;
    for (int64_t pair = tables->has_pole; pair < problem->pair_count; pair++)
        fill_pair(problem, pair, tables);
    find_limits(problem, tables);
    find_norms(problem, tables->norms);
    return GEODET_OK;
}

void latitudes_destroy(latitude_tables *tables) {
    free(tables->memory);
}
