/* Conjugate gradients on the normal equations A S a = A map, where A is analysis with the mask and,
 * but for inner_iterations, none. A S is symmetric in the product that counts each m above 0 twice,
 * which a cross spectrum gives. Each field has its own step lengths. */
#include "pipeline.h"
#include "runtime/sized.h"

#include <geodet/fields.h>

#include <float.h>
#include <math.h>
#include <stdio.h>

enum { UNTIL_CONVERGED = -1, MOST_ITERATIONS = 2000 };

static const geodet_least_squares_options default_options = {.iterations = UNTIL_CONVERGED,
                                                             .tolerance = -1};

void geodet_least_squares_options_init(geodet_least_squares_options *options, size_t size) {
    sized_init(options, size, &default_options, sizeof default_options);
}

typedef struct field_state {
    double square; /* of the residual */
    double first_square;
    double direction_square;
    double weakest; /* the least Rayleigh quotient so far, which falls to the least eigenvalue */
    double product; /* the latest */
    double factor;  /* for the next update */
    double scale;   /* a power of two by which the right side was multiplied */
    int64_t iterations;
    int64_t done;
} field_state;

typedef struct solver {
    pipeline pipeline;
    geodet_least_squares_options options;
    geodet_analysis_options masked;
    int64_t fields;
    field_state *states;
    const geodet_array *solution, *residual, *direction, *image, *spare, *maps;
    const geodet_array *spectra, *host_spectra, *factors, *host_factors;
} solver;

static geodet_status expect_report(const geodet_array *array, const char *name, geodet_dtype dtype,
                                   const shape *fields, spi_error *error) {
    if (array && array->device != GEODET_HOST)
        return FAIL_ARGUMENT(error, "%s is on %s, expected the host", name,
                             device_name(array->device).text);
    return array ? array_expect(array, name, dtype, fields, error) : GEODET_OK;
}

/* Iterating multiplies both sides by one polynomial in A S, which keeps the solution and needs a
 * third of the steps. That pays where iterations are cheap and A S is near 1. A count of steps is
 * defined on the plain equations. */
static int64_t inner_iterations(const solver *state) {
    const geodet_sht *plan = state->pipeline.plan;
    const bool pays = backend_iterates(sphere_of(&plan->engine), &plan->problem) &&
                      !state->options.mask && 2 * plan->problem.modes.lmax <= 5 * plan->grid.nside;
    return pays && state->options.iterations == UNTIL_CONVERGED ? 2 : 0;
}

static geodet_status read_options(solver *state, const geodet_least_squares_options *given,
                                  const shape *fields) {
    spi_error *error = &state->pipeline.error;
    geodet_least_squares_options *options = &state->options;
    *options = default_options;
    SPI_TRY(sized_read(options, sizeof *options, given, "options", error));
    if (options->iterations < UNTIL_CONVERGED)
        return FAIL_ARGUMENT(error,
                             "iterations is %" PRId64 ", expected 0 or more, or -1 for the default",
                             options->iterations);
    if (options->tolerance == -1)
        options->tolerance =
            state->pipeline.plan->problem.precision == GEODET_FLOAT64 ? 1e-12 : 1e-6;
    if (!(options->tolerance >= 0))
        return FAIL_ARGUMENT(error, "tolerance is %g, expected 0 or more", options->tolerance);
    if (options->tolerance == 0 && options->iterations == UNTIL_CONVERGED)
        return FAIL_ARGUMENT(error,
                             "tolerance is 0, which no fit reaches; give the iterations too");
    state->masked =
        (geodet_analysis_options){sizeof state->masked, inner_iterations(state), options->mask};
    SPI_TRY(expect_report(options->residuals, "residuals", GEODET_FLOAT64, fields, error));
    return expect_report(options->iterations_used, "iterations_used", GEODET_INT64, fields, error);
}

static geodet_status prepare(solver *state, const geodet_sht *plan, const geodet_array *map,
                             const geodet_array *coefficients,
                             const geodet_least_squares_options *given, const geodet_call *call) {
    pipeline *run = &state->pipeline;
    SPI_TRY(pipeline_open(run, plan, call));
    shape batch;
    SPI_TRY(pipeline_expect_maps(run, plan, map, "map", &batch));
    SPI_TRY(pipeline_expect_sets(run, coefficients, "coefficients", batch));
    const shape fields = array_leading(map, plan->problem.spin ? 2 : 1);
    state->fields = shape_count(&fields);
    SPI_TRY(read_options(state, given, &fields));
    SPI_TRY(place_refuse_capture(&run->home, "least squares"));

    const geodet_array **sets[] = {&state->solution, &state->residual, &state->direction,
                                   &state->image, &state->spare};
    for (size_t i = 0; i < sizeof sets / sizeof *sets; i++)
        SPI_TRY(pipeline_sets(run, plan, batch, sets[i]));
    const shape maps = array_leading(map, 0);
    const shape degrees = shape_with(batch, plan->problem.modes.lmax + 1);
    const shape states = {2, {state->fields, sizeof(field_state) / sizeof(double)}};
    const geodet_array *memory = NULL;
    SPI_TRY(pipeline_array(run, false, map->dtype, &maps, &state->maps));
    SPI_TRY(pipeline_array(run, false, GEODET_FLOAT64, &degrees, &state->spectra));
    SPI_TRY(pipeline_array(run, true, GEODET_FLOAT64, &degrees, &state->host_spectra));
    SPI_TRY(pipeline_array(run, false, map->dtype, &degrees, &state->factors));
    SPI_TRY(pipeline_array(run, true, map->dtype, &degrees, &state->host_factors));
    SPI_TRY(pipeline_array(run, true, GEODET_FLOAT64, &states, &memory));
    static field_state none; /* for an empty batch: C has no arithmetic on a null pointer */
    state->states = memory->data ? memory->data : &none;
    return GEODET_OK;
}

/* Sets each field's `product`. */
static geodet_status multiply(solver *state, const geodet_array *a, const geodet_array *b) {
    pipeline *run = &state->pipeline;
    const spi_modes *modes = &run->plan->problem.modes;
    SPI_TRY(pipeline_cross_spectra(run, a, b, state->spectra));
    SPI_TRY(pipeline_copy(run, state->spectra, state->host_spectra));
    const double *spectrum = state->host_spectra->data;
    for (field_state *field = state->states; field < state->states + state->fields; field++) {
        field->product = 0;
        for (int64_t set = 0; set < plan_components(run->plan); set++)
            for (int64_t l = 0; l <= modes->lmax; l++)
                field->product += (double)(2 * l + 1) * *spectrum++;
    }
    return GEODET_OK;
}

/* Degrees below the spin are no part of the problem, and get 0. */
static geodet_status send_factors(solver *state) {
    const geodet_sht *plan = state->pipeline.plan;
    const int64_t degrees = plan->problem.modes.lmax + 1;
    const int64_t each = plan_components(plan) * degrees;
    for (int64_t i = 0; i < state->fields * each; i++)
        set_real(state->host_factors->data, plan->problem.precision, i,
                 i % degrees < plan->problem.spin ? 0 : state->states[i / each].factor);
    return pipeline_copy(&state->pipeline, state->host_factors, state->factors);
}

/* *sum becomes addend + sign * factor * term. The result is made in the spare, which then swaps. */
static geodet_status update(solver *state, const geodet_array **sum, const geodet_array *addend,
                            double sign, const geodet_array *term) {
    spi_filter job = pipeline_identity(&state->pipeline);
    job.scale = sign;
    const geodet_array *made = state->spare;
    state->spare = *sum;
    *sum = made;
    return pipeline_filter(&state->pipeline, job,
                           (filter_arrays){term, state->factors, addend, made});
}

/* The eigenvalues of A S are about 1 at most, so a relative error of the right side grows by up to
 * 1 / weakest in the coefficients. */
static bool is_too_weak(const solver *state, const field_state *field, double relative_error) {
    return state->options.iterations == UNTIL_CONVERGED &&
           relative_error > field->weakest * sqrt(state->options.tolerance);
}

static bool has_converged(const solver *state, const field_state *field) {
    const double tolerance = state->options.tolerance;
    return !(field->square > tolerance * tolerance * field->first_square) &&
           !is_too_weak(state, field, sqrt(field->square / field->first_square));
}

typedef struct advice {
    char text[128];
} advice;

static advice advise(const solver *state) {
    const geodet_sht *plan = state->pipeline.plan;
    const int64_t resolved =
        plan->grid.nside ? 5 * plan->grid.nside / 2 : geodet_grid_lmax(&plan->grid);
    char target[40] = "";
    if (plan->problem.modes.lmax > resolved)
        (void)snprintf(target, sizeof target, " to %" PRId64 " or less", resolved);
    advice made;
    (void)snprintf(made.text, sizeof made.text,
                   "lower lmax%s,%s or give the iterations to accept that", target,
                   state->options.mask ? " keep more pixels," : "");
    return made;
}

static geodet_status expect_progress(solver *state) {
    const geodet_dtype precision = state->pipeline.plan->problem.precision;
    const double rounding = precision == GEODET_FLOAT64 ? DBL_EPSILON : FLT_EPSILON;
    for (int64_t i = 0; i < state->fields && state->options.iterations == UNTIL_CONVERGED; i++) {
        const field_state *field = &state->states[i];
        const bool weak = is_too_weak(state, field, rounding);
        if (weak || (!field->done && field->iterations == MOST_ITERATIONS))
            return SPI_FAIL(&state->pipeline.error, GEODET_ERROR_CONVERGENCE,
                            "field %" PRId64 " did not converge: after %" PRId64
                            " iterations its residual is %.1e and the condition number at least "
                            "%.1e, so the kept pixels hardly determine the coefficients in %s; %s",
                            i, field->iterations, sqrt(field->square / field->first_square),
                            1 / field->weakest, geodet_dtype_name(precision), advise(state).text);
    }
    return GEODET_OK;
}

/* image = A S sets. */
static geodet_status apply_normal_matrix(solver *state, const geodet_array *sets) {
    pipeline *run = &state->pipeline;
    SPI_TRY(pipeline_done(run, geodet_sht_synthesis(run->plan, sets, state->maps, &run->call)));
    return pipeline_done(
        run, geodet_sht_analysis(run->plan, state->maps, state->image, &state->masked, &run->call));
}

static geodet_status iterate(solver *state, bool *done) {
    field_state *end = state->states + state->fields;
    SPI_TRY(apply_normal_matrix(state, state->direction));
    SPI_TRY(multiply(state, state->direction, state->image));
    for (field_state *field = state->states; field < end; field++) {
        field->done |= !(field->product > 0);
        field->factor = field->done ? 0 : field->square / field->product;
        field->iterations += !field->done;
        if (!field->done)
            field->weakest = fmin(field->weakest, field->product / field->direction_square);
    }
    SPI_TRY(send_factors(state));
    SPI_TRY(update(state, &state->solution, state->solution, 1, state->direction));
    SPI_TRY(update(state, &state->residual, state->residual, -1, state->image));
    SPI_TRY(multiply(state, state->residual, NULL));
    *done = true;
    for (field_state *field = state->states; field < end; field++) {
        const double decline = field->product / field->square;
        field->square = field->product;
        field->direction_square = field->square + decline * decline * field->direction_square;
        field->done |= has_converged(state, field);
        field->factor = field->done ? 0 : decline;
        *done &= field->done != 0;
    }
    SPI_TRY(expect_progress(state));
    SPI_TRY(send_factors(state));
    return update(state, &state->direction, state->residual, 1, state->direction);
}

/* The residual becomes `given` times each field's factor, and order_factor where m is above 0. */
static geodet_status load_right_side(solver *state, const geodet_array *given,
                                     double order_factor) {
    SPI_TRY(send_factors(state));
    spi_filter job = pipeline_identity(&state->pipeline);
    job.order_factor = order_factor;
    SPI_TRY(pipeline_filter(&state->pipeline, job,
                            (filter_arrays){given, state->factors, NULL, state->residual}));
    return multiply(state, state->residual, NULL);
}

/* Products are in float64, so those of a float64 field can overflow or vanish. Returns whether any
 * field is that far from 1. */
static bool choose_scales(solver *state) {
    if (state->pipeline.plan->problem.precision != GEODET_FLOAT64)
        return false;
    bool any = false;
    for (field_state *field = state->states; field < state->states + state->fields; field++) {
        field->scale = field->product > 1e200 ? 0x1p-600 : field->product < 1e-200 ? 0x1p600 : 1;
        field->factor = field->scale;
        any |= field->scale != 1;
    }
    return any;
}

static geodet_status undo_scales(solver *state) {
    for (field_state *field = state->states; field < state->states + state->fields; field++)
        field->factor = 1 / field->scale;
    SPI_TRY(send_factors(state));
    return update(state, &state->solution, NULL, 1, state->solution);
}

static geodet_status solve(solver *state, const geodet_array *given, double order_factor) {
    for (int64_t i = 0; i < state->fields; i++)
        state->states[i] = (field_state){.factor = 1, .scale = 1, .weakest = 1};
    SPI_TRY(load_right_side(state, given, order_factor));
    const bool scaled = choose_scales(state);
    if (scaled)
        SPI_TRY(load_right_side(state, given, order_factor));
    SPI_TRY(pipeline_filter(&state->pipeline, pipeline_identity(&state->pipeline),
                            (filter_arrays){.input = state->residual, .output = state->direction}));
    SPI_TRY(update(state, &state->solution, NULL, 0, state->residual));
    for (field_state *field = state->states; field < state->states + state->fields; field++)
        field->square = field->first_square = field->direction_square = field->product;
    bool done = false;
    for (int64_t iteration = 0; iteration != state->options.iterations && !done; iteration++)
        SPI_TRY(iterate(state, &done));
    return scaled ? undo_scales(state) : GEODET_OK;
}

/* The same random coefficients each time, in the residual. Each field's factor is left at 1. */
static geodet_status draw_probe(solver *state) {
    pipeline *run = &state->pipeline;
    const spi_modes *modes = &run->plan->problem.modes;
    for (int64_t i = 0; i < state->fields; i++)
        state->states[i].factor = 1;
    SPI_TRY(send_factors(state));
    geodet_array flat_spectrum = *state->factors;
    flat_spectrum.ndim = 1;
    flat_spectrum.shape[0] = modes->lmax + 1;
    const geodet_spectrum_options options = {sizeof options, modes->mmax, modes->layout, 0};
    return pipeline_done(run, geodet_random_coefficients(run->plan->context, &flat_spectrum, 0,
                                                         state->residual, &options, &run->call));
}

/* A field that vanishes on the kept pixels is no part of any right side, so the solver never meets
 * it. It shows only as what a fit of known coefficients fails to find. */
static geodet_status expect_determined(solver *state) {
    const geodet_sht *plan = state->pipeline.plan;
    const int64_t resolved =
        plan->grid.nside ? 2 * plan->grid.nside : geodet_grid_lmax(&plan->grid);
    if (state->options.iterations != UNTIL_CONVERGED || state->fields == 0 ||
        (!state->options.mask && plan->problem.modes.lmax <= resolved))
        return GEODET_OK;
    SPI_TRY(draw_probe(state));
    SPI_TRY(apply_normal_matrix(state, state->residual));
    SPI_TRY(solve(state, state->image, 1));
    SPI_TRY(draw_probe(state));
    SPI_TRY(multiply(state, state->residual, NULL));
    for (int64_t i = 0; i < state->fields; i++)
        state->states[i].first_square = state->states[i].product;
    SPI_TRY(update(state, &state->residual, state->residual, -1, state->solution));
    SPI_TRY(multiply(state, state->residual, NULL));
    for (int64_t i = 0; i < state->fields; i++) {
        const field_state *field = &state->states[i];
        if (field->product > state->options.tolerance * field->first_square)
            return SPI_FAIL(&state->pipeline.error, GEODET_ERROR_CONVERGENCE,
                            "field %" PRId64 " did not converge: a fit of known coefficients is "
                            "off by %.1e, so the kept pixels do not determine them in %s; %s",
                            i, sqrt(field->product / field->first_square),
                            geodet_dtype_name(plan->problem.precision), advise(state).text);
    }
    return GEODET_OK;
}

static void report_iterations(const solver *state) {
    for (int64_t i = 0; i < state->fields && state->options.iterations_used; i++)
        ((int64_t *)state->options.iterations_used->data)[i] = state->states[i].iterations;
}

static geodet_status bring_to_host(pipeline *run, const geodet_array **array) {
    const geodet_array *source = *array;
    if (source->device == GEODET_HOST)
        return GEODET_OK;
    const shape whole = array_leading(source, 0);
    SPI_TRY(pipeline_array(run, true, source->dtype, &whole, array));
    return pipeline_copy(run, source, *array);
}

/* On the host, as it is done only once. Leaves each in its field's `square`. */
static geodet_status measure_residuals(solver *state, const geodet_array *map) {
    pipeline *run = &state->pipeline;
    const geodet_array *model = state->maps;
    const geodet_array *mask = state->options.mask;
    SPI_TRY(
        pipeline_done(run, geodet_sht_synthesis(run->plan, state->solution, model, &run->call)));
    SPI_TRY(bring_to_host(run, &map));
    SPI_TRY(bring_to_host(run, &model));
    if (mask)
        SPI_TRY(bring_to_host(run, &mask));
    const int64_t pixels = run->plan->problem.pixels;
    const int64_t each = plan_components(run->plan) * pixels;
    const uint8_t *keep = mask ? mask->data : NULL;
    for (int64_t field = 0; field < state->fields; field++) {
        const double scale =
            state->states[field].scale; /* or the squares could overflow or vanish */
        double whole = 0;
        double left = 0;
        for (int64_t i = field * each; i < (field + 1) * each; i++) {
            if (keep && !keep[mask->ndim > 1 ? i : i % pixels])
                continue;
            const double value = scale * real_at(map->data, map->dtype, i);
            const double difference = value - scale * real_at(model->data, map->dtype, i);
            whole += value * value;
            left += difference * difference;
        }
        state->states[field].square = whole == 0 ? 0 : left / whole;
    }
    return GEODET_OK;
}

static geodet_status fit(solver *state, const geodet_array *map, const geodet_array *coefficients) {
    pipeline *run = &state->pipeline;
    SPI_TRY(expect_determined(state));
    SPI_TRY(pipeline_done(
        run, geodet_sht_analysis(run->plan, map, state->image, &state->masked, &run->call)));
    SPI_TRY(solve(state, state->image, 1));
    if (state->options.residuals)
        SPI_TRY(measure_residuals(state, map));
    SPI_TRY(pipeline_filter(run, pipeline_identity(run),
                            (filter_arrays){.input = state->solution, .output = coefficients}));
    for (int64_t i = 0; i < state->fields && state->options.residuals; i++)
        ((double *)state->options.residuals->data)[i] = sqrt(state->states[i].square);
    report_iterations(state);
    return GEODET_OK;
}

geodet_status geodet_sht_least_squares(const geodet_sht *plan, const geodet_array *map,
                                       const geodet_array *coefficients,
                                       const geodet_least_squares_options *options,
                                       const geodet_call *call) {
    solver state = {0};
    geodet_status status = prepare(&state, plan, map, coefficients, options, call);
    if (status == GEODET_OK)
        status = fit(&state, map, coefficients);
    return pipeline_close(&state.pipeline, __func__, status);
}

/* With D the factor 2 where m is above 0, the transpose of A S is D A S / D. */
static geodet_status backpropagate(solver *state, const geodet_array *gradient,
                                   const geodet_array *map_gradient) {
    pipeline *run = &state->pipeline;
    if (state->options.residuals)
        return FAIL_ARGUMENT(&run->error, "residuals was given, but a gradient has none");
    SPI_TRY(solve(state, gradient, 0.5));
    spi_filter job = pipeline_identity(run);
    job.order_factor = 2;
    SPI_TRY(pipeline_filter(run, job,
                            (filter_arrays){.input = state->solution, .output = state->spare}));
    SPI_TRY(
        pipeline_done(run, geodet_sht_gradient(run->plan, GEODET_OPERATION_ANALYSIS, state->spare,
                                               map_gradient, &state->masked, &run->call)));
    report_iterations(state);
    return GEODET_OK;
}

geodet_status geodet_sht_least_squares_gradient(const geodet_sht *plan,
                                                const geodet_array *coefficient_gradient,
                                                const geodet_array *map_gradient,
                                                const geodet_least_squares_options *options,
                                                const geodet_call *call) {
    solver state = {0};
    geodet_status status = prepare(&state, plan, map_gradient, coefficient_gradient, options, call);
    if (status == GEODET_OK)
        status = backpropagate(&state, coefficient_gradient, map_gradient);
    return pipeline_close(&state.pipeline, __func__, status);
}
