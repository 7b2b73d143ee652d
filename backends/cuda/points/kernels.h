/* Each cloud is sorted along a Morton curve. Every 32 points make a leaf, every 32 leaves a node of
 * the next level, and so on for LEVELS levels. A cloud that starts at row r and is the c-th has its
 * nodes of a level from (r >> 5 (level + 1)) + c on, which needs no table. */
#pragma once

#include "common/sorting.h"
#include "spi_points.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Every search looks at all boxes of the top level, which therefore hold a million points each. */
enum { POINTS_LEVELS = 4, POINTS_FAN_BITS = 5 };

/* Up to here, looking at every point costs less than sorting them. */
enum { POINTS_SMALL_CLOUD = 1024 };

/* The tree has three coordinates. With more than these, it would rule out too little. */
enum { POINTS_TREE_DIMS = 8 };

typedef struct sorted_points {
    int32_t *offsets;

    void *entries; /* three coordinates and a row each */
    int32_t clouds;
    int32_t rows;
    bool on_curve; /* else they are in their own order, which suits small clouds */
} sorted_points;

typedef struct point_tree {
    sorted_points points;

    void *nodes[POINTS_LEVELS];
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
cudaError_t points_build_nodes(const point_tree *tree, cudaStream_t stream);

/* Rows in float16, about their cloud's centre; see search/marking.cu. */
typedef struct narrowed_rows {
    void *halves; /* [chunks of 32 coordinates][rows + POINTS_STRETCH][32] */
    float *norms; /* squared */
    float *slips; /* how far the narrowing moved each */
    float *terms; /* what each adds to its products */
} narrowed_rows;

/* So many points share four words of a query's marks. */
enum { POINTS_STRETCH = 128 };

/* For a search in many dimensions, which takes the queries' leaves a batch at a time. */
typedef struct marking {
    double *frames; /* each cloud's centre, and then its scale */
    narrowed_rows points;
    narrowed_rows queries;
    void *reaches; /* for each query, the squared distance within which all points are marked */
    float *bars;   /* the same, as a product */
    void *marks;   /* a bit for each pair of the batch; before that, its best products */
    int64_t marks_bytes;
    int32_t stretches; /* of the largest cloud */
    int32_t strands;   /* so many warps share a leaf's stretches */
} marking;

typedef enum search_kind { SEARCH_NEAREST, SEARCH_BALL, SEARCH_COUNT, SEARCH_LIST } search_kind;

typedef struct search_job {
    point_tree tree; /* in many dimensions, it and the queries have only offsets */
    sorted_points queries;
    search_kind kind;
    bool own_points; /* the queries are the tree's points */
    bool include_self;
    geodet_dtype index_dtype;
    int64_t k;
    double squared_limit;
    double max_distance;
    const void *points; /* in their own order */
    const void *query_points;
    int32_t dims;
    int64_t first_leaf; /* of the queries in this batch */
    int32_t leaves;
    int32_t run; /* so many queries of a leaf go to one warp */
    void *index;
    void *distance;
    int64_t *offsets; /* of a count or a list */
    int64_t total;
    spi_fault *faults;
    marking filter;
    float margin; /* by which a guess at the k-th squared distance is raised */
} search_job;

/* A thread for each query: the nearest, for k up to POINTS_FEW in up to three dimensions. */
enum { POINTS_FEW = 16 };
cudaError_t points_search_few(const search_job *job, cudaStream_t stream);

/* A warp for each query. In many dimensions, they serve one marked batch. */
cudaError_t points_search_nearest(const search_job *job, cudaStream_t stream);
cudaError_t points_search_within(const search_job *job, cudaStream_t stream);

cudaError_t points_narrow(const search_job *job, cudaStream_t stream);
cudaError_t points_mark_batch(const search_job *job, cudaStream_t stream);

typedef struct sampling_job {
    point_tree tree; /* in more than three dimensions, it has only offsets */
    int32_t *sample_offsets;
    int32_t *starts;
    const void *points;
    int32_t dims;
    int32_t largest_cloud;
    int32_t shared_bytes; /* the most that it may use */
    int32_t multiprocessors;
    geodet_dtype index_dtype;
    void *nearest; /* a real number for each row */
    void *leaves;  /* POINTS_LEAF_BYTES for each leaf */
    void *index;
    /* For rounds: POINTS_NODE_BYTES for each box above the leaves, and at 0 for each cloud. */
    void *peaks[POINTS_LEVELS];
    int32_t *last_busy_round;
    void *ranks; /* as large as `nearest` */
    sorting order;
    /* For many dimensions. */
    void *columns;  /* the points, transposed */
    void *nominees; /* twice POINTS_NODE_BYTES for each of POINTS_MOST_BLOCKS */
} sampling_job;

enum { POINTS_LEAF_BYTES = 128, POINTS_NODE_BYTES = 16, POINTS_MOST_BLOCKS = 256 };

/* For clouds of at most POINTS_SMALL_CLOUD. Of the tree it needs only the offsets. */
cudaError_t points_sample_small(const sampling_job *job, cudaStream_t stream);
cudaError_t points_sample_by_block(const sampling_job *job, cudaStream_t stream);
cudaError_t points_sample_in_rounds(const sampling_job *job, cudaStream_t stream);
cudaError_t points_sample_wide(const sampling_job *job, cudaStream_t stream);
/* After any: redoes a cloud in which a squared distance overflowed or underflowed. */
cudaError_t points_mend_samples(const sampling_job *job, cudaStream_t stream);

#ifdef __cplusplus
}
#endif
