#include "sphere.h"

#include "support/random.h"

#include <math.h>
#include <stdlib.h>

static geodet_layout layout_of(const sphere_problem *problem) {
    return problem->dense ? GEODET_LAYOUT_DENSE : GEODET_LAYOUT_PACKED;
}

int64_t sphere_components(const sphere_problem *problem) {
    return problem->polarised ? 3 : problem->spin ? 2 : 1;
}

/* One component has no axis. */
static geodet_array batch_of(const sphere_state *state, geodet_dtype dtype, int64_t components,
                             int64_t length) {
    geodet_array array = {NULL, dtype, state->where->device, 1, {state->problem.batch}};
    if (components > 1)
        array.shape[array.ndim++] = components;
    array.shape[array.ndim++] = length;
    return array;
}

static geodet_array coefficient_shape(const sphere_state *state) {
    const sphere_problem *p = &state->problem;
    const geodet_dtype dtype =
        p->precision == GEODET_FLOAT32 ? GEODET_COMPLEX64 : GEODET_COMPLEX128;
    geodet_array array =
        batch_of(state, dtype, p->operation == SPHERE_SLOPES ? 1 : sphere_components(p),
                 p->dense ? p->lmax + 1 : geodet_coefficient_count(p->lmax, p->mmax, layout_of(p)));
    if (p->dense)
        array.shape[array.ndim++] = p->mmax + 1;
    return array;
}

static geodet_status allocate_arrays(sphere_state *state) {
    const sphere_problem *p = &state->problem;
    const int64_t length = state->grid ? geodet_grid_pixels(state->grid) : p->lmax + 1;
    const geodet_array real =
        batch_of(state, p->precision, p->polarised ? 6 : sphere_components(p), length);
    const geodet_array coefficients = coefficient_shape(state);
    const bool to_maps = p->operation == SPHERE_SYNTHESIS || p->operation == SPHERE_WINDS ||
                         p->operation == SPHERE_SLOPES;
    const bool from_maps = state->grid && to_maps == p->gradient;
    TRY(buffer_allocate(&state->input, from_maps ? real : coefficients, p->unaligned));
    TRY(buffer_allocate(&state->output,
                        from_maps && p->operation != SPHERE_REGRID ? coefficients : real,
                        p->unaligned));
    if (p->operation == SPHERE_CROSS)
        TRY(buffer_allocate(&state->second_input, coefficients, p->unaligned));
    if (p->shared_mask || p->own_masks) {
        const geodet_array shared = {NULL, GEODET_BOOL, real.device, 1, {length}};
        TRY(buffer_allocate(
            &state->mask,
            p->own_masks ? batch_of(state, GEODET_BOOL, sphere_components(p), length) : shared,
            p->unaligned));
        state->analysis.mask = &state->mask.array;
    }
    return GEODET_OK;
}

/* Neighbours in a batch differ in scale, so that one leaking into another shows. */
static void fill_random(const geodet_array *array, const char *name, int32_t which) {
    require_ok(geodet_array_fill(array, GEODET_FILL_SEEDED, name, which));
    for (int64_t item = 0; item < array->shape[0]; item++) {
        const geodet_array values = array_item(array, item);
        const int64_t reals = array_elements(&values) * dtype_parts(values.dtype);
        const double scale = ldexp(1, -4 * (int)(item % 3));
        for (int64_t i = 0; scale != 1 && i < reals; i++)
            array_set(&values, i, scale * array_get(&values, i));
    }
}

/* Puts NaN wherever the interface promises not to read. */
static void spoil_unread_coefficients(const geodet_array *array, const sphere_problem *p) {
    const int64_t count = geodet_coefficient_count(p->lmax, p->mmax, layout_of(p));
    for (int64_t item = 0; item < array_elements(array) / count; item++) {
        for (int64_t l = 0; l <= p->lmax; l++) {
            const int64_t row = item * count + (p->dense ? l * (p->mmax + 1) : l);
            array_set(array, 2 * row + 1, NAN);
            for (int64_t m = 0; l < p->spin && m <= l && m <= p->mmax; m++)
                array_set(array, 2 * (row + (p->dense ? m : m * (2 * p->lmax + 1 - m) / 2)), NAN);
            for (int64_t m = l + 1; p->dense && m <= p->mmax; m++) {
                array_set(array, 2 * (row + m), NAN);
                array_set(array, 2 * (row + m) + 1, NAN);
            }
        }
    }
}

/* Masks a quarter of the pixels and puts NaN under them. Any byte but 0 means true. */
static geodet_status fill_mask(const sphere_state *state, const geodet_array *maps, uint64_t seed) {
    geodet_array mask;
    TRY(buffer_stage(&state->mask, &mask));
    uint8_t *keep = mask.data;
    const int64_t count = array_elements(&mask);
    const int64_t pixels = array_elements(maps);
    for (int64_t i = 0; i < count; i++) {
        keep[i] = (uint8_t)(random_uniform(&seed) < -0.5 ? 0 : 1U << (unsigned)(i & 7));
        for (int64_t pixel = i; !keep[i] && !state->problem.gradient && pixel < pixels;
             pixel += count)
            array_set(maps, pixel, NAN);
    }
    return buffer_upload(&state->mask, &mask, state->where->stream);
}

static geodet_status fill_input(const sphere_state *state, const case_buffer *input,
                                const char *name) {
    geodet_array staged;
    TRY(buffer_stage(input, &staged));
    fill_random(&staged, name, input == &state->second_input);
    if (dtype_parts(staged.dtype) == 2)
        spoil_unread_coefficients(&staged, &state->problem);
    const geodet_status masked =
        state->analysis.mask ? fill_mask(state, &staged, ~random_seed(name)) : GEODET_OK;
    TRY(buffer_upload(input, &staged, state->where->stream));
    return masked;
}

geodet_status sphere_make_grid(const sphere_problem *problem, geodet_grid **grid) {
    if (problem->reduced)
        return reduced_create(problem->reduced, problem->rings, problem->longitudes, grid);
    return problem->rings > 0 ? geodet_grid_create_latlon(problem->latitudes, problem->rings,
                                                          problem->longitudes, grid)
                              : geodet_grid_create_healpix(problem->nside, problem->order, grid);
}

geodet_operation sphere_kind(const sphere_problem *problem) {
    static const geodet_operation kinds[] = {[SPHERE_SYNTHESIS] = GEODET_OPERATION_SYNTHESIS,
                                             [SPHERE_ADJOINT] = GEODET_OPERATION_ADJOINT,
                                             [SPHERE_ANALYSIS] = GEODET_OPERATION_ANALYSIS};
    return kinds[problem->operation];
}

geodet_sht_options sphere_plan_options(const sphere_problem *problem) {
    geodet_sht_options options;
    geodet_sht_options_init(&options, sizeof options);
    options.lmax = problem->lmax;
    options.mmax = problem->mmax;
    options.spin = (int32_t)problem->spin;
    options.precision = problem->precision;
    options.layout = layout_of(problem);
    options.weights = problem->ring_weights ? GEODET_WEIGHTS_RING : GEODET_WEIGHTS_DEFAULT;
    options.phase = problem->plain_phase ? GEODET_PHASE_NONE : GEODET_PHASE_CONDON_SHORTLEY;
    options.short_rings = problem->drops_orders ? GEODET_SHORT_RINGS_DROP : GEODET_SHORT_RINGS_FOLD;
    if (problem->table_bytes >= 0)
        options.table_bytes = problem->table_bytes;
    return options;
}

static geodet_status make_plan(sphere_state *state, case_instance *instance) {
    const sphere_problem *p = &state->problem;
    const target *where = state->where;
    const geodet_sht_options options = sphere_plan_options(p);

    const double start = seconds_now();
    TRY(geodet_sht_create(where->context, state->grid, where->device, &options, &instance->call,
                          &state->plan));
    TRY(geodet_stream_synchronize(where->device, where->stream));
    instance->plan_seconds = seconds_now() - start;

    geodet_sht_info info;
    geodet_sht_info_init(&info, sizeof info);
    TRY(geodet_sht_describe(state->plan, &info));
    instance->plan_bytes = info.plan_bytes;

    TRY(geodet_sht_workspace_bytes(state->plan, p->batch * sphere_components(p), &state->analysis,
                                   &instance->workspace_bytes));
    const geodet_array bytes = {NULL, GEODET_BOOL, where->device, 1, {instance->workspace_bytes}};
    TRY(buffer_allocate(&state->workspace, bytes, p->unaligned));
    instance->call.workspace = state->workspace.array.data;
    instance->call.workspace_bytes = instance->workspace_bytes;
    return GEODET_OK;
}

static geodet_status prepare(const char *name, const target *where, case_instance *instance) {
    sphere_state *state = allocate_zeroed(1, sizeof *state);
    *instance = (case_instance){.state = state, .outputs = {&state->output.array}};
    geodet_call_init(&instance->call, sizeof instance->call);
    instance->call.stream = where->stream;
    state->where = where;
    if (!sphere_problem_parse(name, &state->problem))
        die("malformed case name: %s", name);
    geodet_analysis_options_init(&state->analysis, sizeof state->analysis);
    state->analysis.iterations = state->problem.iterations;

    if (state->problem.nside > 0 || state->problem.rings > 0)
        TRY(sphere_make_grid(&state->problem, &state->grid));
    TRY(allocate_arrays(state));
    if (state->grid)
        TRY(make_plan(state, instance));
    TRY(fill_input(state, &state->input, name));
    if (state->problem.operation == SPHERE_CROSS)
        TRY(fill_input(state, &state->second_input, name));
    instance->data_bytes = array_bytes(&state->input.array) + array_bytes(&state->output.array) +
                           array_bytes(&state->second_input.array);
    instance->streams = !state->grid;
    return state->problem.operation <= SPHERE_ANALYSIS
               ? sphere_count_work(&state->problem, state->grid, instance)
               : GEODET_OK;
}

static geodet_status run_on_fields(const sphere_state *state, const geodet_call *call) {
    const geodet_sht *plan = state->plan;
    const geodet_array *input = &state->input.array;
    const geodet_array *output = &state->output.array;
    const geodet_least_squares_options fit = {sizeof fit, state->problem.iterations, -1,
                                              .mask = state->analysis.mask};
    switch (state->problem.operation) {
    case SPHERE_REGRID:
        return geodet_sht_regrid(plan, plan, input, output, &state->analysis, NULL, call);
    case SPHERE_WINDS:
        return geodet_sht_winds(plan, input, output, call);
    case SPHERE_SLOPES:
        return geodet_sht_slopes(plan, input, output, call);
    case SPHERE_DIVERGENCE:
        return geodet_sht_divergence_vorticity(plan, input, output, &state->analysis, call);
    default:
        return (state->problem.gradient
                    ? geodet_sht_least_squares_gradient
                    : geodet_sht_least_squares)(plan, input, output, &fit, call);
    }
}

static geodet_status run(const case_instance *instance) {
    const sphere_state *state = instance->state;
    const sphere_problem *p = &state->problem;
    const geodet_array *input = &state->input.array;
    const geodet_array *output = &state->output.array;
    if (p->operation > SPHERE_CROSS)
        return run_on_fields(state, &instance->call);
    if (p->gradient)
        return geodet_sht_gradient(state->plan, sphere_kind(p), input, output,
                                   p->operation == SPHERE_ANALYSIS ? &state->analysis : NULL,
                                   &instance->call);
    if (p->operation == SPHERE_SYNTHESIS)
        return geodet_sht_synthesis(state->plan, input, output, &instance->call);
    if (p->operation == SPHERE_ADJOINT)
        return geodet_sht_adjoint(state->plan, input, output, &instance->call);
    if (p->operation == SPHERE_ANALYSIS)
        return geodet_sht_analysis(state->plan, input, output, &state->analysis, &instance->call);
    geodet_spectrum_options options;
    geodet_spectrum_options_init(&options, sizeof options);
    options.mmax = p->mmax;
    options.layout = layout_of(p);
    const geodet_array *second = p->operation == SPHERE_CROSS ? &state->second_input.array : NULL;
    return (p->polarised ? geodet_polarised_spectra : geodet_spectrum)(
        state->where->context, input, second, output, &options, &instance->call);
}

static void release(case_instance *instance) {
    sphere_state *state = instance->state;
    geodet_sht_destroy(state->plan);
    geodet_grid_destroy(state->grid);
    case_buffer *buffers[] = {&state->input, &state->second_input, &state->mask, &state->output,
                              &state->workspace};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
    free(state);
    instance->state = NULL;
}

const case_family sphere_family = {sphere_rows, sphere_case_parse, prepare, run, release, NULL};
