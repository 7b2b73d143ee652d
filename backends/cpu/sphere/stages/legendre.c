/* The Legendre stage: between the coefficients of an order and the terms of its column.
 *
 * Without a spin, the terms are the coefficients. With one, spin.h makes them from -(E + i B), with
 * the signs that the mirror image gives it, and from -(E - i B). */
#include "column.h"
#include "spin.h"

#include <string.h>

typedef struct order_work {
    const field_group *group;
    column column;
    spin_sweeps sweeps;
    order_place place;
    int64_t lowest; /* degree */
    int64_t degrees;
    number *sets[2]; /* E and B */
    number *addend;
} order_work;

static order_work lay_out(const harmonic_plan *plan, carver *scratch) {
    const int64_t degrees = plan->problem.modes.lmax + 1;
    const int64_t rows = degrees / 2 + 1 + CHUNK;
    order_work work = {.column.plan = plan, .sweeps.tables = &plan->latitudes};
    column *recursion = &work.column;
    double **constants[] = {&recursion->a,       &recursion->b[0],    &recursion->b[1],
                            &recursion->scale,   &recursion->own,     &recursion->next,
                            &recursion->rise[0], &recursion->rise[1], &recursion->fall[0],
                            &recursion->fall[1]};
    for (size_t i = 0; i < sizeof constants / sizeof *constants; i++) {
        carve(scratch, 1, sizeof(double)); /* row -1 */
        *constants[i] = carve(scratch, rows, sizeof(double));
    }
    recursion->terms = carve(scratch, 2 * rows * plan->lines, sizeof(number));
    if (plan->problem.spin) {
        for (int set = 0; set < 2; set++)
            work.sets[set] = carve(scratch, degrees, sizeof(number));
        work.sweeps.sines = carve(scratch, degrees, sizeof(double));
        work.sweeps.cosines = carve(scratch, degrees, sizeof(double));
    }
    work.addend = carve(scratch, plan->coarse.lmax + 1, sizeof(number));
    recursion->scratch = carve(scratch, column_scratch_bytes(plan), 1);
    return work;
}

static int64_t scratch_bytes(const harmonic_plan *plan) {
    carver sizes = {0};
    lay_out(plan, &sizes);
    return sizes.used;
}

static order_work begin_order(const field_group *group, int64_t order, void *scratch) {
    const harmonic_plan *plan = group->plan;
    order_work work = lay_out(plan, &(carver){scratch, 0});
    work.group = group;
    work.place = place_of_order(&plan->problem.modes, order);
    const int64_t m = work.place.m;
    work.lowest = greatest(m, plan->problem.spin);
    work.degrees = greatest(group->legendre.level->lmax + 1 - work.lowest, 0);
    work.sweeps.count = work.degrees ? least(m, plan->problem.spin) : 0;
    work.sweeps.scalar_order = work.lowest - least(m, plan->problem.spin);
    work.sweeps.degrees = work.degrees;
    work.column.cells = group->legendre_cells;
    work.column.order = order;
    work.column.m = work.sweeps.scalar_order;
    work.column.phase = m % 2 && !plan->problem.plain_phase ? -1 : 1;
    work.column.adds = group->legendre.addend != NULL;
    work.column.maps = plan->lines;
    work.column.first_pair = group->legendre.level->first_pair[m];
    work.column.rows = (work.degrees + work.sweeps.count + 1) / 2;
    return work;
}

/* In the dense layout, each degree is on a cache line of its own. */
INLINE void move_apart(const order_work *work, strip first, number *values, bool writes) {
    const spi_transform job = *work->group->job;
    const geodet_dtype precision = LANE_BITS == 32 ? GEODET_FLOAT32 : job.precision;
    const int64_t degrees = work->degrees;
    const int64_t step = 2 * work->place.step;
    if (!writes && work->group->fields < LANES)
        memset(values, 0, (size_t)degrees * sizeof *values);
    for (int field = 0; field < work->group->fields; field++) {
        for (int64_t i = 0, at = first.first + field * first.pitch; i < degrees; i++, at += step) {
            real *parts = (real *)&values[i] + field;
            for (int64_t part = 0; part < 2; part++) {
                if (writes)
                    set_real(job.output, precision, at + part, parts[part * LANES]);
                else
                    parts[part * LANES] = (real)real_at(job.input, precision, at + part);
            }
        }
    }
}

/* Between `values` and the given set of each field. */
INLINE void move_degrees(const order_work *work, int set, number *values, bool writes) {
    const field_group *group = work->group;
    const int64_t set_size = group->plan->problem.modes.count;
    const int64_t origin = (group->first_map + set) * set_size + work->place.origin;
    const strip parts = {2 * (origin + work->lowest * work->place.step), 2 * work->degrees,
                         2 * set_size * group->plan->lines};
    if (work->degrees == 0)
        return;
    if (work->place.step > 1)
        move_apart(work, parts, values, writes);
    else if (writes)
        lanes_write(group, parts, (const lane *)values, 1);
    else
        lanes_read(group, parts, (lane *)values, 1);
}

/* Writes 0 to `count` consecutive coefficients in every set of the group. */
static void clear(const field_group *group, int64_t first, int64_t count) {
    const int64_t bytes = group->job->precision == GEODET_FLOAT32 ? 8 : 16;
    const int64_t end = group->first_map + (int64_t)group->fields * group->plan->lines;
    for (int64_t set = group->first_map; count > 0 && set < end; set++)
        memset((char *)group->job->output +
                   (set * group->plan->problem.modes.count + first) * bytes,
               0, (size_t)(count * bytes));
}

/* Where l is below m or the spin. In the dense layout those lie along rows, so the tasks take turns
 * at the rows. */
static void clear_absent_degrees(const order_work *work) {
    const spi_sht_problem *problem = &work->group->plan->problem;
    const spi_modes *modes = &problem->modes;
    const order_place place = work->place;
    if (modes->layout == GEODET_LAYOUT_PACKED) {
        clear(work->group, place.origin + place.m, least(work->lowest, modes->lmax + 1) - place.m);
        return;
    }
    for (int64_t l = work->column.order; l <= modes->lmax; l += modes->orders) {
        const int64_t present =
            l < problem->spin ? 0
                              : (l + modes->order_step - modes->first_order) / modes->order_step;
        clear(work->group, l * modes->orders + present, modes->orders - present);
    }
}

static void apply_factor(const order_work *work, number *values, double factor) {
    if (work->place.m > 0)
        factor *= work->group->job->order_factor;
    const int64_t degrees = work->degrees;
    for (int64_t i = 0; factor != 1 && i < degrees; i++)
        values[i] = scaled(values[i], (real)factor);
    for (int64_t i = 0; work->place.m == 0 && i < degrees; i++)
        values[i].im = (lane){0};
}

static void read_set(const order_work *work, int set, number *values, double factor) {
    move_degrees(work, set, values, false);
    apply_factor(work, values, factor);
}

/* Reads the output as if it were an input with fewer degrees. */
static void add_earlier_output(const order_work *work, int set, number *values) {
    spi_transform job = *work->group->job;
    job.input = job.output;
    field_group group = *work->group;
    group.job = &job;
    order_work earlier = *work;
    earlier.group = &group;
    earlier.degrees = greatest(group.legendre.addend->lmax + 1 - work->lowest, 0);
    move_degrees(&earlier, set, work->addend, false);
    for (int64_t i = 0; i < earlier.degrees; i++)
        values[i] = plus(values[i], work->addend[i]);
}

static void write_set(const order_work *work, int set, number *values, double factor) {
    apply_factor(work, values, factor);
    if (work->group->legendre.addend)
        add_earlier_output(work, set, values);
    move_degrees(work, set, values, true);
}

static real sign_of(int64_t power) {
    return power % 2 ? -1 : 1;
}

static void read_spin_terms(const order_work *work) {
    number *e = work->sets[0];
    number *b = work->sets[1];
    number *terms = work->column.terms;
    read_set(work, 0, e, 1);
    read_set(work, 1, b, 1);
    for (int64_t i = 0; i < work->degrees; i++) {
        terms[2 * i] = scaled(plus_i(e[i], b[i]), -sign_of(i));
        terms[2 * i + 1] = scaled(minus_i(e[i], b[i]), -sign_of(work->sweeps.count));
    }
    spin_to_scalar(&work->sweeps, terms);
}

static void write_spin_terms(const order_work *work) {
    number *e = work->sets[0];
    number *b = work->sets[1];
    number *terms = work->column.terms;
    spin_from_scalar(&work->sweeps, terms);
    for (int64_t i = 0; i < work->degrees; i++) {
        const number first = scaled(terms[2 * i], sign_of(i));
        const number second = scaled(terms[2 * i + 1], sign_of(work->sweeps.count));
        e[i] = plus(first, second);
        b[i] = minus_i((number){0}, minus(first, second));
    }
    write_set(work, 0, e, -0.5);
    write_set(work, 1, b, -0.5);
}

static void synthesis(const field_group *group, int64_t order, void *scratch) {
    const order_work work = begin_order(group, order, scratch);
    const column *recursion = &work.column;
    if (recursion->maps == 1)
        read_set(&work, 0, recursion->terms, 1);
    else
        read_spin_terms(&work);
    const int64_t filled = (work.degrees + work.sweeps.count) * recursion->maps;
    const int64_t needed = 2 * (padded(recursion->rows, CHUNK) + 1) * recursion->maps;
    memset(recursion->terms + filled, 0, (size_t)(needed - filled) * sizeof *recursion->terms);
    column_find_constants(recursion);
    pole_synthesis(recursion);
    column_synthesis(recursion);
}

static void adjoint(const field_group *group, int64_t order, void *scratch) {
    const order_work work = begin_order(group, order, scratch);
    const column *recursion = &work.column;
    clear_absent_degrees(&work);
    column_find_constants(recursion);
    column_adjoint(recursion);
    pole_adjoint(recursion);
    if (recursion->maps == 1)
        write_set(&work, 0, recursion->terms, 0.5);
    else
        write_spin_terms(&work);
}

const transform_stages OF_VARIANT(stages) = {
    .lanes = LANES,
    .number_bytes = sizeof(number),
    .synthesis = &(const transform_stage){synthesis, scratch_bytes, 1},
    .adjoint = &(const transform_stage){adjoint, scratch_bytes, 1},
    .projection = &OF_VARIANT(projection),
    .fourier = &OF_VARIANT(fourier)};
