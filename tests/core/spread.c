/* A transform spread over threads, against the reference's on one rank. */
#include "problem.h"
#include "team.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_RANKS = 8, BATCH = 3 };

static const char *backend = "reference";
static int32_t device = GEODET_HOST;
static int64_t nside;
static geodet_sht_options options;
static test_problem whole;
static geodet_array whole_mask;
static geodet_grid *grid;
static geodet_context *contexts[MOST_RANKS];
static int64_t memories[MOST_RANKS];
static pthread_barrier_t all_ranks;

/* Gives the most memory that a rank reported. */
static int64_t on_ranks(int32_t ranks, void (*body)(member *)) {
    EXPECT(pthread_barrier_init(&all_ranks, NULL, (unsigned)ranks) == 0);
    EXPECT_OK(geodet_grid_create_healpix(nside, GEODET_ORDER_RING, &grid));
    for (int32_t rank = 0; rank < ranks; rank++)
        contexts[rank] = test_named_context(backend);
    team all = team_create(ranks, 60);
    team_run(&all, body, NULL);
    team_destroy(&all);
    int64_t most = 0;
    for (int32_t rank = 0; rank < ranks; rank++) {
        geodet_context_destroy(contexts[rank]);
        most = memories[rank] > most ? memories[rank] : most;
    }
    geodet_grid_destroy(grid);
    pthread_barrier_destroy(&all_ranks);
    return most;
}

static geodet_sht_share share_of(const member *self) {
    geodet_sht_share share;
    geodet_sht_share_init(&share, sizeof share);
    EXPECT_OK(geodet_sht_share_describe(grid, &options, self->rank, self->ranks, &share));
    return share;
}

/* The rank's share of whole maps, masks or packed coefficients, on the back end's device. */
static geodet_array cut(const member *self, const geodet_array *all) {
    const geodet_sht_share share = share_of(self);
    const bool sets = all->dtype == GEODET_COMPLEX128;
    const int64_t unit = geodet_dtype_bytes(all->dtype);
    geodet_array own =
        test_array(all->dtype, GEODET_HOST, BATCH,
                   sets ? share.coefficients : share.north_pixels + share.south_pixels);
    char *to = own.data;
    for (int64_t item = 0; item < BATCH; item++) {
        for (int64_t run = 0; run < (sets ? share.orders : 2); run++) {
            const int64_t m = share.first_order + run * share.order_step;
            const int64_t first = sets  ? m * (2 * options.lmax + 3 - m) / 2
                                  : run ? share.south_first
                                        : share.north_first;
            const int64_t length = sets  ? options.lmax + 1 - m
                                   : run ? share.south_pixels
                                         : share.north_pixels;
            memcpy(to, (char *)all->data + (item * all->shape[1] + first) * unit,
                   (size_t)(length * unit));
            to += length * unit;
        }
    }
    EXPECT(to == (char *)own.data + test_array_bytes(&own));
    const geodet_array placed = test_copy_to(device, &own);
    geodet_array_free(&own);
    return placed;
}

static void expect_share(const member *self, const geodet_array *result, const geodet_array *all) {
    geodet_array placed = cut(self, all);
    geodet_array expected = test_copy_to(GEODET_HOST, &placed);
    geodet_array actual = test_copy_to(GEODET_HOST, result);
    double error = 0;
    double norm = 0;
    for (int64_t i = 0; i < test_array_bytes(&expected) / 8; i++) {
        error = hypot(error, test_real_at(&actual, i) - test_real_at(&expected, i));
        norm = hypot(norm, test_real_at(&expected, i));
    }
    EXPECT_AT_MOST(error / norm, 1e-15 * ((double)options.lmax + 64));
    EXPECT(device != GEODET_HOST || test_same_bits(&actual, &expected));
    geodet_array_free(&actual);
    geodet_array_free(&expected);
    geodet_array_free(&placed);
}

static geodet_sht *make_plan(const member *self) {
    geodet_sht *plan = NULL;
    EXPECT_OK(geodet_sht_create_spread(contexts[self->rank], self->comm, grid, device, &options,
                                       NULL, &plan));
    return plan;
}

static void equals_one_rank(member *self) {
    geodet_sht *plan = make_plan(self);
    geodet_array arrays[] = {cut(self, &whole.map), cut(self, &whole.sets), cut(self, &whole_mask),
                             cut(self, &whole.map), cut(self, &whole.sets)};
    EXPECT_OK(geodet_sht_synthesis(plan, &arrays[1], &arrays[3], NULL));
    expect_share(self, &arrays[3], &whole.map_out);
    geodet_report report;
    geodet_report_init(&report, sizeof report);
    geodet_call call;
    geodet_call_init(&call, sizeof call);
    call.report = self->ranks == 3 ? &report : NULL;
    EXPECT_OK(test_analyse(plan, &arrays[0], &arrays[4], 1, &arrays[2], &call));
    expect_share(self, &arrays[4], &whole.sets_out);
    for (int i = 0; i < 5; i++)
        geodet_array_free(&arrays[i]);
    geodet_sht_destroy(plan);
}

static void reports_memory(member *self) {
    geodet_sht *plan = make_plan(self);
    const geodet_sht_info info = test_plan_info(plan);
    EXPECT_OK(geodet_sht_workspace_bytes(plan, 16, NULL, &memories[self->rank]));
    memories[self->rank] += info.plan_bytes + 16 * (8 * info.pixels + 16 * info.coefficients);
    geodet_sht_destroy(plan);
}

static void errors_reach_every_rank(member *self) {
    const bool odd_one = self->rank == 1;
    geodet_sht *plan = NULL;
    geodet_sht_options own = options;
    own.lmax += odd_one;
    EXPECT_ERROR(
        geodet_sht_create_spread(contexts[self->rank], self->comm, grid, device, &own, NULL, &plan),
        GEODET_ERROR_ARGUMENT, "lmax");
    own.lmax = odd_one ? 1 : own.lmax;
    EXPECT_ERROR(
        geodet_sht_create_spread(contexts[self->rank], self->comm, grid, device, &own, NULL, &plan),
        GEODET_ERROR_ARGUMENT, "2 orders to share out");
    EXPECT(!plan);

    plan = make_plan(self);
    geodet_array map = cut(self, &whole.map);
    geodet_array sets = cut(self, &whole.sets);
    geodet_array before = test_copy_to(GEODET_HOST, &sets);
    EXPECT_ERROR(test_analyse(plan, &map, &sets, odd_one, NULL, NULL), GEODET_ERROR_ARGUMENT,
                 "iterations");
    geodet_array fewer[] = {map, sets};
    fewer[0].shape[0] = fewer[1].shape[0] = odd_one ? 0 : BATCH;
    EXPECT_ERROR(geodet_sht_adjoint(plan, &fewer[0], &fewer[1], NULL), GEODET_ERROR_ARGUMENT,
                 "batch");
    EXPECT_ERROR(geodet_sht_adjoint(plan, odd_one ? NULL : &map, &sets, NULL),
                 GEODET_ERROR_ARGUMENT, "map is null");
    const geodet_call bad_call = {.size = sizeof bad_call, .workspace_bytes = -odd_one};
    EXPECT_ERROR(geodet_sht_adjoint(plan, &map, &sets, &bad_call), GEODET_ERROR_ARGUMENT,
                 "workspace_bytes is -1");
    EXPECT(test_same_bits(&sets, &before));
    EXPECT_OK(geodet_sht_adjoint(plan, &map, &sets, NULL));

    /* An abort also fails a call that another rank has yet to finish. */
    pthread_barrier_wait(&all_ranks);
    if (odd_one)
        geodet_comm_abort(self->comm);
    EXPECT_ERROR(geodet_sht_adjoint(plan, &map, &sets, NULL), GEODET_ERROR_TRANSPORT, "");
    geodet_array_free(&before);
    geodet_array_free(&sets);
    geodet_array_free(&map);
    geodet_sht_destroy(plan);
}

static void compare(int64_t grid_nside, int64_t lmax, int64_t mmax, int32_t fewest_ranks) {
    nside = grid_nside;
    options = test_sht_options(lmax, GEODET_FLOAT64);
    options.mmax = mmax;
    whole = test_problem_create("reference", GEODET_HOST, nside, &options, BATCH);
    whole_mask = test_random_array(GEODET_BOOL, GEODET_HOST, BATCH, whole.info.pixels, 5);
    EXPECT_OK(test_problem_run(&whole, GEODET_OPERATION_SYNTHESIS, NULL));
    EXPECT_OK(test_analyse(whole.plan, &whole.map, &whole.sets_out, 1, &whole_mask, NULL));
    for (int32_t ranks = fewest_ranks; ranks <= MOST_RANKS; ranks++)
        on_ranks(ranks, equals_one_rank);
    if (mmax == -1)
        on_ranks(3, errors_reach_every_rank);
    geodet_array_free(&whole_mask);
    test_problem_destroy(&whole);
}

int main(void) {
    if (getenv("GEODET_TEST_ON_CUDA")) {
        test_require_gpu(0);
        backend = "cuda";
        device = 0;
    }
    compare(5, 20, -1, 1);
    compare(4, 9, 7, MOST_RANKS); /* one order and one pair each */
    compare(32, 64, 60, MOST_RANKS);

    nside = 64;
    options = test_sht_options(2 * nside, GEODET_FLOAT64);
    int64_t previous = on_ranks(1, reports_memory);
    for (int32_t ranks = 2; ranks <= MOST_RANKS; ranks *= 2) {
        const int64_t memory = on_ranks(ranks, reports_memory);
        /* The step to two ranks also adds the exchange's buffer. */
        EXPECT_AT_MOST((double)memory, (ranks == 2 ? 0.7 : 0.6) * (double)previous);
        previous = memory;
    }
    return 0;
}
