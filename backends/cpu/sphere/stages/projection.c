/* The projection stage: an adjoint Legendre pass and a synthesis as one matrix K on the cells of an
 * order, by the formulas of spi_projection.h. D here is theirs over 2 L + 1.
 *
 * With C the Cauchy matrix, the sum of a(y) / (+-x - y) over both rings of the other pairs is
 * +-x C[north + south] + C[y (north - south)]. K v needs that for a = Q v and a = D v. */
#include "cauchy_sums.h"
#include "top_functions.h"

#include <math.h>
#include <string.h>

/* A constant of each order that is in a vector. It is found in float64. */
#if LANES == 1
typedef vector constant;
typedef vector multiplier;

INLINE multiplier rounded(constant value) {
    return value;
}
#else
typedef double constant;
typedef real multiplier;

/* Subnormal numbers are slow, so what is negligible becomes 0. */
INLINE multiplier rounded(constant value) {
    return LANE_BITS == 32 && fabs(value) < 0x1p-44 ? 0 : (real)value;
}
#endif

enum { NORTH, SOUTH, RE = 0, IM };

typedef struct ring_values {
    vector of[2][2]; /* [ring][part] */
} ring_values;

typedef struct projection_work {
    const field_group *group;
    order_set orders;
    constant m;
    constant mirror_sign; /* (-1)^(L - m) */
    int map;
    double *rows;
    top_function *functions[2]; /* for each side */
    ring_values *given;
    cauchy_row *values; /* [Q or D][sum or difference][part] */
    cauchy_row *sums;
    vector total[2]; /* of Q v */
} projection_work;

static void lay_out(const harmonic_plan *plan, carver *scratch, projection_work *work) {
    const int64_t pairs = plan->problem.pair_count;
    work->rows = carve(scratch, 3 * plan->full_top.pitch, sizeof(double));
    work->functions[0] = carve(scratch, pairs, sizeof(top_function));
    work->functions[1] =
        plan->problem.spin ? carve(scratch, pairs, sizeof(top_function)) : work->functions[0];
    work->given = carve(scratch, pairs, sizeof(ring_values));
    cauchy_row **arrays[] = {&work->values, &work->sums};
    for (int i = 0; i < 2; i++) {
        carve(scratch, CAUCHY_BLOCK, sizeof(cauchy_row)); /* before pair 0 */
        *arrays[i] = carve(scratch, pairs, sizeof(cauchy_row));
    }
}

static int64_t scratch_bytes(const harmonic_plan *plan) {
    carver sizes = {0};
    lay_out(plan, &sizes, &(projection_work){0});
    return sizes.used;
}

INLINE constant constant_at(const double *values) {
    constant loaded;
    memcpy(&loaded, values, sizeof loaded);
    return loaded;
}

/* The two numbers of the map in a pair's cells. */
typedef struct cell_places {
    number *of[2];
    int64_t step; /* to the next order */
    int orders;   /* that the pair holds */
} cell_places;

INLINE cell_places places_of(const projection_work *work, int64_t pair) {
    const harmonic_plan *plan = work->group->plan;
    const cell_run run = plan->cells.of_pair[pair];
    const int64_t size = 2 * (int64_t)plan->lines;
    number *cell =
        (number *)work->group->legendre_cells + (run.first + work->orders.first * run.step) * size;
    cell_places places = {{cell, cell + 1}, run.step * size, work->orders.count};
    if (plan->lines == 2) {
        places.of[NORTH] = cell + north_of(work->map);
        places.of[SOUTH] = cell + south_of(work->map);
    }
    while (ORDERS_AT_ONCE > 1 && places.orders > 1 &&
           work->orders.first_pair[places.orders - 1] > pair)
        places.orders--;
    return places;
}

INLINE void move_orders(cell_places places, int orders, ring_values *values, bool writes) {
    UNROLLED for (int which = 0; which < 2; which++) {
#if LANES == 1
        for (int i = 0; i < orders; i++) {
            number *cell = places.of[which] + i * places.step;
            if (writes) {
                *cell = (number){values->of[which][RE][i], values->of[which][IM][i]};
            } else {
                values->of[which][RE][i] = cell->re;
                values->of[which][IM][i] = cell->im;
            }
        }
#else
        (void)orders;
        if (writes) {
            *places.of[which] = (number){values->of[which][RE], values->of[which][IM]};
        } else {
            values->of[which][RE] = places.of[which]->re;
            values->of[which][IM] = places.of[which]->im;
        }
#endif
    }
}

/* A constant count keeps the vectors in registers. */
INLINE void move_cells(const projection_work *work, int64_t pair, ring_values *values,
                       bool writes) {
    const cell_places places = places_of(work, pair);
    if (ORDERS_AT_ONCE == 1 || places.orders == ORDERS_AT_ONCE) {
        move_orders(places, ORDERS_AT_ONCE, values, writes);
        return;
    }
    ring_values some = *values;
    move_orders(places, places.orders, &some, writes);
    *values = some;
}

/* The equator has no mirror image. That is the north of map 0, which is mirrored itself. */
INLINE void clear_mirror(const projection_work *work, int64_t pair, ring_values *values) {
    const harmonic_plan *plan = work->group->plan;
    if (pair < plan->problem.pair_count - 1)
        return;
    if (plan->lines == 2 && work->map == 0)
        values->of[NORTH][RE] = values->of[NORTH][IM] = (vector){0};
    else
        values->of[SOUTH][RE] = values->of[SOUTH][IM] = (vector){0};
}

/* Without a spin, a cell has north + i south and north - i south. */
INLINE ring_values read_rings(const projection_work *work, int64_t pair) {
    ring_values v = {0};
    move_cells(work, pair, &v, false);
    if (work->group->plan->lines == 1)
        v = (ring_values){{{(v.of[0][RE] + v.of[1][RE]) / 2, (v.of[0][IM] + v.of[1][IM]) / 2},
                           {(v.of[0][IM] - v.of[1][IM]) / 2, (v.of[1][RE] - v.of[0][RE]) / 2}}};
    clear_mirror(work, pair, &v);
    return v;
}

INLINE void write_rings(const projection_work *work, int64_t pair, ring_values v) {
    clear_mirror(work, pair, &v);
    if (work->group->plan->lines == 1)
        v = (ring_values){{{v.of[NORTH][RE] - v.of[SOUTH][IM], v.of[NORTH][IM] + v.of[SOUTH][RE]},
                           {v.of[NORTH][RE] + v.of[SOUTH][IM], v.of[NORTH][IM] - v.of[SOUTH][RE]}}};
    move_cells(work, pair, &v, true);
}

typedef struct ring_functions {
    constant q[2];
    constant d[2];
} ring_functions;

INLINE ring_functions functions_at(const projection_work *work, int64_t pair, double over_count) {
    const double to_d = work->group->plan->problem.pairs[pair].sine * over_count;
    const top_function *north = &work->functions[0][pair];
    const top_function *south = &work->functions[1][pair];
    return (ring_functions){
        {constant_at(north->value), work->mirror_sign * constant_at(south->value)},
        {to_d * constant_at(north->slope), -to_d * work->mirror_sign * constant_at(south->slope)}};
}

INLINE double ring_factor(const spi_ring_pair *ring) {
    return -(double)ring->length * ring->weight;
}

static void enter_block(projection_work *work, int64_t start) {
    const harmonic_plan *plan = work->group->plan;
    const projection_step *step = &work->group->projection;
    const double over_count = 1 / (double)(2 * step->top->level->lmax + 1);
    const int64_t live = greatest(start, work->orders.first_pair[0]);
    memset(work->values + start, 0, (size_t)(live - start) * sizeof *work->values);
    for (int64_t pair = live; pair < start + CAUCHY_BLOCK; pair++) {
        const spi_ring_pair *ring = &plan->problem.pairs[pair];
        const ring_values v = read_rings(work, pair);
        work->given[pair] = v;
        const ring_functions f = functions_at(work, pair, over_count);
        const double weight = step->weighs_input ? ring_factor(ring) : 1;
        vector *columns = work->values[pair].columns;
        UNROLLED for (int64_t kind = 0; kind < 2; kind++) {
            const constant *function = kind ? f.d : f.q;
            const multiplier of_north = rounded(weight * function[NORTH]);
            const multiplier of_south = rounded(weight * function[SOUTH]);
            UNROLLED for (int part = 0; part < 2; part++) {
                const vector north = of_north * v.of[NORTH][part];
                const vector south = of_south * v.of[SOUTH][part];
                columns[4 * kind + part] = north + south;
                columns[4 * kind + 2 + part] = (real)ring->cosine * (north - south);
            }
        }
    }
    for (int part = 0; part < 2; part++) {
        vector sum = {0};
        for (int64_t pair = live; pair < start + CAUCHY_BLOCK; pair++)
            sum += work->values[pair].columns[part];
        work->total[part] += sum;
    }
}

/* Of each bin of a ring, the alias nearest to order 0 carries the iterate through the fold. At half
 * the ring's length, m and -m share that. */
INLINE constant carried_share(const projection_work *work, int64_t length) {
    const constant beyond = 2 * work->m - (double)length;
#if LANES == 1
    return -0.5 * __builtin_convertvector((beyond < 0) + (beyond <= 0), constant);
#else
    return 0.5 * ((beyond < 0) + (beyond <= 0));
#endif
}

static void leave_block(const projection_work *work, int64_t start) {
    const harmonic_plan *plan = work->group->plan;
    const projection_step *step = &work->group->projection;
    const double degree = (double)step->top->level->lmax;
    const double spin = plan->problem.spin;
    const double over_count = 1 / (2 * degree + 1);
    const real of_total = (real)((degree + 1) * over_count);
    const vector total[] = {of_total * work->total[RE], of_total * work->total[IM]};
    for (int64_t pair = greatest(start, work->orders.first_pair[0]); pair < start + CAUCHY_BLOCK;
         pair++) {
        const spi_ring_pair *ring = &plan->problem.pairs[pair];
        const ring_functions f = functions_at(work, pair, over_count);
        const double own_factor = ring_factor(ring);
        const double factor = step->weighs_input ? 1 : own_factor;
        const constant carried = step->carried * carried_share(work, ring->length);
        const multiplier across = rounded(own_factor * plan->latitudes.half_secant[pair] *
                                          (f.d[NORTH] * f.q[SOUTH] - f.q[NORTH] * f.d[SOUTH]));
        const ring_values *v = &work->given[pair];
        const vector *sums = work->sums[pair].columns;
        ring_values result;
        UNROLLED for (int side = 0; side < 2; side++) {
            const real x = (real)(side == NORTH ? ring->cosine : -ring->cosine);
            const constant slope = constant_at(work->functions[side][pair].slope);
            const constant turning =
                work->m * plan->latitudes.cosecant[pair] +
                (side == NORTH ? -spin : spin) * plan->latitudes.cotangent[pair];
            /* The total has (L + 1) Q^2 of the diagonal. */
            const constant diagonal =
                (degree * (degree + 1) - spin * spin - turning * turning) * f.q[side] * f.q[side] +
                slope * slope;
            const multiplier own = rounded(carried + own_factor * over_count * diagonal);
            const multiplier q = rounded(factor * f.q[side]);
            const multiplier d = rounded(factor * f.d[side]);
            UNROLLED for (int part = 0; part < 2; part++) result.of[side][part] =
                d * (x * sums[part] + sums[2 + part]) +
                q * (total[part] - (x * sums[4 + part] + sums[6 + part])) +
                own * v->of[side][part] + across * v->of[!side][part];
        }
        write_rings(work, pair, result);
    }
}

INLINE void prefetch_block(const projection_work *work, int64_t start) {
    for (int64_t pair = start; pair < start + CAUCHY_BLOCK; pair++) {
        const cell_places places = places_of(work, pair);
        for (int i = 0; i < places.orders; i++)
            UNROLLED for (int which = 0; which < (LANES == 1 ? 1 : 2); which++)
                prefetch(places.of[which] + i * places.step, 1);
    }
}

static void project_map(projection_work *work) {
    const harmonic_plan *plan = work->group->plan;
    const int64_t pairs = plan->problem.pair_count;
    const int64_t first_pair = work->orders.first_pair[0];
    const int64_t last = (pairs - 1 - first_pair) / CAUCHY_BLOCK;
    work->total[RE] = work->total[IM] = (vector){0};
    for (int64_t step = last; step >= 0; step--) {
        enter_block(work, pairs - (step + 1) * CAUCHY_BLOCK);
        if (step > 0)
            prefetch_block(work, pairs - step * CAUCHY_BLOCK);
        cauchy_from_pole(&plan->cauchy, step, first_pair, work->values, work->sums);
    }
    for (int64_t step = 0; step <= last; step++) {
        cauchy_from_equator(&plan->cauchy, step, first_pair, work->values, work->sums);
        leave_block(work, pairs - (step + 1) * CAUCHY_BLOCK);
    }
}

static void choose_orders(projection_work *work, int64_t index) {
    const degree_level *level = work->group->projection.top->level;
    order_set *orders = &work->orders;
    orders->first = index * ORDERS_AT_ONCE;
    orders->count = (int)least(ORDERS_AT_ONCE, level->orders - orders->first);
    double m[ORDERS_AT_ONCE] = {0};
    double signs[ORDERS_AT_ONCE] = {0};
    for (int i = 0; i < orders->count; i++) {
        orders->m[i] = place_of_order(&work->group->plan->problem.modes, orders->first + i).m;
        orders->first_pair[i] = level->first_pair[orders->m[i]];
        m[i] = (double)orders->m[i];
        signs[i] = (level->lmax - orders->m[i]) % 2 ? -1 : 1;
    }
    work->m = constant_at(m);
    work->mirror_sign = constant_at(signs);
}

static void project(const field_group *group, int64_t index, void *scratch) {
    projection_work work = {.group = group};
    lay_out(group->plan, &(carver){scratch, 0}, &work);
    choose_orders(&work, index);
    for (int side = 0; side < group->plan->lines; side++)
        top_functions_find(&group->projection, &work.orders, side, work.rows, work.functions[side]);
    for (; work.map < group->plan->lines; work.map++)
        project_map(&work);
}

const transform_stage OF_VARIANT(projection) = {project, scratch_bytes, ORDERS_AT_ONCE};
