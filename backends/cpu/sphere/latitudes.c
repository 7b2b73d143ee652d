#include "latitudes.h"

#include <math.h>
#include <stdlib.h>

/* A spin turns order m into |m - spin|. */
static int64_t greatest_order(const spi_sht_problem *problem) {
    return greatest(problem->modes.mmax, problem->spin);
}

static int64_t root_count(const spi_sht_problem *problem) {
    return problem->spin ? 2 * problem->modes.lmax + 4 : 0;
}

static void lay_out(const spi_sht_problem *problem, carver *memory, latitude_tables *tables) {
    double **by_pair[] = {&tables->variable[0], &tables->variable[1], &tables->cosine,
                          &tables->cotangent,   &tables->cosecant,    &tables->half_secant,
                          &tables->log2_sine};
    for (size_t i = 0; i < sizeof by_pair / sizeof *by_pair; i++) {
        carve(memory, PAIR_MARGIN, sizeof(double));
        *by_pair[i] = carve(memory, problem->pair_count, sizeof(double));
    }
    tables->norms = carve(memory, greatest_order(problem) + 1, sizeof(double));
    tables->roots = carve(memory, root_count(problem), sizeof(double));
    tables->inverse_roots = carve(memory, root_count(problem), sizeof(double));
}

static void fill_pair(const spi_sht_problem *problem, int64_t pair, latitude_tables *tables) {
    const long double x = problem->pairs[pair].cosine;
    const long double below = problem->pairs[pair].versine;
    const long double above = 2 - below;
    tables->variable[0][pair] = (double)(x * x);
    tables->variable[1][pair] = (double)(-below * above);
    tables->cosine[pair] = (double)x;
    tables->cotangent[pair] = (double)(x / problem->pairs[pair].sine);
    tables->cosecant[pair] = 1 / problem->pairs[pair].sine;
    tables->half_secant[pair] = x > 0 ? (double)(0.5L / x) : 0;
    /* It is multiplied by m, so it needs all its digits near the equator too. */
    tables->log2_sine[pair] =
        (double)((x < 0.5L ? log1pl(-x * x) : logl(below * above)) * (M_LOG2El / 2));
}

/* The function of degree m is sqrt((2 m + 1) / (4 pi) binomial(2 m, m)) / 2^m sin(theta)^m. The
 * recurrence starts from degree m + 1 over x, which is sqrt(2 m + 3) times that. */
static void find_norms(const spi_sht_problem *problem, double *norms) {
    long double square = 1 / (4 * M_PIl);
    for (int64_t m = 0; m <= greatest_order(problem); m++) {
        norms[m] = (double)sqrtl(square * (2 * m + 3));
        square += square / (2 * m + 2);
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
    find_norms(problem, tables->norms);
    for (int64_t i = 1; i < root_count(problem); i++) {
        tables->roots[i] = sqrt((double)i);
        tables->inverse_roots[i] = 1 / tables->roots[i];
    }
    return GEODET_OK;
}

void latitudes_destroy(latitude_tables *tables) {
    free(tables->memory);
}
