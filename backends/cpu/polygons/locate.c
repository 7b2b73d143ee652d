#include "locate.h"

#include <float.h>

enum { SETTLED = ON_EDGE | NEAR_EDGE, LONGEST_SCAN = 2 * SHORTEST_RUN };

/* A power of two that keeps the squares of such a size in range. */
static inline double scale_for(double size) {
    if (__builtin_expect(size <= 0x1p100 && (size >= 0x1p-100 || size == 0), 1))
        return 1;
    return ldexp(1, -ilogb(smaller(larger(size, 0x1p-1000), 0x1p1000)));
}

static inline bool is_near(spot a, spot b, spot p, double reach) {
    const double ex = b.at[X] - a.at[X];
    const double ey = b.at[Y] - a.at[Y];
    const double of_edge = scale_for(larger(fabs(ex), fabs(ey)));
    const double of_reach = scale_for(reach);
    const double ux = ex * of_edge;
    const double uy = ey * of_edge;
    const double qx = p.at[X] - a.at[X];
    const double qy = p.at[Y] - a.at[Y];
    const double along = qx * ux + qy * uy;
    const double rx = (along <= 0 ? qx : p.at[X] - b.at[X]) * of_reach;
    const double ry = (along <= 0 ? qy : p.at[Y] - b.at[Y]) * of_reach;
    const double across = (ux * qy - uy * qx) * of_reach;
    const double squared = along <= 0 || along >= ex * ux + ey * uy
                               ? rx * rx + ry * ry
                               : across * across / (ux * ux + uy * uy);
    return sqrt(squared) < reach * of_reach;
}

/* Rounding moves the difference by under 3.1 half units of the products' sum (Shewchuk, 1997), and
 * underflow by under DBL_MIN. An overflow fails the comparison. */
static inline int side_of(spot a, spot b, spot p) {
    const double left = (b.at[X] - a.at[X]) * (p.at[Y] - a.at[Y]);
    const double right = (b.at[Y] - a.at[Y]) * (p.at[X] - a.at[X]);
    if (fabs(left - right) > 2 * DBL_EPSILON * (fabs(left) + fabs(right)) + DBL_MIN)
        return (left > right) - (left < right);
    return exact_side(a, b, p);
}

static inline unsigned meet_edge(spot a, spot b, spot p, double reach) {
    const bounds around = {{smaller(a.at[X], b.at[X]), smaller(a.at[Y], b.at[Y])},
                           {larger(a.at[X], b.at[X]), larger(a.at[Y], b.at[Y])}};
    if (reach > 0 && !is_clear_of(p, &around, reach) && is_near(a, b, p, reach))
        return NEAR_EDGE;
    const bool rises = b.at[Y] > p.at[Y];
    const bool straddles = rises != (a.at[Y] > p.at[Y]);
    if (!straddles && is_clear_of(p, &around, 0))
        return 0;
    const int side = side_of(a, b, p);
    return side == 0 ? ON_EDGE : straddles & (rises == (side > 0));
}

/* The edges from vertex `first` to vertex `last`, of which there are few. Most are wholly above or
 * below, and are dropped without a branch. */
static inline unsigned scan(const spi_plane_points *vertices, spot p, double reach, int64_t first,
                            int64_t last) {
    uint64_t above = 0;
    uint64_t below = 0;
    for (int64_t vertex = last; vertex >= first; vertex--) {
        const double y = spot_of(vertices, vertex).at[Y];
        above = 2 * above + (y - reach > p.at[Y]);
        below = 2 * below + (y + reach < p.at[Y]);
    }
    uint64_t level = ~((above & above >> 1) | (below & below >> 1));
    unsigned found = 0;
    for (level &= ((uint64_t)1 << (last - first)) - 1; level && !(found & SETTLED);
         level &= level - 1) {
        const int64_t vertex = first + __builtin_ctzll(level);
        found ^= meet_edge(spot_of(vertices, vertex), spot_of(vertices, vertex + 1), p, reach);
    }
    return found;
}

/* The highest tier with a run that starts at `vertex`, ends by `last` and is clear; or -1. */
static int clear_tier(const outline_runs *runs, spot p, double reach, int64_t vertex,
                      int64_t last) {
    int tier = -1;
    for (int64_t length = SHORTEST_RUN; !(vertex & (length - 1)) && vertex + length <= last;
         length <<= TIER_SHIFT)
        tier++;
    while (tier >= 0 && !is_clear_of(p, run_at(runs, tier, vertex), reach))
        tier--;
    return tier;
}

static unsigned walk(const outline_runs *runs, spot p, double reach, int64_t vertex, int64_t last) {
    const spi_plane_points *vertices = &runs->vertices;
    unsigned found = 0;
    while (vertex < last && !(found & SETTLED)) {
        const int tier = clear_tier(runs, p, reach, vertex, last);
        int64_t next = (vertex | (((int64_t)1 << tier_shift(tier < 0 ? 0 : tier)) - 1)) + 1;
        next = next < last ? next : last;
        if (tier < 0)
            found ^= scan(vertices, p, reach, vertex, next);
        else if (run_at(runs, tier, vertex)->low[X] > p.at[X]) /* its two ends give its parity */
            found ^= (spot_of(vertices, vertex).at[Y] > p.at[Y]) !=
                     (spot_of(vertices, next).at[Y] > p.at[Y]);
        vertex = next;
    }
    return found;
}

unsigned locate_in_ring(const outline_runs *runs, spot p, double reach, int64_t first,
                        int64_t end) {
    const spi_plane_points *vertices = &runs->vertices;
    const int64_t last = end - 1;
    if (last < first)
        return 0;
    const unsigned found = last - first <= LONGEST_SCAN ? scan(vertices, p, reach, first, last)
                                                        : walk(runs, p, reach, first, last);
    const spot a = spot_of(vertices, last);
    const spot b = spot_of(vertices, first);
    if (found & SETTLED || p.at[Y] < smaller(a.at[Y], b.at[Y]) - reach ||
        p.at[Y] > larger(a.at[Y], b.at[Y]) + reach)
        return found;
    return found ^ meet_edge(a, b, p, reach);
}

unsigned locate_in_rings(const outline_runs *runs, spot p, double reach, int64_t ring,
                         int64_t end) {
    const int64_t *offsets = runs->ring_offsets;
    unsigned found = 0;
    for (; ring < end && !(found & SETTLED); ring++)
        found ^= locate_in_ring(runs, p, reach, offsets[ring], offsets[ring + 1]);
    return found;
}
