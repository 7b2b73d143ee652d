/* Neighbours, farthest point sampling and voxels, over batches of clouds in any dimensions.
 *
 * All are exact: every back end gives the reference's bits. The squared distance adds the squares
 * of the differences from the first axis to the last, (dx * dx + dy * dy) + dz * dz + ..., in the
 * points' precision, with nothing fused. Rows are global, so they count from the start of the
 * batch.
 *
 * Finite points keep their order where that formula leaves the precision's range. If it is below
 * the least normal number, it is taken again with the differences times 2^100, or 2^600 in float64.
 * If it overflows, it is taken again with the coordinates times 2^-66, or 2^-514. Such pairs rank
 * before and after all others, and their distance is that root over the factor. In many dimensions
 * the second sum can overflow too: those pairs come last, and tie at an infinite distance. */
#ifndef GEODET_POINTS_H
#define GEODET_POINTS_H

#include <geodet/core.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Clouds packed end to end. Any may be empty. */
typedef struct geodet_clouds {
    /* float32 or float64, [rows, dimensions], with fewer than 2^31 rows and 1 to 65,536 dimensions.
     */
    const geodet_array *points;
    /* int32 or int64, [clouds + 1], rising from 0 to `rows`; null for one cloud. They are checked
     * before any work starts. Offsets on a GPU are first copied to the host, which synchronises.
     * During a capture, the kernels check them instead, and defer the error (see
     * geodet_context_synchronize); the results are then undefined. */
    const geodet_array *offsets;
} geodet_clouds;

/* The cosine distance, 1 - cos(angle), is found from rows of unit length. Each row is divided by
 * its greatest magnitude, and then by the rounded root of its sum of squares, which is added up as
 * above. Those rows are searched, and a distance d between them is returned as (d * d) / 2. A row
 * of zeros has no direction, and counts as a point that is not finite. */
typedef enum geodet_metric { GEODET_METRIC_EUCLIDEAN = 0, GEODET_METRIC_COSINE = 1 } geodet_metric;

/* Bytes of workspace that serve any search or sampling on so many clouds, with `rows` points and
 * `query_rows` separate queries in all, on `device`. It is 0 when the back end runs elsewhere. */
GEODET_API geodet_status geodet_search_workspace_bytes(geodet_context *context, int32_t device,
                                                       geodet_dtype precision, int64_t clouds,
                                                       int64_t rows, int64_t query_rows,
                                                       int64_t dimensions, geodet_metric metric,
                                                       int64_t *bytes);

/* The same for Euclidean distances in up to three dimensions. */
GEODET_API geodet_status geodet_point_workspace_bytes(geodet_context *context, int32_t device,
                                                      geodet_dtype precision, int64_t clouds,
                                                      int64_t rows, int64_t query_rows,
                                                      int64_t *bytes);

typedef struct geodet_knn_options {
    size_t size;
    double max_distance;  /* a neighbour's returned distance is below it; default infinity: none */
    int32_t include_self; /* default 1; 0 leaves out a point's own row, and needs null queries */
    int32_t reserved;     /* 0 */
    geodet_metric metric; /* default Euclidean */
    int32_t by_row; /* default 0; 1 is a ball query: the first k below max_distance, in row order */
} geodet_knn_options;

GEODET_API void geodet_knn_options_init(geodet_knn_options *options, size_t size);

/* For each query, the k nearest points of its cloud, in order of (squared distance, row).
 *
 * `queries` has as many clouds, and is null for the points themselves. `index` is int32 or int64,
 * of shape [queries, k], which gives k. `distance` has that shape and the points' dtype, and
 * receives correctly rounded roots. A missing neighbour is row -1 at infinite distance. A point
 * with a coordinate that is not finite has no neighbours, and is nobody's. */
GEODET_API geodet_status geodet_knn(geodet_context *context, const geodet_clouds *clouds,
                                    const geodet_clouds *queries, const geodet_array *index,
                                    const geodet_array *distance, const geodet_knn_options *options,
                                    const geodet_call *call);

/* A search structure with its own copy of the points. Immutable: any threads may search it at once,
 * on any streams. */
typedef struct geodet_point_index geodet_point_index;

/* It allocates and synchronises, so it is refused during a capture. */
GEODET_API geodet_status geodet_point_index_create(geodet_context *context,
                                                   const geodet_clouds *clouds,
                                                   const geodet_call *call,
                                                   geodet_point_index **point_index);

/* Waits for the searches that are queued. Null is allowed. */
GEODET_API void geodet_point_index_destroy(geodet_point_index *point_index);

/* geodet_knn, without building anything for the points unless the metric is the cosine. */
GEODET_API geodet_status geodet_point_index_knn(
    const geodet_point_index *point_index, const geodet_clouds *queries, const geodet_array *index,
    const geodet_array *distance, const geodet_knn_options *options, const geodet_call *call);

typedef struct geodet_within_options {
    size_t size;
    int64_t limit;        /* a query keeps only its first so many pairs; default INT64_MAX */
    int32_t include_self; /* as in geodet_knn_options */
    geodet_metric metric;
} geodet_within_options;

GEODET_API void geodet_within_options_init(geodet_within_options *options, size_t size);

/* Counts, for each query, the points of its cloud whose distance, as geodet_knn returns it, is
 * below `radius`. An infinite radius takes every finite point. `queries` is as for geodet_knn.
 *
 * `offsets` is int64, [queries + 1], and receives where each query's pairs start. `total` may be
 * null. Otherwise it receives the last offset, which synchronises. */
GEODET_API geodet_status geodet_within_count(geodet_context *context, const geodet_clouds *clouds,
                                             const geodet_clouds *queries, double radius,
                                             const geodet_array *offsets, int64_t *total,
                                             const geodet_within_options *options,
                                             const geodet_call *call);

/* Lists them by query, and for each query in row order. `index` is int32 or int64, and `distance`
 * has the points' dtype; both have shape [total]. Offsets other than geodet_within_count's for the
 * same arguments are an error that leaves the outputs undefined. */
GEODET_API geodet_status geodet_within_list(geodet_context *context, const geodet_clouds *clouds,
                                            const geodet_clouds *queries, double radius,
                                            const geodet_array *offsets, const geodet_array *index,
                                            const geodet_array *distance,
                                            const geodet_within_options *options,
                                            const geodet_call *call);

/* Takes from each cloud its first row, then again and again the row whose least squared distance to
 * those taken is greatest. Ties go to the lowest row, and no row is taken twice. Points that are
 * not finite come last.
 *
 * `index` is int32 or int64, of shape [samples]. `sample_offsets` divides it among the clouds as
 * offsets divide points, and no cloud can give more than it holds. `starts` is null, or has a row
 * of each cloud to take first; it is of the offsets' kind, with shape [clouds], and is not read for
 * a cloud that gives nothing. */
GEODET_API geodet_status geodet_farthest(geodet_context *context, const geodet_clouds *clouds,
                                         const geodet_array *sample_offsets,
                                         const geodet_array *starts, const geodet_array *index,
                                         const geodet_call *call);

GEODET_API geodet_status geodet_voxels_workspace_bytes(geodet_context *context, int32_t device,
                                                       geodet_dtype precision, int64_t clouds,
                                                       int64_t rows, int64_t dimensions,
                                                       int64_t *bytes);

/* Numbers the voxels that hold a point. Along each axis, a point is in cell
 * floor((x - origin) / size), with every term and step rounded to the points' precision.
 *
 * `size` and `origin` are on the host, with a number for each dimension. In that precision, sizes
 * are finite and above 0, and the origin is finite. A null origin is, for each cloud and axis, the
 * least coordinate of its finite points; or 0 if that is below -2^20 sizes, where subtracting it
 * would round the other points together.
 *
 * Labels run from 0 without gaps: by cloud, then by the cell of the last axis, and so on to the
 * first. A point with a cell that is not finite has label -1. `labels` is int32 or int64, [rows].
 * `counts` is like it, and receives each voxel's number of points, followed by zeros.
 * `voxel_offsets` is int64, [clouds + 1], and divides the voxels among the clouds. */
GEODET_API geodet_status geodet_voxels(geodet_context *context, const geodet_clouds *clouds,
                                       const double *size, const double *origin,
                                       const geodet_array *labels, const geodet_array *counts,
                                       const geodet_array *voxel_offsets, const geodet_call *call);

/* Counts the edges of the neighbour graph, which are the elements of `index` that are not negative.
 * `index` is int32 or int64, [queries, k], with fewer than 2^31 elements. `offsets` is int64,
 * [queries + 1], and receives where each query's edges start. `total` may be null. Otherwise it
 * receives the last offset, which synchronises. It allocates a little in stream order. */
GEODET_API geodet_status geodet_graph_count(geodet_context *context, const geodet_array *index,
                                            const geodet_array *offsets, int64_t *total,
                                            const geodet_call *call);

/* Lists them in the order of `index`. The outputs are int32 or int64, of one dtype and shape
 * [total]. Offsets other than geodet_graph_count's are an error that leaves them undefined. */
GEODET_API geodet_status geodet_graph_edges(geodet_context *context, const geodet_array *index,
                                            const geodet_array *offsets,
                                            const geodet_array *query_rows,
                                            const geodet_array *point_rows,
                                            const geodet_call *call);

#ifdef __cplusplus
}
#endif
#endif
