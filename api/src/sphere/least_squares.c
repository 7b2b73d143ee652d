/* Conjugate gradients on the normal equations A S a = A map, where A is analysis with the mask and
 * no iteration. A S is symmetric in the product that counts each m above 0 twice, which a cross
 * spectrum gives. Each field has its own step lengths. */
#include "pipeline.h"
#include "runtime/sized.h"

#include <geodet/fields.h>

#include <float.h>
#include <math.h>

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

static geodet_status read_options(solver *it, const geodet_least_squares_options *given,
                                  const shape *fields) {
    spi_error *error = &it->pipeline.error;
    geodet_least_squares_options *options = &it->options;
    *options = default_options;
    SPI_TRY(sized_read(options, sizeof *options, given, "options", error));
    if (options->iterations < UNTIL_CONVERGED)
        return FAIL_ARGUMENT(error,
                             "iterations is %" PRId64 ", expected 0 or more, or -1 for the default",
                             options->iterations);
    if (options->tolerance == -1)
        options->tolerance = it->pipeline.plan->problem.precision == GEODET_FLOAT64 ? 1e-12 : 1e-6;
    if (!(options->tolerance >= 0))
        return FAIL_ARGUMENT(error, "tolerance is %g, expected 0 or more", options->tolerance);
    if (options->tolerance == 0 && options->iterations == UNTIL_CONVERGED)
        return FAIL_ARGUMENT(error,
                             "tolerance is 0, which no fit reaches; give the iterations too");
    it->masked = (geodet_analysis_options){sizeof it->masked, 0, options->mask};
    SPI_TRY(expect_report(options->residuals, "residuals", GEODET_FLOAT64, fields, error));
    return expect_report(options->iterations_used, "iterations_used", GEODET_INT64, fields, error);
}

static geodet_status prepare(solver *it, const geodet_sht *plan, const geodet_array *map,
                             const geodet_array *coefficients,
                             const geodet_least_squares_options *given, const geodet_call *call) {
    pipeline *run = &it->pipeline;
    SPI_TRY(pipeline_open(run, plan, call));
    shape batch;
    SPI_TRY(pipeline_expect_maps(run, plan, map, "map", &batch));
    SPI_TRY(pipeline_expect_sets(run, coefficients, "coefficients", batch));
    const shape fields = array_leading(map, plan->problem.spin ? 2 : 1);
    it->fields = shape_count(&fields);
    SPI_TRY(read_options(it, given, &fields));
    SPI_TRY(place_refuse_capture(&run->home, "least squares"));

    const geodet_array **sets[] = {&it->solution, &it->residual, &it->direction, &it->image,
                                   &it->spare};
    for (size_t i = 0; i < sizeof sets / sizeof *sets; i++)
        SPI_TRY(pipeline_sets(run, plan, batch, sets[i]));
    const shape maps = array_leading(map, 0);
    const shape degrees = shape_with(batch, plan->problem.modes.lmax + 1);
    const shape states = {2, {it->fields, sizeof(field_state) / sizeof(double)}};
    const geodet_array *memory = NULL;
    SPI_TRY(pipeline_array(run, false, map->dtype, &maps, &it->maps));
    SPI_TRY(pipeline_array(run, false, GEODET_FLOAT64, &degrees, &it->spectra));
    SPI_TRY(pipeline_array(run, true, GEODET_FLOAT64, &degrees, &it->host_spectra));
    SPI_TRY(pipeline_array(run, false, map->dtype, &degrees, &it->factors));
    SPI_TRY(pipeline_array(run, true, map->dtype, &degrees, &it->host_factors));
    SPI_TRY(pipeline_array(run, true, GEODET_FLOAT64, &states, &memory));
    static field_state none; /* for an empty batch: C has no arithmetic on a null pointer */
    it->states = memory->data ? memory->data : &none;
    return GEODET_OK;
}

/* Sets each field's `product`. */
static geodet_status multiply(solver *it, const geodet_array *a, const geodet_array *b) {
    pipeline *run = &it->pipeline;
    const spi_modes *modes = &run->plan->problem.modes;
    SPI_TRY(pipeline_cross_spectra(run, a, b, it->spectra));
    SPI_TRY(pipeline_copy(run, it->spectra, it->host_spectra));
    const double *spectrum = it->host_spectra->data;
    for (field_state *field = it->states; field < it->states + it->fields; field++) {
        field->product = 0;
        for (int64_t set = 0; set < plan_components(run->plan); set++)
            for (int64_t l = 0; l <= modes->lmax; l++)
                field->product += (double)(2 * l + 1) * *spectrum++;
    }
    return GEODET_OK;
}

/* Degrees below the spin are no part of the problem, and get 0. */
static geodet_status send_factors(solver *it) {
    const geodet_sht *plan = it->pipeline.plan;
    const int64_t degrees = plan->problem.modes.lmax + 1;
    const int64_t each = plan_components(plan) * degrees;
    for (int64_t i = 0; i < it->fields * each; i++)
        set_real(it->host_factors->data, plan->problem.precision, i,
                 i % degrees < plan->problem.spin ? 0 : it->states[i / each].factor);
    return pipeline_copy(&it->pipeline, it->host_factors, it->factors);
}

/* *sum becomes addend + sign * factor * term. The result is made in the spare, which then swaps. */
static geodet_status update(solver *it, const geodet_array **sum, const geodet_array *addend,
                            double sign, const geodet_array *term) {
    spi_filter job = pipeline_identity(&it->pipeline);
    job.scale = sign;
    const geodet_array *made = it->spare;
    it->spare = *sum;
    *sum = made;
    return pipeline_filter(&it->pipeline, job, (filter_arrays){term, it->factors, addend, made});
}

/* The eigenvalues of A S are about 1 at most, so a relative error of the right side grows by up to
 * 1 / weakest in the coefficients. */
static bool is_too_weak(const solver *it, const field_state *field, double relative_error) {
    return it->options.iterations == UNTIL_CONVERGED &&
           relative_error > field->weakest * sqrt(it->options.tolerance);
}

static bool has_converged(const solver *it, const field_state *field) {
    const double tolerance = it->options.tolerance;
    return !(field->square > tolerance * tolerance * field->first_square) &&
           !is_too_weak(it, field, sqrt(field->square / field->first_square));
}

static geodet_status expect_progress(solver *it) {
    const geodet_dtype precision = it->pipeline.plan->problem.precision;
    const double rounding = precision == GEODET_FLOAT64 ? DBL_EPSILON : FLT_EPSILON;
    for (int64_t i = 0; i < it->fields && it->options.iterations == UNTIL_CONVERGED; i++) {
        const field_state *field = &it->states[i];
        const bool weak = is_too_weak(it, field, rounding);
        if (weak || (!field->done && field->iterations == MOST_ITERATIONS))
            return SPI_FAIL(&it->pipeline.error, GEODET_ERROR_CONVERGENCE,
                            "field %" PRId64 " did not converge: after %" PRId64
                            " iterations its residual is %.1e and the condition number at least "
                            "%.1e, so the kept pixels hardly determine the coefficients in %s; "
                            "lower lmax, keep more pixels, or give the iterations to accept that",
                            i, field->iterations, sqrt(field->square / field->first_square),
                            1 / field->weakest, geodet_dtype_name(precision));
    }
    return GEODET_OK;
}

static geodet_status iterate(solver *it, bool *done) {
    pipeline *run = &it->pipeline;
    field_state *end = it->states + it->fields;
    SPI_TRY(
        pipeline_done(run, geodet_sht_synthesis(run->plan, it->direction, it->maps, &run->call)));
    SPI_TRY(pipeline_done(
        run, geodet_sht_analysis(run->plan, it->maps, it->image, &it->masked, &run->call)));
    SPI_TRY(multiply(it, it->direction, it->image));
    for (field_state *field = it->states; field < end; field++) {
        field->done |= !(field->product > 0);
        field->factor = field->done ? 0 : field->square / field->product;
        field->iterations += !field->done;
        if (!field->done)
            field->weakest = fmin(field->weakest, field->product / field->direction_square);
    }
    SPI_TRY(send_factors(it));
    SPI_TRY(update(it, &it->solution, it->solution, 1, it->direction));
    SPI_TRY(update(it, &it->residual, it->residual, -1, it->image));
    SPI_TRY(multiply(it, it->residual, NULL));
    *done = true;
    for (field_state *field = it->states; field < end; field++) {
        const double decline = field->product / field->square;
        field->square = field->product;
        field->direction_square = field->square + decline * decline * field->direction_square;
        field->done |= has_converged(it, field);
        field->factor = field->done ? 0 : decline;
        *done &= field->done != 0;
    }
    SPI_TRY(expect_progress(it));
    SPI_TRY(send_factors(it));
    return update(it, &it->direction, it->residual, 1, it->direction);
}

/* The residual becomes `given` times each field's factor, and order_factor where m is above 0. */
static geodet_status load_right_side(solver *it, const geodet_array *given, double order_factor) {
    SPI_TRY(send_factors(it));
    spi_filter job = pipeline_identity(&it->pipeline);
    job.order_factor = order_factor;
    SPI_TRY(pipeline_filter(&it->pipeline, job,
                            (filter_arrays){given, it->factors, NULL, it->residual}));
    return multiply(it, it->residual, NULL);
}

/* Products are in float64, so those of a float64 field can overflow or vanish. Returns whether any
 * field is that far from 1. */
static bool choose_scales(solver *it) {
    if (it->pipeline.plan->problem.precision != GEODET_FLOAT64)
        return false;
    bool any = false;
    for (field_state *field = it->states; field < it->states + it->fields; field++) {
        field->scale = field->product > 1e200 ? 0x1p-600 : field->product < 1e-200 ? 0x1p600 : 1;
        field->factor = field->scale;
        any |= field->scale != 1;
    }
    return any;
}

static geodet_status undo_scales(solver *it) {
    for (field_state *field = it->states; field < it->states + it->fields; field++)
        field->factor = 1 / field->scale;
    SPI_TRY(send_factors(it));
    return update(it, &it->solution, NULL, 1, it->solution);
}

static geodet_status solve(solver *it, const geodet_array *given, double order_factor) {
    for (int64_t i = 0; i < it->fields; i++)
        it->states[i] = (field_state){.factor = 1, .scale = 1, .weakest = 1};
    SPI_TRY(load_right_side(it, given, order_factor));
    const bool scaled = choose_scales(it);
    if (scaled)
        SPI_TRY(load_right_side(it, given, order_factor));
    SPI_TRY(pipeline_filter(&it->pipeline, pipeline_identity(&it->pipeline),
                            (filter_arrays){.input = it->residual, .output = it->direction}));
    SPI_TRY(update(it, &it->solution, NULL, 0, it->residual));
    for (field_state *field = it->states; field < it->states + it->fields; field++)
        field->square = field->first_square = field->direction_square = field->product;
    bool done = false;
    for (int64_t iteration = 0; iteration != it->options.iterations && !done; iteration++)
        SPI_TRY(iterate(it, &done));
    return scaled ? undo_scales(it) : GEODET_OK;
}

static void report_iterations(const solver *it) {
    for (int64_t i = 0; i < it->fields && it->options.iterations_used; i++)
        ((int64_t *)it->options.iterations_used->data)[i] = it->states[i].iterations;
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
static geodet_status measure_residuals(solver *it, const geodet_array *map) {
    pipeline *run = &it->pipeline;
    const geodet_array *model = it->maps;
    const geodet_array *mask = it->options.mask;
    SPI_TRY(pipeline_done(run, geodet_sht_synthesis(run->plan, it->solution, model, &run->call)));
    SPI_TRY(bring_to_host(run, &map));
    SPI_TRY(bring_to_host(run, &model));
    if (mask)
        SPI_TRY(bring_to_host(run, &mask));
    const int64_t pixels = run->plan->problem.pixels;
    const int64_t each = plan_components(run->plan) * pixels;
    const uint8_t *keep = mask ? mask->data : NULL;
    for (int64_t field = 0; field < it->fields; field++) {
        const double scale = it->states[field].scale; /* or the squares could overflow or vanish */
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
        it->states[field].square = whole == 0 ? 0 : left / whole;
    }
    return GEODET_OK;
}

static geodet_status fit(solver *it, const geodet_array *map, const geodet_array *coefficients) {
    pipeline *run = &it->pipeline;
    SPI_TRY(pipeline_done(run,
                          geodet_sht_analysis(run->plan, map, it->image, &it->masked, &run->call)));
    SPI_TRY(solve(it, it->image, 1));
    if (it->options.residuals)
        SPI_TRY(measure_residuals(it, map));
    SPI_TRY(pipeline_filter(run, pipeline_identity(run),
                            (filter_arrays){.input = it->solution, .output = coefficients}));
    for (int64_t i = 0; i < it->fields && it->options.residuals; i++)
        ((double *)it->options.residuals->data)[i] = sqrt(it->states[i].square);
    report_iterations(it);
    return GEODET_OK;
}

geodet_status geodet_sht_least_squares(const geodet_sht *plan, const geodet_array *map,
                                       const geodet_array *coefficients,
                                       const geodet_least_squares_options *options,
                                       const geodet_call *call) {
    solver it = {0};
    geodet_status status = prepare(&it, plan, map, coefficients, options, call);
    if (status == GEODET_OK)
        status = fit(&it, map, coefficients);
    return pipeline_close(&it.pipeline, __func__, status);
}

/* With D the factor 2 where m is above 0, the transpose of A S is D A S / D. */
static geodet_status backpropagate(solver *it, const geodet_array *gradient,
                                   const geodet_array *map_gradient) {
    pipeline *run = &it->pipeline;
    if (it->options.residuals)
        return FAIL_ARGUMENT(&run->error, "residuals was given, but a gradient has none");
    SPI_TRY(solve(it, gradient, 0.5));
    spi_filter job = pipeline_identity(run);
    job.order_factor = 2;
    SPI_TRY(pipeline_filter(run, job, (filter_arrays){.input = it->solution, .output = it->spare}));
    SPI_TRY(pipeline_done(run, geodet_sht_gradient(run->plan, GEODET_OPERATION_ANALYSIS, it->spare,
                                                   map_gradient, &it->masked, &run->call)));
    report_iterations(it);
    return GEODET_OK;
}

geodet_status geodet_sht_least_squares_gradient(const geodet_sht *plan,
                                                const geodet_array *coefficient_gradient,
                                                const geodet_array *map_gradient,
                                                const geodet_least_squares_options *options,
                                                const geodet_call *call) {
    solver it = {0};
    geodet_status status = prepare(&it, plan, map_gradient, coefficient_gradient, options, call);
    if (status == GEODET_OK)
        status = backpropagate(&it, coefficient_gradient, map_gradient);
    return pipeline_close(&it.pipeline, __func__, status);
}
