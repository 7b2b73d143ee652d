/* The points family's cases. */
#pragma once

#include "cases.h"

typedef enum points_task {
    POINTS_KNN,
    POINTS_BALL,
    POINTS_WITHIN_COUNT,
    POINTS_WITHIN,
    POINTS_FARTHEST,
    POINTS_VOXELS
} points_task;

typedef struct points_problem {
    points_task task;
    int shape;     /* of the clouds: an index into point_shapes */
    char scan[64]; /* or, if this is not "", the file that they are read from */
    int64_t clouds;
    int64_t rows;    /* of each cloud, or of the largest if ragged */
    int64_t k;       /* neighbours, or their limit; or one point in k is sampled; -1 for none */
    int64_t queries; /* separate ones for each cloud; 0 for the points themselves */
    int64_t radius;  /* or a voxel's size, in thousandths; 0 for none */
    int64_t dims;
    geodet_dtype precision;
    bool cosine;
    bool ragged;
    bool others; /* leaves out the point itself; or gives a start or an origin */
    bool narrow; /* int32 indices and offsets */
    bool indexed;
} points_problem;

extern const char *const point_shapes[]; /* ends with null */
extern const case_row points_rows[];

bool points_problem_parse(const char *text, points_problem *problem);
bool points_case_parse(const char *text, test_case *entry);

/* Fills host points of shape [rows, dimensions]. */
void points_fill(const geodet_array *points, int shape, uint64_t seed);

/* $GEODET_TEST_DATA/clouds/SCAN.xyz.f32: rows of three little-endian float32. */
bool points_scan_exists(const char *scan);

/* Likewise, from its first rows. Dies if it cannot. */
void points_read_scan(const geodet_array *points, const char *scan);
