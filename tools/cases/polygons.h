/* The polygons family's cases. */
#pragma once

#include "polygons_shared.h"

/* A join builds the index, counts and lists, all in each call. */
typedef enum polygons_task {
    TASK_LABEL,
    TASK_COUNT,
    TASK_PAIRS,
    TASK_JOIN,
    TASK_MEASURE,
    TASK_HOLES
} polygons_task;

typedef struct polygons_problem {
    polygons_task task;
    int shape;     /* an index into outline_shapes */
    int placement; /* an index into outline_placements, or -1 */
    int64_t polygons;
    int64_t corners; /* of a ring, which may then repeat its first */
    int64_t points;
    geodet_dtype precision;
    bool mixed; /* the points have the other precision */
    bool grows;
    bool intersects;
    bool narrow; /* int32 offsets and results */
} polygons_problem;

extern const char *const outline_shapes[];     /* ends with null */
extern const char *const outline_placements[]; /* likewise */
extern const case_row polygons_rows[];

bool polygons_problem_parse(const char *text, polygons_problem *problem);
bool polygons_case_parse(const char *text, test_case *entry);

/* Host arrays. */
typedef struct outline_arrays {
    geodet_array vertices, ring_offsets, polygon_offsets, grow, points;
} outline_arrays;

/* The rings and the vertices of all the polygons. */
void outlines_count(const polygons_problem *problem, int64_t *rings, int64_t *vertices);
void outlines_fill(const polygons_problem *problem, uint64_t seed, const outline_arrays *arrays);
