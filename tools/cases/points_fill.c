/* Clouds that are ordinary, and clouds that break search structures. */
#include "buffer.h"
#include "points.h"

#include "support/random.h"

#include <math.h>
#include <stdlib.h>

enum { ROOM, LATTICE, TWINS, OUTLIERS, LINE, SPOT, CLUSTERS, SPECIAL, SCALES, OFFSET, CORNERS };
const char *const point_shapes[] = {"room",     "lattice", "twins",  "outliers", "line",    "spot",
                                    "clusters", "special", "scales", "offset",   "corners", NULL};

static int pick(uint64_t *state, int choices) {
    return (int)((random_uniform(state) + 1) / 2 * choices);
}

/* The floor, ceiling, walls and a table top of 8 x 6 x 3 metres, with a centimetre of noise. */
static void in_room(uint64_t *state, double *at) {
    static const double half[] = {4, 3, 1.5};
    for (int axis = 0; axis < 3; axis++)
        at[axis] = half[axis] * random_uniform(state);
    const int face = pick(state, 7);
    if (face < 6) {
        at[face / 2] = (face % 2 ? 1 : -1) * half[face / 2] + 0.01 * random_uniform(state);
        return;
    }
    at[0] /= 4;
    at[1] /= 4;
    at[2] = -0.75 + 0.01 * random_uniform(state);
}

/* What a point's axes have in common. They are made three at a time. */
typedef struct point_plan {
    int shape;
    int dims;
    uint64_t shared; /* a random state that a twin or a cluster's points have too */
    bool rare;
    double along; /* its place on a line, from -4 to 4 */
} point_plan;

static double shape_axis(point_plan *plan, int axis, double in_the_room, uint64_t *state) {
    static const double special[] = {NAN, INFINITY, -INFINITY, 3e38, -3e38, 1e-42, -0.0, 1e19};
    switch (plan->shape) {
    case LATTICE:
        return pick(state, plan->dims > 3 ? 3 : 12);
    case OUTLIERS:
        return plan->rare ? in_the_room * 1e7 : in_the_room;
    case LINE:
        return plan->along * axis;
    case SPOT:
        return 0.1;
    case CLUSTERS:
        return 100 * random_uniform(&plan->shared) + 1e-3 * in_the_room;
    case SPECIAL:
        return pick(state, 20 * ((plan->dims + 2) / 3)) == 0 ? special[pick(state, 8)]
                                                             : in_the_room;
    case OFFSET:
        return 1e5 + in_the_room;
    case CORNERS: /* of a simplex, so that nearly all distances nearly tie */
        return (axis == (int)((plan->along + 4) / 8 * plan->dims)) + 1e-6 * in_the_room;
    default:
        return in_the_room;
    }
}

/* `at` has room for a multiple of three axes. */
static void make_point(const geodet_array *points, int shape, uint64_t seed, uint64_t *state,
                       double *at) {
    const int groups = shape == TWINS ? (int)(points->shape[0] / 3 + 1) : 5;
    point_plan plan = {shape, (int)points->shape[1],
                       .shared = seed + (uint64_t)pick(state, groups)};
    for (int first = 0; first < plan.dims; first += 3) {
        in_room(shape == TWINS ? &plan.shared : state, at + first);
        if (first == 0) {
            plan.rare = pick(state, 50) == 0;
            plan.along = at[0];
        }
        for (int axis = first; axis < first + 3; axis++)
            at[axis] = shape_axis(&plan, axis, at[axis], state);
    }
}

void points_fill(const geodet_array *points, int shape, uint64_t seed) {
    /* Squares that underflow to 0 or nearly, are ordinary, or overflow; and distances that do. */
    static const double scales[2][6] = {{1e-42, 1e-25, 1e-19, 1, 1e19, 8e37},
                                        {1e-320, 1e-170, 1e-154, 1, 1e154, 4e307}};
    const int64_t dims = points->shape[1];
    double *at = allocate_zeroed((size_t)dims + 2, sizeof *at);
    uint64_t state = seed;
    for (int64_t row = 0; row < points->shape[0]; row++) {
        make_point(points, shape, seed, &state, at);
        const double scale =
            shape == SCALES ? scales[points->dtype == GEODET_FLOAT64][pick(&state, 6)] : 1;
        for (int64_t axis = 0; axis < dims; axis++)
            array_set(points, row * dims + axis, scale * at[axis]);
    }
    free(at);
}
