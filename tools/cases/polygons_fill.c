/* Outlines that are ordinary or break search structures, and points that are hard to place. */
#include "polygons.h"

#include <math.h>

enum {
    SLIDE,
    CELLS,
    COAST,
    LATTICE,
    HOLES,
    TOUCHING,
    SIZES,
    EQUAL,
    EXTREME,
    STUBS,
    SIEVE,
    STRIPS,
    SLANTED,
    BULLSEYE,
    BANDS,
    SCATTERED
};
const char *const outline_shapes[] = {
    "slide", "cells", "coast",  "lattice", "holes",    "touching", "sizes",     "equal", "extreme",
    "stubs", "sieve", "strips", "slanted", "bullseye", "bands",    "scattered", NULL};

enum { FAR, HUGE_SCALE, TINY, SUBNORMAL };
const char *const outline_placements[] = {"far", "huge", "tiny", "subnormal", NULL};

typedef struct vector {
    double x;
    double y;
} vector;

/* What a polygon's rings share. */
typedef struct frame {
    vector centre;
    vector size;
    int64_t polygon;
} frame;

static double scale_of(const polygons_problem *p) {
    static const double scales[2][4] = {{1, 1e30, 1e-30, 1e-43}, {1, 1e300, 1e-300, 1e-322}};
    return p->placement < 0 ? 1 : scales[p->precision == GEODET_FLOAT64][p->placement];
}

static double placed(const polygons_problem *p, double at) {
    if (p->placement == FAR)
        return at + (p->precision == GEODET_FLOAT32 ? 3e6 : 1e15);
    return at * scale_of(p);
}

/* 100,000 cells share a square of 6,000. */
static double slide_side(const polygons_problem *p) {
    return 6000 * sqrt((double)p->polygons / 100000);
}

/* The first polygon of a sieve or a bullseye has as many rings as there are polygons. */
static int64_t rings_in(const polygons_problem *p, int64_t polygon) {
    if (p->shape == SIEVE || p->shape == BULLSEYE)
        return polygon == 0 ? p->polygons : polygon == 1 ? 2 : 0;
    if (p->shape == BANDS || p->shape == SCATTERED)
        return p->shape == BANDS ? 1 + (polygon % 50 > 0) : polygon == 0 ? 40 : 4;
    return p->shape == HOLES || p->shape == TOUCHING || p->shape == STUBS ? (polygon + 4) % 6
           : p->shape == LATTICE                                          ? 1 + polygon % 2
                                                                          : 1;
}

static int64_t vertices_in(const polygons_problem *p, int64_t ring) {
    if (p->shape == STUBS && ring % 7 < 5)
        return ring % 7 / 2 + ring % 2; /* from none to three */
    return p->corners + (p->shape != SLIDE && ring % 3 == 1);
}

void outlines_count(const polygons_problem *problem, int64_t *rings, int64_t *vertices) {
    *rings = *vertices = 0;
    for (int64_t polygon = 0; polygon < problem->polygons; polygon++)
        *rings += rings_in(problem, polygon);
    for (int64_t ring = 0; ring < *rings; ring++)
        *vertices += vertices_in(problem, ring);
}

static double random_share(uint64_t *state) {
    return (random_uniform(state) + 1) / 2;
}

static frame frame_of(const polygons_problem *p, uint64_t *state) {
    const double side = slide_side(p) / (p->shape == SLIDE ? 1 : 2);
    frame placement = {.size = {1, 1}};
    placement.centre.x = side * random_share(state);
    placement.centre.y = side * random_share(state);
    if (p->shape == EQUAL || p->shape >= SIEVE)
        placement.centre = (vector){-1, 2};
    if (p->shape == TOUCHING)
        placement.centre = (vector){floor(placement.centre.x / 4), floor(placement.centre.y / 4)};
    if (p->shape == SIZES) {
        placement.size.x = exp2(10 * random_uniform(state));
        placement.size.y =
            random_below(state, 4) ? placement.size.x : exp2(10 * random_uniform(state));
    }
    return placement;
}

/* Rings on a lattice, by their four corners: a square, a diamond with all its corners on that, a
 * square beside it, the first again, and a hole that touches a corner. */
static vector touching_vertex(int64_t ring, double turn) {
    static const vector corners[5][4] = {{{0, 0}, {4, 0}, {4, 4}, {0, 4}},
                                         {{2, 0}, {4, 2}, {2, 4}, {0, 2}},
                                         {{4, 0}, {8, 0}, {8, 4}, {4, 4}},
                                         {{0, 0}, {4, 0}, {4, 4}, {0, 4}},
                                         {{8, 4}, {6, 3}, {6, 2}, {7, 2}}};
    const int side = (int)(4 * turn) % 4;
    const vector a = corners[ring][side];
    const vector b = corners[ring][(side + 1) % 4];
    const double along = floor(8 * fmod(4 * turn, 1)) / 8;
    return (vector){a.x + along * (b.x - a.x), a.y + along * (b.y - a.y)};
}

/* Numbers from 0 to below `count`, in an order that jumps about. */
static double shuffled(int64_t number, int64_t count) {
    return (double)(number * 7919 % count);
}

/* The shapes that crowd a grid, or have many rings. Neighbouring bands share a ring. */
static vector crowded_vertex(const polygons_problem *p, int64_t polygon, int64_t ring,
                             double turn) {
    const vector round = {cos(2 * M_PI * turn), sin(2 * M_PI * turn)};
    const double rank = shuffled(polygon + (p->shape == BANDS ? 0 : ring), p->polygons);
    const double side = ceil(sqrt((double)p->polygons));
    if (p->shape == STRIPS || p->shape == SLANTED) {
        const double x = (double)p->polygons * round.x;
        return (vector){x, rank + 0.7 * round.y + (p->shape == SLANTED ? 0.6 * x : 0)};
    }
    if (p->shape == SIEVE && ring > 0)
        return (vector){3 * fmod(rank, side) + round.x, 3 * floor(rank / side) + round.y};
    if (p->shape == SCATTERED) { /* pairs of a shell and its hole */
        uint64_t place = (uint64_t)(64 * polygon + ring / 2);
        const double x = 6 * side * random_share(&place);
        const double radius = 2 - (double)(ring % 2);
        return (vector){x + radius * round.x, 6 * side * random_share(&place) + radius * round.y};
    }
    const double radius = p->shape == SIEVE ? 5 * side : 2 + rank - (p->shape == BANDS && ring > 0);
    return (vector){radius * round.x, radius * round.y};
}

/* Around the origin. `turn` is how far round the ring it is, from 0 to 1. */
static vector ring_vertex(const polygons_problem *p, int64_t ring, double turn, uint64_t *state) {
    /* A hole before its shell, an island in the hole, a second part, and a hole in that. */
    static const double radii[] = {4, 7, 2, 3, 1};
    if (p->shape == TOUCHING)
        return touching_vertex(ring, turn);
    const double angle = 2 * M_PI * turn;
    const double noise = random_uniform(state);
    double radius = 5 + 2 * noise;
    if (p->shape == COAST)
        radius = 5 + sin(7 * angle) + 0.3 * sin(131 * angle) + 20 * noise / (double)p->corners;
    else if (p->shape == HOLES || p->shape == STUBS)
        radius = radii[ring] * (1 + 0.05 * noise);
    else if (p->shape == EQUAL)
        radius = 5;
    return (vector){radius * cos(angle) + (ring > 2 ? 11 : 0), radius * sin(angle)};
}

static void fill_ring(const polygons_problem *p, frame around, int64_t ring, int64_t first,
                      int64_t count, const geodet_array *vertices, uint64_t *state) {
    const bool backwards = p->shape != EQUAL && random_below(state, 2);
    for (int64_t i = 0; i < p->corners && i < count; i++) {
        const double turn = (double)(backwards ? p->corners - 1 - i : i) / (double)p->corners;
        const vector own = p->shape >= SIEVE ? crowded_vertex(p, around.polygon, ring, turn)
                                             : ring_vertex(p, ring, turn, state);
        double at[] = {around.centre.x + around.size.x * own.x,
                       around.centre.y + around.size.y * own.y};
        for (int axis = 0; axis < 2; axis++) {
            if (p->shape == LATTICE)
                at[axis] = (double)(random_below(state, 9) - 4) * (axis ? -1 : 1);
            array_set(vertices, 2 * (first + i) + axis,
                      p->shape == EXTREME ? random_extreme(state, p->precision)
                                          : placed(p, at[axis]));
        }
    }
    for (int axis = 0; axis < 2 && count > p->corners; axis++)
        array_set(vertices, 2 * (first + p->corners) + axis, array_get(vertices, 2 * first + axis));
}

static void fill_polygons(const polygons_problem *p, const outline_arrays *to, uint64_t *state) {
    static const double growths[] = {0, 0.5, 1, 0.3, 0, 5, 1e-3, 0.25};
    int64_t ring = 0;
    int64_t vertex = 0;
    for (int64_t polygon = 0; polygon < p->polygons; polygon++) {
        array_set_integer(&to->polygon_offsets, polygon, ring);
        frame around = frame_of(p, state);
        around.polygon = polygon;
        for (int64_t own = 0; own < rings_in(p, polygon); own++, ring++) {
            array_set_integer(&to->ring_offsets, ring, vertex);
            fill_ring(p, around, own, vertex, vertices_in(p, ring), &to->vertices, state);
            vertex += vertices_in(p, ring);
        }
        const double growth = p->shape == EXTREME ? fabs(random_extreme(state, p->precision))
                              : p->shape == SLIDE ? 0.25
                                                  : growths[(polygon + 1) % 8] * scale_of(p);
        array_set(&to->grow, polygon, growth);
    }
    array_set_integer(&to->polygon_offsets, p->polygons, ring);
    array_set_integer(&to->ring_offsets, ring, vertex);
}

/* On a vertex or an edge, in line with an edge, level with a vertex, as far from one as a polygon
 * grows, or just near; and then perhaps one number away from there. */
static void hard_point(const polygons_problem *p, const outline_arrays *in, uint64_t *state,
                       double *at) {
    static const double alongs[] = {0, 0.5, 0.25, 1.0 / 3, 2, -1};
    static const double not_finite[] = {NAN, INFINITY, -INFINITY};
    const int64_t count = in->vertices.shape[0];
    const int64_t vertex = random_below(state, count);
    const int64_t kind = random_below(state, 12);
    const int64_t moved = random_below(state, 2);
    for (int axis = 0; axis < 2; axis++) {
        const double a = array_get(&in->vertices, 2 * vertex + axis);
        const double b = array_get(&in->vertices, 2 * ((vertex + 1) % count) + axis);
        const double reach = fmax(fabs(b - a), 4 * scale_of(p));
        if (kind < 6)
            at[axis] = kind == 0 ? a : a + alongs[kind] * (b - a);
        else if (kind == 6)
            at[axis] = a + (axis == moved) * scale_of(p) * (double)(random_below(state, 5) - 2) / 2;
        else
            at[axis] = kind == 7 && axis == 1 ? a : a + reach * random_uniform(state);
        if (p->shape == EXTREME && (kind > 7 || !isfinite(at[axis])))
            at[axis] = random_extreme(state, in->points.dtype);
    }
    if (random_below(state, 2))
        at[moved] = nudged(at[moved], random_below(state, 2) ? 1 : -1, in->points.dtype);
    if (random_below(state, 40) == 0)
        at[moved] = not_finite[random_below(state, 3)];
}

void outlines_fill(const polygons_problem *problem, uint64_t seed, const outline_arrays *arrays) {
    uint64_t state = seed;
    fill_polygons(problem, arrays, &state);
    const double side = slide_side(problem);
    for (int64_t row = 0; row < problem->points; row++) {
        double at[2];
        for (int axis = 0; axis < 2; axis++)
            at[axis] = placed(problem, side * random_share(&state));
        if (problem->shape != SLIDE && arrays->vertices.shape[0] > 0)
            hard_point(problem, arrays, &state, at);
        array_set(&arrays->points, 2 * row, at[0]);
        array_set(&arrays->points, 2 * row + 1, at[1]);
    }
}
