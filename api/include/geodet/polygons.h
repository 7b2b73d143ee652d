/* Which polygons hold which points, and the polygons' sizes.
 *
 * All are exact. Inside, boundary and outside are decided without rounding, by the even-odd rule
 * over all of a polygon's rings, which covers holes and several parts. A ring may be open or
 * closed, and may wind either way. Its edges run from each vertex to the next, and from its last to
 * its first. So a ring of one or two vertices has a boundary, but nothing inside it and no area.
 * One of no vertices is no hole, and is left out of all else. Formulas are in float64, with nothing
 * fused. */
#ifndef GEODET_POLYGONS_H
#define GEODET_POLYGONS_H

#include <geodet/core.h>

#ifdef __cplusplus
extern "C" {
#endif

/* GeoArrow's layout. Offsets are int32 or int64, rise from 0, and may be on the host wherever the
 * vertices are. All of it is checked before any work starts, which synchronises. */
typedef struct geodet_polygons {
    const geodet_array *vertices;     /* float32 or float64, [n, 2], finite; n is below 2^31 */
    const geodet_array *ring_offsets; /* [rings + 1], ending at n */
    /* [polygons + 1], ending at `rings`; null for one ring each. A polygon may have no ring. There
     * are fewer than 2^29 polygons. */
    const geodet_array *polygon_offsets;
} geodet_polygons;

/* The outputs are float64: `areas` [polygons], `centroids` [polygons, 2], and `boxes`
 * [polygons, 4] as least x, least y, greatest x and greatest y, with +0 for -0. A polygon with no
 * ring has area 0, and NaN for the rest. Rings must not cross, or areas and centroids mean nothing.
 *
 * For a ring, with u and v the ends of each edge in turn less the ring's first vertex, and
 * c = ux * vy - vx * uy: A sums c, and M sums (u + v) * c, from +0. Its sign s is -1 if either
 * A < 0 or it is a hole, but not both, and else 1. With o its first vertex less the polygon's, the
 * polygon's B sums s * A and its N sums s * (M / 3 + A * o), from +0. The area is B / 2. The
 * centroid is the first vertex plus N / B, or if B is 0, least / 2 + greatest / 2 of the box. A NaN
 * is the quiet one with no sign and no payload.
 *
 * A hole is a ring that an odd number of its polygon's other rings enclose. Ring Q encloses R if
 * Q's box holds R's, and the first probe that is not on Q is inside it. The probes are R's
 * vertices, and then a / 2 + b / 2 for each of its edges. If all are on Q, it encloses R if it
 * comes first. */
GEODET_API geodet_status geodet_polygon_measure(geodet_context *context,
                                                const geodet_polygons *polygons,
                                                const geodet_array *areas,
                                                const geodet_array *centroids,
                                                const geodet_array *boxes, const geodet_call *call);

/* `holes` is bool, [rings], and receives whether each ring is a hole by that rule. With it, the
 * sizes are polynomials and ratios of the vertices, whose derivatives a caller can form. */
GEODET_API geodet_status geodet_polygon_holes(geodet_context *context,
                                              const geodet_polygons *polygons,
                                              const geodet_array *holes, const geodet_call *call);

/* A search structure with its own copy of the polygons. Immutable: any threads may use it at once,
 * on any streams. Points may come in chunks of any size, and it keeps nothing of them. */
typedef struct geodet_polygon_index geodet_polygon_index;

/* `grow` is null, or float32 or float64 of shape [polygons], finite and not negative. Like the
 * offsets, it may be on the host. A point p then also matches polygon i, by either predicate, if
 * g = grow[i] is above 0 and p is on the boundary or near an edge.
 *
 * It is near the edge from a to b if min(a, b) - g <= p <= max(a, b) + g on both axes, and
 * sqrt(D) < g. With e = b - a, q = p - a, t = qx * ex + qy * ey and L = ex * ex + ey * ey, D is
 * qx * qx + qy * qy if t <= 0; else the same for p - b if t >= L; and else c * c / L, where
 * c = ex * qy - ey * qx.
 *
 * So that no square leaves the range, two sizes are brought near 1 if they are outside 2^-100 to
 * 2^100. The factor is 2^-n, with n the size's exponent, held within -1000 to 1000. That of
 * max(|ex|, |ey|) multiplies e in t, in c, in the divisor of D, and once in the L that t is
 * compared with. That of g multiplies g, and whichever of q, p - b and c is squared.
 *
 * It allocates and synchronises, so it is refused during a capture. */
GEODET_API geodet_status geodet_polygon_index_create(geodet_context *context,
                                                     const geodet_polygons *polygons,
                                                     const geodet_array *grow,
                                                     const geodet_call *call,
                                                     geodet_polygon_index **polygon_index);

/* Waits for the work that is queued. Null is allowed. */
GEODET_API void geodet_polygon_index_destroy(geodet_polygon_index *polygon_index);

typedef enum geodet_predicate {
    GEODET_PREDICATE_CONTAINS = 0,  /* inside */
    GEODET_PREDICATE_INTERSECTS = 1 /* inside, or on the boundary */
} geodet_predicate;

/* In the next three, `points` is [points, 2], with fewer than 2^31 rows, and float32 or float64
 * whatever the vertices are. A point that is not finite matches nothing. None takes a workspace:
 * counting allocates a little in stream order, and the others nothing. */

/* `labels` is int32 or int64, [points], and receives the lowest polygon that matches, or -1. */
GEODET_API geodet_status geodet_polygon_label(const geodet_polygon_index *polygon_index,
                                              const geodet_array *points,
                                              geodet_predicate predicate,
                                              const geodet_array *labels, const geodet_call *call);

/* `offsets` is int64, [points + 1], and receives where each point's pairs start. `total` may be
 * null. Otherwise it receives the last offset, which synchronises. */
GEODET_API geodet_status geodet_polygon_count(const geodet_polygon_index *polygon_index,
                                              const geodet_array *points,
                                              geodet_predicate predicate,
                                              const geodet_array *offsets, int64_t *total,
                                              const geodet_call *call);

/* Lists the pairs in order of (point, polygon). The outputs are int32 or int64, of one dtype and
 * shape [total]. A point that `offsets` gives no pair is not looked at. Any other offsets that
 * differ from geodet_polygon_count's are an error that leaves the outputs undefined, and which a
 * GPU defers (see geodet_context_synchronize). */
GEODET_API geodet_status geodet_polygon_pairs(
    const geodet_polygon_index *polygon_index, const geodet_array *points,
    geodet_predicate predicate, const geodet_array *offsets, const geodet_array *point_rows,
    const geodet_array *polygon_rows, const geodet_call *call);

#ifdef __cplusplus
}
#endif
#endif
