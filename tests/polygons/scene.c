#include "scene.h"

#include <math.h>
#include <stdio.h>

/* The square from 0 to 4 with a hole from 1 to 2, an empty polygon, and the square from 3 to 6. */
static const float vertices[VERTICES][2] = {{0, 0}, {4, 0}, {4, 4}, {0, 4}, {1, 1}, {2, 1},
                                            {2, 2}, {1, 2}, {3, 3}, {3, 6}, {6, 6}, {6, 3}};
static const double points[POINTS][2] = {{0.5, 0.5}, {1.5, 1.5}, {3.5, 3.5},
                                         {NAN, 1},   {4, 1},     {5, 5}};
static const int64_t offsets[POINTS + 1] = {0, 1, 1, 3, 3, 3, 4};
static const int32_t pairs[2][PAIRS] = {{0, 2, 2, 5}, {0, 0, 2, 2}};
static const int64_t unwritten[4 * POINTS] = {0};

geodet_array scene_array(scene *it, const void *data, geodet_dtype dtype, int64_t rows,
                         int64_t columns) {
    EXPECT(it->array_count < MOST_SCENE_ARRAYS);
    const geodet_array source = {
        (void *)data, dtype, GEODET_HOST, columns ? 2 : 1, {rows, columns}};
    return it->arrays[it->array_count++] = test_copy_to(it->device, &source);
}

static geodet_polygons polygons_of(const scene *it) {
    return (geodet_polygons){&it->vertices, &it->ring_offsets, &it->polygon_offsets};
}

void scene_open(scene *it, const char *backend, int32_t device) {
    static const int64_t neighbours[POINTS][2] = {{-1, 0},  {-1, -1}, {0, 2},
                                                  {-1, -7}, {-1, -1}, {2, -1}};
    *it = (scene){.context = test_named_context(backend), .device = device};
    it->points = scene_array(it, points, GEODET_FLOAT64, POINTS, 2);
    it->vertices = scene_array(it, vertices, GEODET_FLOAT32, VERTICES, 2);
    it->ring_offsets = scene_array(it, (int32_t[]){0, 4, 8, 12}, GEODET_INT32, 4, 0);
    it->polygon_offsets = scene_array(it, (int64_t[]){0, 2, 2, 3}, GEODET_INT64, POLYGONS + 1, 0);
    it->neighbours = scene_array(it, neighbours, GEODET_INT64, POINTS, 2);
    /* The index must not need this copy afterwards. */
    geodet_array passing = test_copy_to(device, &it->vertices);
    geodet_polygons polygons = polygons_of(it);
    polygons.vertices = &passing;
    EXPECT_OK(geodet_polygon_index_create(it->context, &polygons, NULL, NULL, &it->index));
    geodet_array_free(&passing);
}

void scene_close(scene *it) {
    geodet_context_destroy(it->context);
    geodet_polygon_index_destroy(it->index);
    while (it->array_count > 0)
        geodet_array_free(&it->arrays[--it->array_count]);
}

static bool holds(const geodet_array *array, const void *expected) {
    geodet_array wanted = *array;
    wanted.data = (void *)expected;
    wanted.device = GEODET_HOST;
    return test_same_bits(array, &wanted);
}

/* Lists into the middle of an array, whose ends must stay as they are. Gives a deferred error too.
 */
static geodet_status list(scene *it, bool graph, const geodet_array *starts, bool *right) {
    geodet_array room = scene_array(it, unwritten, GEODET_INT32, 5, PAIRS);
    geodet_array lists[2];
    for (int64_t i = 0; i < 2; i++)
        lists[i] = (geodet_array){
            (int32_t *)room.data + (2 * i + 1) * PAIRS, GEODET_INT32, it->device, 1, {PAIRS}};
    geodet_status status =
        graph ? geodet_graph_edges(it->context, &it->neighbours, starts, lists, lists + 1, NULL)
              : geodet_polygon_pairs(it->index, &it->points, GEODET_PREDICATE_CONTAINS, starts,
                                     lists, lists + 1, NULL);
    if (status == GEODET_OK)
        status = geodet_context_synchronize(it->context, it->device, NULL);
    for (int row = 0; row < 5; row += 2) {
        const geodet_array guard = test_rows(&room, row, 1);
        EXPECT(holds(&guard, unwritten));
    }
    *right = holds(&lists[0], pairs[0]) && holds(&lists[1], pairs[1]);
    return status;
}

static void check_pairs(scene *it, bool graph) {
    static const int64_t wrong[][POINTS + 1] = {
        {1, 1, 1, 3, 3, 3, 4},  {0, 1, 1, 3, 2, 3, 4},         {0, 1, 1, 3, 3, 3, 3},
        {0, 1, 1, 3, 3, 3, 5},  {0, 2, 2, 3, 3, 3, 4},         {0, 1, 2, 3, 3, 3, 4},
        {-1, 0, 0, 2, 2, 2, 4}, {0, 1, 1, INT64_MAX, 3, 3, 4}, {0, INT64_MIN, 1, 3, 3, 3, 4}};
    bool right = false;
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
        const geodet_array starts = scene_array(it, wrong[i], GEODET_INT64, POINTS + 1, 0);
        EXPECT_ERROR(list(it, graph, &starts, &right), GEODET_ERROR_ARGUMENT, "offsets give row");
    }
    const geodet_array starts = scene_array(it, unwritten, GEODET_INT64, POINTS + 1, 0);
    int64_t total = 0;
    EXPECT_OK(graph ? geodet_graph_count(it->context, &it->neighbours, &starts, &total, NULL)
                    : geodet_polygon_count(it->index, &it->points, GEODET_PREDICATE_CONTAINS,
                                           &starts, &total, NULL));
    EXPECT(total == PAIRS && holds(&starts, offsets));
    EXPECT_OK(list(it, graph, &starts, &right));
    EXPECT(right);
}

static void check_labels(scene *it) {
    const geodet_array labels = scene_array(it, unwritten, GEODET_INT32, POINTS, 0);
    EXPECT_OK(
        geodet_polygon_label(it->index, &it->points, GEODET_PREDICATE_INTERSECTS, &labels, NULL));
    EXPECT(holds(&labels, (int32_t[]){0, -1, 0, -1, 0, 2}));

    const geodet_polygons polygons = polygons_of(it);
    const geodet_array grow = scene_array(it, (float[]){0.6F, 9, 0}, GEODET_FLOAT32, POLYGONS, 0);
    geodet_polygon_index *grown = NULL;
    EXPECT_OK(geodet_polygon_index_create(it->context, &polygons, &grow, NULL, &grown));
    EXPECT_OK(geodet_polygon_label(grown, &it->points, GEODET_PREDICATE_CONTAINS, &labels, NULL));
    EXPECT(holds(&labels, (int32_t[]){0, 0, 0, -1, 0, 2}));
    geodet_polygon_index_destroy(grown);
}

static void check_measures(scene *it) {
    geodet_polygons polygons = polygons_of(it);
    const geodet_array areas = scene_array(it, unwritten, GEODET_FLOAT64, POLYGONS, 0);
    const geodet_array centroids = scene_array(it, unwritten, GEODET_FLOAT64, POLYGONS, 2);
    const geodet_array boxes = scene_array(it, unwritten, GEODET_FLOAT64, POLYGONS, 4);
    EXPECT_OK(geodet_polygon_measure(it->context, &polygons, &areas, &centroids, &boxes, NULL));
    const double centre = (16 * 2 - 1.5) / 15;
    EXPECT(holds(&areas, (double[]){15, 0, 9}));
    EXPECT(holds(&centroids, (double[]){centre, centre, NAN, NAN, 4.5, 4.5}));
    EXPECT(holds(&boxes, (double[]){0, 0, 4, 4, NAN, NAN, NAN, NAN, 3, 3, 6, 6}));

    const double broken[VERTICES][2] = {[9] = {7, INFINITY}, [11] = {NAN, 0}};
    const geodet_array bad = scene_array(it, broken, GEODET_FLOAT64, VERTICES, 2);
    polygons.vertices = &bad;
    EXPECT_ERROR(geodet_polygon_measure(it->context, &polygons, &areas, &centroids, &boxes, NULL),
                 GEODET_ERROR_ARGUMENT, "vertex 9, in ring 2 of polygon 2, is (7, inf)");
}

/* The root runs from 0.5 to just above 5, so its cut is at 2.75 but for rounding. */
static void check_quadtree(scene *it) {
    geodet_quadtree *tree = NULL;
    EXPECT_OK(geodet_quadtree_create(it->context, &it->points, 2, NULL, &tree));
    geodet_array leaves;
    EXPECT_OK(geodet_quadtree_leaves(tree, &leaves));
    const double end = nextafter(5, 6);
    const double cut = 0.25 + end / 2;
    EXPECT(leaves.device == it->device && leaves.shape[0] == 3);
    EXPECT(holds(&leaves, (double[]){0.5, 0.5, cut, cut, cut, 0.5, end, cut, cut, cut, end, end}));
    const geodet_array labels = scene_array(it, unwritten, GEODET_INT64, POINTS, 0);
    const geodet_array interior = scene_array(it, unwritten, GEODET_BOOL, POINTS, 0);
    EXPECT_OK(geodet_quadtree_label(tree, &it->points, 0.5, &labels, &interior, NULL));
    EXPECT(holds(&labels, (int64_t[]){0, 0, 2, -1, 1, 2}));
    EXPECT(holds(&interior, (uint8_t[]){0, 1, 1, 0, 0, 0}));
    geodet_quadtree_destroy(tree);
}

void scene_check(const char *backend, int32_t device) {
    printf("%s with arrays on device %d\n", backend, device);
    scene it;
    scene_open(&it, backend, device);
    check_pairs(&it, false);
    check_pairs(&it, true);
    check_labels(&it);
    check_measures(&it);
    check_quadtree(&it);
    scene_close(&it);
}

void scene_check_gpu(int32_t device) {
    char named[16];
    snprintf(named, sizeof named, "cuda:%d", device);
    scene_check("auto", device);
    scene_check(named, GEODET_HOST);
    scene_check("reference", device);
    scene_check("cpu", device);
}
