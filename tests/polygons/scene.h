/* A few points and polygons whose answers can be seen on paper, on any device and back end. */
#ifndef GEODET_TEST_POLYGONS_SCENE_H
#define GEODET_TEST_POLYGONS_SCENE_H

#include "support.h"

enum { POINTS = 6, POLYGONS = 3, VERTICES = 12, PAIRS = 4, MOST_SCENE_ARRAYS = 128 };

typedef struct scene {
    geodet_context *context;
    int32_t device;
    geodet_array points, vertices, ring_offsets, polygon_offsets;
    geodet_array neighbours; /* whose graph has the pairs of the join */
    geodet_polygon_index *index;
    int array_count;
    geodet_array arrays[MOST_SCENE_ARRAYS];
} scene;

void scene_open(scene *it, const char *backend, int32_t device);
void scene_close(scene *it);

/* Copies host data to the scene's device, until the scene is closed. `columns` may be 0 for one
 * axis. */
geodet_array scene_array(scene *it, const void *data, geodet_dtype dtype, int64_t rows,
                         int64_t columns);

/* Every operation gives the known answer, and bad values that only the back end sees are errors. */
void scene_check(const char *backend, int32_t device);

/* The same for each way in which a GPU can be involved. */
void scene_check_gpu(int32_t device);

#endif
