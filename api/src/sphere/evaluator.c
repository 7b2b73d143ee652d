#include "evaluator.h"

#include "check/contract.h"
#include "modes.h"
#include "runtime/sized.h"

#include <stdlib.h>

enum {
    LARGEST_LMAX = 65535,
    FEWEST_RINGS = 2 * SPI_HALO, /* so that the fine rows fit on a circle */
    POLYNOMIAL_NUMBERS = SPI_KERNEL_TERMS * SPI_WIDEST_KERNEL
};

/* The least multiple from `wanted` on that a Fourier transform is quick at. */
static int64_t smooth_multiple(int64_t wanted, int64_t multiple) {
    for (int64_t count = wanted > multiple ? (wanted + multiple - 1) / multiple : 1;; count++) {
        int64_t rest = count;
        for (int64_t factor = 2; factor <= 5; factor++)
            while (rest % factor == 0)
                rest /= factor;
        if (rest == 1)
            return count * multiple;
    }
}

static void fill_tables(const void *owner, double *numbers) {
    const geodet_evaluator *plan = owner;
    const spi_modes *modes = &plan->coarse->problem.modes;
    kaiser_bessel_polynomials(plan->kernel, plan->coarse->problem.precision, numbers);
    numbers += POLYNOMIAL_NUMBERS;
    kaiser_bessel_corrections(plan->kernel, modes->lmax, plan->fine_rows.samples,
                              1.0 / plan->coarse_rows.samples, numbers);
    kaiser_bessel_corrections(plan->kernel, modes->mmax, plan->coarse->grid.longitudes, 1,
                              numbers + modes->lmax + 1);
}

geodet_status evaluator_tables_on(const geodet_evaluator *plan, const engine *on,
                                  evaluator_tables *tables, spi_error *error) {
    const spi_sht_problem *problem = &plan->coarse->problem;
    const int64_t degrees = problem->modes.lmax + 1;
    const circles_recipe recipe = {{problem->precision,
                                    (int32_t)plan->coarse->grid.longitudes,
                                    {plan->coarse_rows.samples, plan->fine_rows.samples}},
                                   POLYNOMIAL_NUMBERS + degrees + problem->modes.mmax + 1,
                                   fill_tables,
                                   plan};
    SPI_TRY(circles_find(plan->coarse->circles, on, &recipe, NULL, &tables->along, error));
    tables->polynomials = tables->along->tables;
    tables->by_frequency = tables->polynomials + POLYNOMIAL_NUMBERS;
    tables->by_order = tables->by_frequency + degrees;
    return GEODET_OK;
}

static geodet_status check_options(const geodet_sht_options *options, double tolerance,
                                   spi_error *error) {
    if (options->lmax < 0 || options->lmax > LARGEST_LMAX)
        return FAIL_ARGUMENT(error, "lmax is %" PRId64 ", expected 0 to %d", options->lmax,
                             LARGEST_LMAX);
    if (options->weights != GEODET_WEIGHTS_DEFAULT ||
        options->short_rings != GEODET_SHORT_RINGS_FOLD)
        return FAIL_ARGUMENT(error, "weights or short_rings is set, but there is no grid here");
    SPI_TRY(dtype_expect_precision(options->precision, "precision", error));
    const double least = options->precision == GEODET_FLOAT32 ? 1e-6 : 2e-14;
    if (tolerance != -1 && !(tolerance >= least && tolerance < 1))
        return FAIL_ARGUMENT(error, "tolerance is %g, expected below 1 and at least %g in %s",
                             tolerance, least, geodet_dtype_name(options->precision));
    return GEODET_OK;
}

/* Leaves what it has made in `plan`, also on failure. */
static geodet_status create(geodet_context *context, int32_t device,
                            const geodet_sht_options *given, double tolerance,
                            const geodet_call *call, geodet_evaluator **plan, spi_error *error) {
    REQUIRE(plan);
    *plan = NULL;
    geodet_sht_options options;
    geodet_sht_options_init(&options, sizeof options);
    SPI_TRY(sized_read(&options, sizeof options, given, "options", error));
    SPI_TRY(check_options(&options, tolerance, error));
    spi_modes modes;
    SPI_TRY(modes_choose(options.lmax, options.mmax, options.layout, &modes, error));
    geodet_evaluator *made = *plan = calloc(1, sizeof *made);
    if (!made)
        return SPI_FAIL(error, GEODET_ERROR_MEMORY, "the host has no memory for a plan");
    const geodet_grid grid = {
        .latitudes = GEODET_LATITUDES_MIDPOINT,
        .rings = smooth_multiple(modes.lmax < FEWEST_RINGS ? FEWEST_RINGS : modes.lmax + 1, 2),
        .longitudes = smooth_multiple(4 * modes.mmax, SPI_LONGITUDE_MULTIPLE)};
    const double contract =
        contract_of(GEODET_OPERATION_SYNTHESIS, options.precision, modes.lmax).norm_bound;
    made->tolerance = tolerance > 0 ? tolerance : 0;
    made->kernel = kaiser_bessel_for(tolerance > 0 ? tolerance : contract, options.precision);
    made->coarse_rows = circles_coarse_rows(grid.rings, false);
    made->fine_rows = circles_fine_rows(made->coarse_rows, SPI_HALO);
    SPI_TRY(plan_create(context, NULL, &grid, device, &options, call, &made->coarse, error));
    evaluator_tables tables;
    return evaluator_tables_on(made, &made->coarse->engine, &tables, error);
}

geodet_status geodet_evaluator_create(geodet_context *context, int32_t device,
                                      const geodet_sht_options *options, double tolerance,
                                      const geodet_call *call, geodet_evaluator **plan) {
    spi_error error;
    const geodet_status status = create(context, device, options, tolerance, call, plan, &error);
    if (status != GEODET_OK && plan) {
        geodet_evaluator_destroy(*plan);
        *plan = NULL;
    }
    return error_publish(__func__, status, &error);
}

void geodet_evaluator_destroy(geodet_evaluator *plan) {
    if (plan)
        geodet_sht_destroy(plan->coarse);
    free(plan);
}

static geodet_status describe(const geodet_evaluator *plan, geodet_sht_info *info,
                              spi_error *error) {
    REQUIRE(plan);
    return plan_describe(plan->coarse, evaluator_fine_pixels(plan), info, error);
}

geodet_status geodet_evaluator_describe(const geodet_evaluator *plan, geodet_sht_info *info) {
    RETURN_PUBLISHED(describe, plan, info);
}
