/* On the host: the known answers, and the mistakes that only a caller in C can make. */
#include "scene.h"

#define REFUSES(call, words) EXPECT_ERROR(call, GEODET_ERROR_ARGUMENT, words)

static const int64_t zeros[4 * POINTS];

static void bad_polygons(scene *it) {
    geodet_polygon_index *index = it->index;
    geodet_polygons polygons = {&it->vertices, NULL, NULL};
    REFUSES(geodet_polygon_index_create(it->context, NULL, NULL, NULL, &index), "polygons is null");
    EXPECT(!index);
    REFUSES(geodet_polygon_index_create(it->context, &polygons, NULL, NULL, &index),
            "ring_offsets is null");
    polygons.ring_offsets = &it->neighbours;
    REFUSES(geodet_polygon_index_create(it->context, &polygons, NULL, NULL, &index),
            "ring_offsets has shape [6, 2], expected [12]");
    polygons.ring_offsets = &it->ring_offsets;
    REFUSES(geodet_polygon_index_create(NULL, &polygons, NULL, NULL, &index), "context is null");
    REFUSES(geodet_polygon_index_create(it->context, &polygons, NULL, NULL, NULL),
            "polygon_index is null");
    REFUSES(geodet_polygon_index_create(it->context, &polygons, &it->ring_offsets, NULL, &index),
            "grow is int32, expected float32 or float64");
    const geodet_array few = scene_array(it, zeros, GEODET_FLOAT64, 2, 0);
    REFUSES(geodet_polygon_index_create(it->context, &polygons, &few, NULL, &index),
            "grow has shape [2], expected [3]");
    REFUSES(geodet_polygon_measure(it->context, &polygons, &few, &few, &few, NULL),
            "areas has shape [2], expected [3]");
}

static void bad_joins(scene *it) {
    const geodet_predicate inside = GEODET_PREDICATE_CONTAINS;
    const geodet_array offsets = scene_array(it, zeros, GEODET_INT64, POINTS + 1, 0);
    const geodet_array wide = scene_array(it, zeros, GEODET_INT64, PAIRS, 0);
    const geodet_array narrow = scene_array(it, zeros, GEODET_INT32, PAIRS, 0);
    const geodet_array none = scene_array(it, zeros, GEODET_INT64, 0, 0);
    REFUSES(geodet_polygon_label(NULL, &it->points, inside, &wide, NULL), "polygon_index is null");
    REFUSES(geodet_polygon_label(it->index, &it->points, inside, &wide, NULL),
            "labels has shape [4], expected [6]");
    REFUSES(geodet_polygon_count(it->index, &it->points, (geodet_predicate)2, &offsets, NULL, NULL),
            "predicate is 2");
    REFUSES(geodet_polygon_count(it->index, &it->points, inside, &wide, NULL, NULL),
            "offsets has shape [4], expected [7]");
    EXPECT_OK(geodet_polygon_count(it->index, &it->points, inside, &offsets, NULL, NULL));
    REFUSES(geodet_polygon_pairs(it->index, &it->points, inside, &offsets, &wide, &narrow, NULL),
            "polygon_rows has dtype int32, expected int64");
    REFUSES(geodet_polygon_pairs(it->index, &it->points, inside, &offsets, &wide, &wide, NULL),
            "point_rows overlaps polygon_rows");
    REFUSES(geodet_polygon_pairs(it->index, &it->points, inside, &offsets, &none, &none, NULL),
            "offsets ends at 4, but point_rows has 0 elements");
    REFUSES(geodet_graph_count(it->context, &wide, &offsets, NULL, NULL), "index has 1 axes");
    REFUSES(geodet_graph_edges(it->context, &it->points, &offsets, &wide, &wide, NULL),
            "index has dtype float64");
}

static void bad_quadtrees(scene *it) {
    geodet_quadtree *tree = NULL;
    const geodet_array labels = scene_array(it, zeros, GEODET_INT64, POINTS, 0);
    REFUSES(geodet_quadtree_create(it->context, &it->points, 0, NULL, &tree), "leaf_size is 0");
    REFUSES(geodet_quadtree_create(it->context, NULL, 1, NULL, &tree), "points is null");
    REFUSES(geodet_quadtree_label(tree, &it->points, 0, &labels, NULL, NULL), "quadtree is null");
    EXPECT_OK(geodet_quadtree_create(it->context, &it->points, 1, NULL, &tree));
    REFUSES(geodet_quadtree_leaves(tree, NULL), "rectangles is null");
    REFUSES(geodet_quadtree_label(tree, &it->points, 0, &labels, &it->ring_offsets, NULL),
            "interior has dtype int32, expected bool");
    geodet_quadtree_destroy(tree);
}

int main(void) {
    scene_check("reference", GEODET_HOST);
    scene_check("cpu", GEODET_HOST);
    scene it;
    scene_open(&it, "auto", GEODET_HOST);
    bad_polygons(&it);
    bad_joins(&it);
    bad_quadtrees(&it);
    scene_close(&it);
    return 0;
}
