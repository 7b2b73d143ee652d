/* Cutting the plane into rectangles that each hold few points. It is exact, and in float64.
 *
 * A cell is half-open: x0 <= x < x1 and y0 <= y < y1. The root starts at the least x and y of the
 * finite points, and is a square as wide as their larger extent, made just wider where it must be
 * to hold them all. A cell with more than `leaf_size` points is cut in four at x0 / 2 + x1 / 2 and
 * y0 / 2 + y1 / 2, unless they all coincide. The leaves are the uncut cells that hold a point,
 * numbered depth first: low x and y, high x, high y, and then both high.
 *
 * To the last bit, and for y as for x: the root's x1 is x0 plus that extent, or the next number
 * above the greatest x if that is more. It may be infinite, and then counts as DBL_MAX in a cut. A
 * cut that is not above x0 moves to the next number above x0. A zero is +0. So the tree ends for
 * any points, and every finite one has a leaf. With none, there is no leaf. */
#ifndef GEODET_QUADTREE_H
#define GEODET_QUADTREE_H

#include <geodet/core.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Immutable: any threads may use it at once, on any streams. It keeps none of the points. */
typedef struct geodet_quadtree geodet_quadtree;

/* `points` is float32 or float64, [points, 2], with fewer than 2^31 rows. `leaf_size` is at
 * least 1. It allocates and synchronises, so it is refused during a capture. */
GEODET_API geodet_status geodet_quadtree_create(geodet_context *context, const geodet_array *points,
                                                int64_t leaf_size, const geodet_call *call,
                                                geodet_quadtree **quadtree);

/* The tree that has these leaves, on their device: float64, [leaves, 4], as geodet_quadtree_leaves
 * gave them. It labels every point as the tree that gave them does. Leaves that are empty, overlap
 * or cannot be parted by cuts in their order are refused. It too allocates and synchronises. */
GEODET_API geodet_status geodet_quadtree_create_from_leaves(geodet_context *context,
                                                            const geodet_array *leaves,
                                                            const geodet_call *call,
                                                            geodet_quadtree **quadtree);

/* Waits for the work that is queued. Null is allowed. */
GEODET_API void geodet_quadtree_destroy(geodet_quadtree *quadtree);

/* Describes the tree's own memory, which is on the device of its points and lasts as long as it
 * does: float64, [leaves, 4], as x0, y0, x1 and y1. It must not be written to. */
GEODET_API geodet_status geodet_quadtree_leaves(const geodet_quadtree *quadtree,
                                                geodet_array *rectangles);

/* For any points on that device, of either precision. `labels` is int32 or int64, [points], and
 * receives the leaf that holds each, or -1. `interior` is null, or bool of that shape, and says
 * whether x - x0, x1 - x, y - y0 and y1 - y are all above `margin`, which is not negative. */
GEODET_API geodet_status geodet_quadtree_label(const geodet_quadtree *quadtree,
                                               const geodet_array *points, double margin,
                                               const geodet_array *labels,
                                               const geodet_array *interior,
                                               const geodet_call *call);

#ifdef __cplusplus
}
#endif
#endif
