/* Each cloud is sorted along a Morton curve. Every 32 points make a leaf, every 32 leaves a box of
 * the next level, and so on for LEVELS levels. A cloud that starts at row r and is the c-th has its
 * boxes of a level from (r >> 5 (level + 1)) + c on, which needs no table. */
#pragma once

#include "spi_points.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Every search looks at all boxes of the top level, which therefore hold a million points each. */
enum { POINTS_LEVELS = 4, POINTS_FAN_BITS = 5 };

/* Up to here, looking at every point costs less than sorting them. */
enum { POINTS_SMALL_CLOUD = 1024 };

typedef struct sorted_points {
    int32_t *offsets;

    void *entries; /* three coordinates and a row each */
    int32_t clouds;
    int32_t rows;
    bool on_curve; /* else they are in their own order, which suits small clouds */
} sorted_points;

typedef struct point_tree {
    sorted_points points;

    void *boxes[POINTS_LEVELS];
    int32_t levels; /* that are built: above them, no cloud would have more than one box */
    bool is_double;
} point_tree;

static inline int64_t points_box_count(int64_t rows, int64_t clouds, int level) {
    return (rows >> POINTS_FAN_BITS * (level + 1)) + clouds;
}

/* Host numbers travel as kernel arguments, so that nothing waits and a graph keeps them. */
cudaError_t points_upload(const int64_t *numbers, int64_t count, int32_t *destination,
                          cudaStream_t stream);

/* Reads only the offsets, in either form, and the count and rows. */
cudaError_t points_bring_offsets(const spi_clouds *given, int32_t *destination,
                                 const spi_call *call);

/* On the device. */
typedef struct sample_lists {
    const int32_t *offsets;
    int32_t *sample_offsets;
    int32_t *starts;
    spi_unread unread_starts;
    bool has_starts;
    int64_t clouds;
    spi_fault *faults;
} sample_lists;

/* Completes `starts`, and checks the lists against one another. */
cudaError_t points_check_samples(const sample_lists *lists, cudaStream_t stream);

int64_t points_sort_scratch_bytes(int64_t rows, geodet_dtype precision);

/* `sorted` has its offsets. */
cudaError_t points_sort(const spi_clouds *given, const sorted_points *sorted, void *scratch,
                        cudaStream_t stream);
cudaError_t points_build_boxes(const point_tree *tree, cudaStream_t stream);

typedef struct search_job {
    point_tree tree;
    sorted_points queries;
    bool own_points; /* the queries are the tree's points */
    bool include_self;
    geodet_dtype index_dtype;
    int64_t k;
    double squared_limit;
    double max_distance;
    const void *points; /* in their own order */
    int32_t dims;
    void *index;
    void *distance;
} search_job;

cudaError_t points_launch_search(const search_job *job, cudaStream_t stream);

typedef struct sampling_job {
    point_tree tree;
    int32_t *sample_offsets;
    int32_t *starts;
    const void *points;
    int32_t dims;
    int32_t largest_cloud;
    int32_t shared_bytes; /* the most that it may use */
    geodet_dtype index_dtype;
    void *nearest; /* a real number for each row */
    void *leaves;  /* POINTS_LEAF_BYTES for each leaf */
    void *index;
} sampling_job;

enum { POINTS_LEAF_BYTES = 104 };

cudaError_t points_farthest_large(const sampling_job *job, cudaStream_t stream);
/* For clouds of at most POINTS_SMALL_CLOUD. Of the tree it needs only the offsets. */
cudaError_t points_farthest_small(const sampling_job *job, cudaStream_t stream);
/* After either: redoes a cloud in which a squared distance overflowed or underflowed. */
cudaError_t points_mend_samples(const sampling_job *job, cudaStream_t stream);

#ifdef __cplusplus
}
#endif
