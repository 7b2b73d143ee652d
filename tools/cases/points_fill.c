/* Clouds that are ordinary, and clouds that break search structures. */
#include "buffer.h"
#include "points.h"

#include "support/random.h"

#include <math.h>

enum { ROOM, LATTICE, TWINS, OUTLIERS, LINE, SPOT, CLUSTERS, SPECIAL, SCALES };
const char *const point_shapes[] = {"room", "lattice",  "twins",   "outliers", "line",
                                    "spot", "clusters", "special", "scales",   NULL};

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

static void make_point(int shape, int64_t rows, uint64_t seed, uint64_t *state, double *at) {
    static const double special[] = {NAN, INFINITY, -INFINITY, 3e38, -3e38, 1e-42, -0.0, 1e19};
    uint64_t shared = seed + (uint64_t)pick(state, shape == TWINS ? (int)(rows / 3 + 1) : 5);
    in_room(shape == TWINS ? &shared : state, at);
    const bool rare = pick(state, 50) == 0;
    const double along = at[0];
    for (int axis = 0; axis < 3; axis++) {
        if (shape == LATTICE)
            at[axis] = pick(state, 12);
        else if (shape == OUTLIERS && rare)
            at[axis] *= 1e7;
        else if (shape == LINE)
            at[axis] = along * axis;
        else if (shape == SPOT)
            at[axis] = 0.1;
        else if (shape == CLUSTERS)
            at[axis] = 100 * random_uniform(&shared) + 1e-3 * at[axis];
        else if (shape == SPECIAL && pick(state, 20) == 0)
            at[axis] = special[pick(state, 8)];
    }
}

void points_fill(const geodet_array *points, int shape, uint64_t seed) {
    /* Squares that underflow to 0 or nearly, are ordinary, or overflow; and distances that do. */
    static const double scales[2][6] = {{1e-42, 1e-25, 1e-19, 1, 1e19, 8e37},
                                        {1e-320, 1e-170, 1e-154, 1, 1e154, 4e307}};
    uint64_t state = seed;
    for (int64_t row = 0; row < points->shape[0]; row++) {
        double at[3];
        make_point(shape, points->shape[0], seed, &state, at);
        const double scale =
            shape == SCALES ? scales[points->dtype == GEODET_FLOAT64][pick(&state, 6)] : 1;
        for (int64_t axis = 0; axis < points->shape[1] && axis < 3; axis++)
            array_set(points, row * points->shape[1] + axis, scale * at[axis]);
    }
}
