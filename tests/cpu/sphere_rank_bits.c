/* The default analysis and its gradient have the same bits on any number of ranks. Between them
 * they run every stage, at both levels. */
#include "spin_shape.h"
#include "team.h"

#include <string.h>

/* Several blocks of rings, and orders that reach only some. The batch is whole vectors of fields
 * and then one alone. */
enum { NSIDE = 37, LMAX = 110, FIELDS = 17 };

typedef struct whole_run {
    geodet_sht_options options;
    test_problem problem;
} whole_run;

static void append(geodet_array *part, int64_t *filled, const geodet_array *whole, int64_t first,
                   int64_t count) {
    const int64_t bytes = geodet_dtype_bytes(whole->dtype);
    for (int64_t row = 0; row < whole->shape[0]; row++)
        memcpy((char *)test_rows(part, row, 1).data + *filled * bytes,
               (char *)test_rows(whole, row, 1).data + first * bytes, (size_t)(count * bytes));
    *filled += count;
}

static geodet_array own_pixels(const geodet_array *maps, const geodet_sht_share *share) {
    geodet_array part = test_array(maps->dtype, GEODET_HOST, maps->shape[0],
                                   share->north_pixels + share->south_pixels);
    int64_t filled = 0;
    append(&part, &filled, maps, share->north_first, share->north_pixels);
    append(&part, &filled, maps, share->south_first, share->south_pixels);
    return part;
}

static geodet_array own_orders(const geodet_array *sets, const geodet_sht_share *share) {
    geodet_array part = test_array(sets->dtype, GEODET_HOST, sets->shape[0], share->coefficients);
    int64_t filled = 0;
    for (int64_t m = share->first_order; m <= LMAX; m += share->order_step)
        append(&part, &filled, sets, m * (2 * LMAX + 3 - m) / 2, LMAX + 1 - m);
    return part;
}

static void analyse_and_back(const test_problem *problem, int32_t spin) {
    const test_problem shaped = shaped_for_spin(*problem, spin);
    EXPECT_OK(test_problem_run(&shaped, GEODET_OPERATION_ANALYSIS, NULL));
    EXPECT_OK(geodet_sht_gradient(shaped.plan, GEODET_OPERATION_ANALYSIS, &shaped.sets,
                                  &shaped.map_out, NULL, NULL));
}

static void on_each_rank(member *self) {
    const whole_run *whole = self->shared;
    geodet_context *context = test_named_context("cpu");
    geodet_grid *grid = NULL;
    EXPECT_OK(geodet_grid_create_healpix(NSIDE, GEODET_ORDER_RING, &grid));
    geodet_sht_share share;
    geodet_sht_share_init(&share, sizeof share);
    EXPECT_OK(geodet_sht_share_describe(grid, &whole->options, self->rank, self->ranks, &share));
    /* The outputs start as copies of the inputs, which are not what is expected. */
    test_problem own = {.map = own_pixels(&whole->problem.map, &share),
                        .map_out = own_pixels(&whole->problem.map, &share),
                        .sets = own_orders(&whole->problem.sets, &share),
                        .sets_out = own_orders(&whole->problem.sets, &share)};
    EXPECT_OK(geodet_sht_create_spread(context, self->comm, grid, GEODET_HOST, &whole->options,
                                       NULL, &own.plan));
    analyse_and_back(&own, whole->options.spin);
    geodet_array map = own_pixels(&whole->problem.map_out, &share);
    geodet_array sets = own_orders(&whole->problem.sets_out, &share);
    EXPECT(test_same_bits(&own.map_out, &map) && test_same_bits(&own.sets_out, &sets));
    geodet_array_free(&map);
    geodet_array_free(&sets);
    test_problem_destroy(&own);
    geodet_grid_destroy(grid);
    geodet_context_destroy(context);
}

static void compare(geodet_dtype precision, int32_t spin, int32_t ranks) {
    whole_run whole = {.options = test_sht_options(LMAX, precision)};
    whole.options.spin = spin;
    whole.problem =
        test_problem_create("cpu", GEODET_HOST, NSIDE, &whole.options, spin ? 2 * FIELDS : FIELDS);
    analyse_and_back(&whole.problem, spin);
    team all = team_create(ranks, 120);
    team_run(&all, on_each_rank, &whole);
    team_destroy(&all);
    test_problem_destroy(&whole.problem);
}

int main(void) {
    compare(GEODET_FLOAT64, 0, 3);
    compare(GEODET_FLOAT64, 2, 7);
    compare(GEODET_FLOAT32, 0, 7);
    compare(GEODET_FLOAT32, 1, 2);
    return 0;
}
