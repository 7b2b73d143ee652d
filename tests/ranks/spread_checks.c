/* Check mode of a spread transform, on a back end that is wrong on the last rank alone. */
#include "team.h"

#include <stdlib.h>

enum { RANKS = 3, NSIDE = 4, LMAX = 8 };

typedef struct synthesis {
    geodet_sht *plan;
    geodet_array sets;
    geodet_array map;
} synthesis;

/* On this rank alone if `comm` is null. */
static synthesis synthesis_create(geodet_context *context, geodet_comm *comm) {
    const geodet_sht_options options = test_sht_options(LMAX, GEODET_FLOAT64);
    geodet_grid *grid = NULL;
    geodet_sht *plan = NULL;
    EXPECT_OK(geodet_grid_create_healpix(NSIDE, GEODET_ORDER_RING, &grid));
    EXPECT_OK(
        comm ? geodet_sht_create_spread(context, comm, grid, GEODET_HOST, &options, NULL, &plan)
             : geodet_sht_create(context, grid, GEODET_HOST, &options, NULL, &plan));
    geodet_grid_destroy(grid);
    const geodet_sht_info info = test_plan_info(plan);
    return (synthesis){plan,
                       test_random_array(GEODET_COMPLEX128, GEODET_HOST, 1, info.coefficients, 1),
                       test_random_array(GEODET_FLOAT64, GEODET_HOST, 1, info.pixels, 2)};
}

static geodet_status synthesis_run(const synthesis *it) {
    return geodet_sht_synthesis(it->plan, &it->sets, &it->map, NULL);
}

static void synthesis_destroy(synthesis *it) {
    geodet_array_free(&it->sets);
    geodet_array_free(&it->map);
    geodet_sht_destroy(it->plan);
}

static void every_second_call_fails(member *self) {
    geodet_context *const *contexts = self->shared;
    synthesis spread = synthesis_create(contexts[self->rank], self->comm);
    synthesis local = synthesis_create(contexts[self->rank], NULL);
    geodet_array before = test_copy_to(GEODET_HOST, &spread.map);
    for (int round = 0; round < 2; round++) {
        EXPECT_OK(synthesis_run(&spread));
        if (self->rank == 1)
            EXPECT_OK(synthesis_run(&local));
        EXPECT_ERROR(geodet_sht_synthesis(spread.plan, &spread.sets, &before, NULL),
                     GEODET_ERROR_MISMATCH, "rank 2: back end \"faulty\" failed its check");
    }
    geodet_array untouched = test_random_array(GEODET_FLOAT64, GEODET_HOST, 1, before.shape[1], 2);
    EXPECT(test_same_bits(&before, &untouched));
    geodet_array_free(&untouched);
    geodet_array_free(&before);
    synthesis_destroy(&local);
    synthesis_destroy(&spread);
}

int main(void) {
    EXPECT(setenv("GEODET_TEST_FAULT", "last-rank", 1) == 0);
    const geodet_context_options every_second_call = {sizeof every_second_call, "faulty", 2};
    geodet_context *own[RANKS];
    for (int rank = 0; rank < RANKS; rank++)
        EXPECT_OK(geodet_context_create(&every_second_call, &own[rank]));
    geodet_context *shared[RANKS] = {own[0], own[0], own[0]};
    team all = team_create(RANKS, 20);
    team_run(&all, every_second_call_fails, own);
    team_run(&all, every_second_call_fails, shared);
    team_destroy(&all);
    for (int rank = 0; rank < RANKS; rank++)
        geodet_context_destroy(own[rank]);
    return 0;
}
