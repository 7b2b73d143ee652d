/* Making a plan, on one rank or spread, and destroying it. */
#include "comm/comm.h"
#include "exact_analysis.h"
#include "grid.h"
#include "modes.h"
#include "plan.h"
#include "runtime/call.h"
#include "runtime/place.h"
#include "runtime/sized.h"
#include "share.h"
#include "spread.h"

#include <stdlib.h>

enum { LARGEST_SPIN = 32 };

static const geodet_sht_options default_options = {
    .lmax = -1, .mmax = -1, .precision = GEODET_FLOAT64, .table_bytes = 512000000};

void geodet_sht_options_init(geodet_sht_options *options, size_t size) {
    sized_init(options, size, &default_options, sizeof default_options);
}

static geodet_status state_problem(const geodet_grid *grid, const geodet_sht_options *options,
                                   spi_sht_problem *problem, spi_error *error) {
    SPI_TRY(dtype_expect_precision(options->precision, "precision", error));
    SPI_TRY(grid_check_weights(grid, options->weights, error));
    if (options->table_bytes < 0)
        return FAIL_ARGUMENT(error, "table_bytes is %" PRId64 ", expected 0 or more",
                             options->table_bytes);
    if (options->phase != GEODET_PHASE_CONDON_SHORTLEY && options->phase != GEODET_PHASE_NONE)
        return FAIL_ARGUMENT(error, "phase is %d, expected a geodet_phase", (int)options->phase);
    if (options->reserved != 0)
        return FAIL_ARGUMENT(error, "reserved is %d, expected 0", options->reserved);
    if (options->short_rings != GEODET_SHORT_RINGS_FOLD &&
        options->short_rings != GEODET_SHORT_RINGS_DROP)
        return FAIL_ARGUMENT(error, "short_rings is %" PRId64 ", expected a geodet_short_rings",
                             options->short_rings);
    if (options->spin < 0 || options->spin > LARGEST_SPIN)
        return FAIL_ARGUMENT(error, "spin is %d, expected 0 to %d", options->spin, LARGEST_SPIN);
    *problem = (spi_sht_problem){.pair_count = grid_pair_count(grid),
                                 .pixels = geodet_grid_pixels(grid),
                                 .whole_pixels = geodet_grid_pixels(grid),
                                 .precision = options->precision,
                                 .spin = options->spin,
                                 .table_bytes = options->table_bytes,
                                 .plain_phase = options->phase == GEODET_PHASE_NONE,
                                 .drops_orders = options->short_rings == GEODET_SHORT_RINGS_DROP};
    problem->iterates = grid->nside && !problem->drops_orders;
    const int64_t lmax = options->lmax == -1 ? geodet_grid_lmax(grid) : options->lmax;
    const int64_t resolved = (grid->longitudes - 1) / 2;
    const int64_t mmax =
        options->mmax == -1 && !grid->nside && resolved < lmax ? resolved : options->mmax;
    return modes_choose(lmax, mmax, options->layout, &problem->modes, error);
}

static geodet_status choose_engine(geodet_sht *plan, spi_error *error) {
    const engine *on = &plan->engine;
    SPI_TRY(sphere_choose(plan->context, plan->device, &plan->engine, error));
    if (plan->grid.order != GEODET_ORDER_RING)
        SPI_TRY(engine_expect_family(on, pixels_of(on), "pixels", error));
    geodet_device_info info = {.size = sizeof info};
    SPI_TRY(on->table->describe(on->device, &info, error));
    plan->capacity = info.memory_bytes;
    if (on->device == GEODET_HOST)
        (void)snprintf(plan->backend_name, sizeof plan->backend_name, "%s", on->plugin->name);
    else
        (void)snprintf(plan->backend_name, sizeof plan->backend_name, "%s:%d", on->plugin->name,
                       on->device);
    return GEODET_OK;
}

static void destroy_levels(const spi_sphere_table *sphere, const level_plans *plans) {
    for (int level = 0; level < MOST_LEVELS; level++)
        if (plans->of[level])
            sphere->destroy(plans->of[level]);
}

static geodet_status state_coarse_level(geodet_sht *plan, spi_error *error) {
    const spi_modes *full = &plan->problem.modes;
    const int64_t lmax = 2 * plan->grid.nside;
    if (!plan->problem.iterates || full->lmax <= lmax || full->lmax > 2 * lmax)
        return GEODET_OK;
    spi_sht_problem *coarse = &plan->coarse;
    *coarse = plan->problem;
    SPI_TRY(modes_choose(lmax, full->mmax < lmax ? full->mmax : lmax, full->layout, &coarse->modes,
                         error));
    share_orders(coarse->spread.rank, coarse->spread.ranks, &coarse->modes);
    plan->problem.coarse = coarse;
    return GEODET_OK;
}

static geodet_status create_levels(geodet_sht *plan, spi_error *error) {
    const engine *on = &plan->engine;
    SPI_TRY(plan_create_level(on, &plan->problem, &plan->backend_plans.of[FULL_LEVEL], error));
    if (!plan->problem.coarse || backend_iterates(sphere_of(on), &plan->problem))
        return GEODET_OK;
    const int64_t budget = plan->problem.table_bytes - plan_held_bytes(plan);
    plan->coarse.table_bytes = budget > 0 ? budget : 0;
    return plan_create_level(on, &plan->coarse, &plan->backend_plans.of[COARSE_LEVEL], error);
}

static geodet_status build(geodet_sht *plan, const geodet_grid *grid,
                           const geodet_sht_options *options, spi_error *error) {
    SPI_TRY(state_problem(grid, options, &plan->problem, error));
    const int32_t ranks = plan->comm ? comm_ranks(plan->comm) : 1;
    plan->first_pairs = malloc(((size_t)ranks + 1) * sizeof *plan->first_pairs);
    if (!plan->first_pairs)
        return SPI_FAIL(error, GEODET_ERROR_MEMORY, "the host has no memory for a plan");
    geodet_sht_share share;
    SPI_TRY(share_problem(grid, plan->comm ? comm_rank(plan->comm) : 0, ranks, &plan->problem,
                          plan->first_pairs, &share, error));
    SPI_TRY(choose_engine(plan, error));
    SPI_TRY(plan_expect_room(plan, 1, error));
    const place host = place_host(error);
    SPI_TRY(place_allocate(&host, plan->problem.pair_count * (int64_t)sizeof(spi_ring_pair),
                           "rings", &plan->pairs));
    SPI_TRY(grid_describe_pairs(grid, options->weights, plan->pairs, error));
    share_pairs(&plan->problem, &share, plan->pairs);
    plan->problem.pairs = plan->pairs;
    SPI_TRY(state_coarse_level(plan, error));
    SPI_TRY(create_levels(plan, error));
    /* Made now, a failure of one rank's is shared with the others. */
    return plan->comm && exact_analysis_applies(plan) ? exact_analysis_plan(plan, error)
                                                      : GEODET_OK;
}

geodet_status plan_create(geodet_context *context, geodet_comm *comm, const geodet_grid *grid,
                          int32_t device, const geodet_sht_options *given,
                          const geodet_call *given_call, geodet_sht **plan, spi_error *error) {
    REQUIRE(plan);
    *plan = NULL;
    REQUIRE(context);
    REQUIRE(grid);
    geodet_sht_options options = default_options;
    SPI_TRY(sized_read(&options, sizeof options, given, "options", error));
    geodet_call call;
    SPI_TRY(call_read(given_call, &call, error));
    place home;
    SPI_TRY(place_open(device, call.stream, &home, error));
    SPI_TRY(place_refuse_capture(&home, "making a plan"));

    geodet_sht *made = calloc(1, sizeof *made);
    plan_twin *twin = calloc(1, sizeof *twin);
    if (!made || !twin) {
        free(made);
        free(twin);
        return SPI_FAIL(error, GEODET_ERROR_MEMORY, "the host has no memory for a plan");
    }
    pthread_mutex_init(&twin->lock, NULL);
    *made = (geodet_sht){.context = context_retain(context),
                         .comm = comm ? comm_retain(comm) : NULL,
                         .device = device,
                         .grid = *grid,
                         .options = options,
                         .twin = twin};
    made->grid.tables = NULL;
    made->grid.reduced.starts = NULL;
    *plan = made;
    SPI_TRY(circles_cache_create(&made->circles, error));
    return build(made, grid, &options, error);
}

static geodet_status finish(const char *function, geodet_status status, geodet_sht **plan,
                            const spi_error *error) {
    if (status != GEODET_OK && plan) {
        geodet_sht_destroy(*plan);
        *plan = NULL;
    }
    return error_publish(function, status, error);
}

geodet_status geodet_sht_create(geodet_context *context, const geodet_grid *grid, int32_t device,
                                const geodet_sht_options *options, const geodet_call *call,
                                geodet_sht **plan) {
    spi_error error;
    return finish(__func__, plan_create(context, NULL, grid, device, options, call, plan, &error),
                  plan, &error);
}

geodet_status geodet_sht_create_spread(geodet_context *context, geodet_comm *comm,
                                       const geodet_grid *grid, int32_t device,
                                       const geodet_sht_options *options, const geodet_call *call,
                                       geodet_sht **plan) {
    spi_error error;
    if (!comm) {
        if (plan)
            *plan = NULL;
        return error_publish(__func__, FAIL_ARGUMENT(&error, "comm is null"), &error);
    }
    geodet_status status = plan_create(context, comm, grid, device, options, call, plan, &error);
    status = spread_agree_on_plan(comm, status == GEODET_OK ? *plan : NULL, status, &error);
    return finish(__func__, status, plan, &error);
}

void geodet_sht_share_init(geodet_sht_share *share, size_t size) {
    static const geodet_sht_share blank = {0};
    sized_init(share, size, &blank, sizeof blank);
}

static geodet_status describe_share(const geodet_grid *grid, const geodet_sht_options *given,
                                    int32_t rank, int32_t ranks, geodet_sht_share *share,
                                    spi_error *error) {
    REQUIRE(grid);
    SPI_TRY(sized_check(share, "share", error));
    geodet_sht_options options = default_options;
    SPI_TRY(sized_read(&options, sizeof options, given, "options", error));
    spi_sht_problem problem;
    SPI_TRY(state_problem(grid, &options, &problem, error));
    geodet_sht_share ours;
    SPI_TRY(share_problem(grid, rank, ranks, &problem, NULL, &ours, error));
    sized_write(share, &ours, sizeof ours);
    return GEODET_OK;
}

geodet_status geodet_sht_share_describe(const geodet_grid *grid, const geodet_sht_options *options,
                                        int32_t rank, int32_t ranks, geodet_sht_share *share) {
    RETURN_PUBLISHED(describe_share, grid, options, rank, ranks, share);
}

void geodet_sht_destroy(geodet_sht *plan) {
    if (!plan)
        return;
    if (plan->backend_plans.of[FULL_LEVEL])
        destroy_levels(sphere_of(&plan->engine), &plan->backend_plans);
    destroy_levels(plan->twin->sphere, &plan->twin->plans);
    pthread_mutex_destroy(&plan->twin->lock);
    free(plan->twin);
    circles_cache_destroy(plan->circles);
    const place host = place_host(NULL);
    place_release(&host, plan->pairs);
    free(plan->first_pairs);
    geodet_comm_destroy(plan->comm);
    geodet_context_destroy(plan->context);
    free(plan);
}
