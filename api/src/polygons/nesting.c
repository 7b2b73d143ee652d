#include "nesting.h"

#include <float.h>
#include <math.h>

/* The vertices that comparing two rings may read, for each one that they have. */
enum { READS_EACH = 256 };

/* A ring, without the vertex that repeats its first. */
typedef struct cycle {
    const spi_polygons *polygons;
    int64_t first;
    int64_t length;
} cycle;

/* Consecutive edges of a ring. */
typedef struct path {
    const cycle *ring;
    int64_t from;
    int64_t edges;
    extent box;
} path;

static bool coincide(vertex a, vertex b) {
    return a.at[0] == b.at[0] && a.at[1] == b.at[1];
}

static cycle cycle_of(const spi_polygons *polygons, int64_t ring) {
    const int64_t first = polygons->ring_offsets[ring];
    const int64_t last = polygons->ring_offsets[ring + 1] - 1;
    const bool closed =
        last > first && coincide(vertex_at(polygons, first), vertex_at(polygons, last));
    return (cycle){polygons, first, last - first + !closed};
}

/* `position` is below twice the length. */
static inline vertex corner(const cycle *ring, int64_t position) {
    return vertex_at(ring->polygons,
                     ring->first + position - (position < ring->length ? 0 : ring->length));
}

static path path_of(const cycle *ring, int64_t from, int64_t edges) {
    extent box = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    for (int64_t position = from; position <= from + edges; position++) {
        const vertex next = corner(ring, position);
        for (int axis = 0; axis < 2; axis++) {
            box.low[axis] = next.at[axis] < box.low[axis] ? next.at[axis] : box.low[axis];
            box.high[axis] = next.at[axis] > box.high[axis] ? next.at[axis] : box.high[axis];
        }
    }
    return (path){ring, from, edges, box};
}

extent ring_extent(const spi_polygons *polygons, int64_t ring) {
    const cycle whole = cycle_of(polygons, ring);
    return path_of(&whole, 0, whole.length).box;
}

/* The sign of (b - a) x (p - a), or 0 if rounding or overflow leaves a doubt. */
static int certain_side(vertex a, vertex b, vertex p) {
    const double left = (b.at[0] - a.at[0]) * (p.at[1] - a.at[1]);
    const double right = (b.at[1] - a.at[1]) * (p.at[0] - a.at[0]);
    if (fabs(left - right) > 4 * DBL_EPSILON * (fabs(left) + fabs(right)) + DBL_MIN)
        return left > right ? 1 : -1;
    return 0;
}

/* Whether a path lies wholly on one side of the line through another's first edge. */
static bool is_beside(const path *edge, const path *line) {
    const vertex a = corner(line->ring, line->from);
    const vertex b = corner(line->ring, line->from + 1);
    const int from = certain_side(a, b, corner(edge->ring, edge->from));
    return from != 0 && from == certain_side(a, b, corner(edge->ring, edge->from + 1));
}

/* NOLINTNEXTLINE(misc-no-recursion): each level halves a path */
static bool are_apart(const path *a, const path *b, int64_t *reads_left) {
    for (int axis = 0; axis < 2; axis++)
        if (a->box.high[axis] < b->box.low[axis] || b->box.high[axis] < a->box.low[axis])
            return true;
    const path *longer = a->edges < b->edges ? b : a;
    const path *shorter = a->edges < b->edges ? a : b;
    if (longer->edges == 1)
        return is_beside(a, b) || is_beside(b, a);
    *reads_left -= longer->edges;
    if (*reads_left < 0)
        return false;
    const int64_t half = longer->edges / 2;
    const path front = path_of(longer->ring, longer->from, half);
    const path back = path_of(longer->ring, longer->from + half, longer->edges - half);
    return are_apart(&front, shorter, reads_left) && are_apart(&back, shorter, reads_left);
}

static bool is_certainly_inside(vertex p, const cycle *ring) {
    bool inside = false;
    for (int64_t edge = 0; edge < ring->length; edge++) {
        const vertex a = corner(ring, edge);
        const vertex b = corner(ring, edge + 1);
        const bool rises = b.at[1] > p.at[1];
        if (rises == (a.at[1] > p.at[1]))
            continue;
        const int side = certain_side(a, b, p);
        if (side == 0)
            return false;
        inside ^= rises == (side > 0);
    }
    return inside;
}

/* From any start, and either way round: one band's shell is often the next one's hole. */
static bool are_same(const cycle *a, const cycle *b) {
    if (a->length != b->length)
        return false;
    int64_t start = 0;
    while (start < b->length && !coincide(corner(a, 0), corner(b, start)))
        start++;
    bool forwards = start < b->length;
    bool backwards = forwards;
    for (int64_t i = 1; i < a->length && (forwards || backwards); i++) {
        forwards &= coincide(corner(a, i), corner(b, start + i));
        backwards &= coincide(corner(a, i), corner(b, start + b->length - i));
    }
    return forwards || backwards;
}

bool ring_is_within(const spi_polygons *polygons, int64_t inner, int64_t outer) {
    const cycle small = cycle_of(polygons, inner);
    const cycle large = cycle_of(polygons, outer);
    const path a = path_of(&small, 0, small.length);
    const path b = path_of(&large, 0, large.length);
    for (int axis = 0; axis < 2; axis++)
        if (a.box.low[axis] < b.box.low[axis] || a.box.high[axis] > b.box.high[axis])
            return false;
    int64_t reads_left = READS_EACH * (small.length + large.length);
    return are_same(&small, &large) ||
           (is_certainly_inside(corner(&small, 0), &large) && are_apart(&a, &b, &reads_left));
}
