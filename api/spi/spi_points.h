/* The points family. geodet/points.h has the rules. */
#pragma once

#include "spi_pairs.h"

#include <geodet/points.h>

/* Integers on the device of a back end on a GPU, which the core could not read because the stream
 * is being captured. The back end checks them, and records a fault for any that is wrong. */
typedef struct spi_unread {
    const void *numbers; /* null if the host has them */
    geodet_dtype dtype;
} spi_unread;

/* `rows` may be 0, and is below 2^31, as `count` is. */
typedef struct spi_clouds {
    const void *points;
    const int64_t *offsets; /* on the host, and checked; valid only during the call */
    int64_t count;
    int64_t rows;
    int32_t dims;
    geodet_dtype precision;
    spi_unread unread_offsets; /* in place of `offsets` */
} spi_clouds;

typedef struct spi_search {
    spi_clouds clouds;
    const void *structure;     /* as `build` left it */
    const spi_clouds *queries; /* null for the points themselves */
    int64_t k;
    double max_distance;
    /* The same rule, for squared distances above the least normal number: one up to this is kept.
     * It is that number or more, or else negative. */
    double squared_limit;
    bool include_self;
    bool by_row; /* the first k in reach, and not the nearest */
    geodet_dtype index_dtype;
    void *index;
    void *distance;
} spi_search;

/* The search is by row. Its `k` is the limit, at most INT32_MAX, and may be 0. Its outputs have
 * `total` elements, and are null for a count. The offsets are treated as in spi_pairs. There is a
 * query, but there may be no points. */
typedef struct spi_within {
    spi_search search;
    int64_t *offsets;
    int64_t total;
} spi_within;

/* For the cosine distance. `unit_rows` writes each row over its length. `halve_squares` has one
 * array, with one column. */
typedef struct spi_real_rows {
    const void *input;
    void *output;
    int64_t rows;
    int32_t dims;
    geodet_dtype precision;
} spi_real_rows;

/* There is a cloud, but there may be no rows. */
typedef struct spi_voxels {
    spi_clouds clouds;
    const double *size;   /* on the host, like the offsets; not yet rounded to the precision */
    const double *origin; /* likewise, or null */
    geodet_dtype label_dtype;
    void *labels;
    void *counts;
    int64_t *voxel_offsets;
} spi_voxels;

typedef struct spi_sampling {
    spi_clouds clouds;
    const int64_t *sample_offsets; /* on the host, like the clouds' */
    const int64_t *starts;         /* on the host; each cloud's first row to take */
    geodet_dtype index_dtype;
    int64_t samples;
    void *index;
    /* If any list is unread, none has been checked against another, and `starts` is null unless the
     * caller gave it on the host. */
    spi_unread unread_sample_offsets;
    spi_unread unread_starts;
} spi_sampling;

/* Outputs are not empty, but the index may be. */
typedef struct spi_graph {
    const void *index;
    int64_t queries;
    int64_t k;
    geodet_dtype index_dtype;
    spi_pairs edges;
} spi_graph;

/* Sizes read only the clouds' count, rows, dims and precision, and never fall as the first three
 * grow. */
#define SPI_POINTS_SLOTS(X)                                                                        \
    /* A search structure is one aligned block of the back end's memory, which may be empty. */    \
    X(REQUIRED, int64_t, points, structure_bytes, const spi_clouds *clouds)                        \
    /* Enough for each of the five below.  */                                                      \
    X(REQUIRED, int64_t, points, workspace_bytes, const spi_clouds *clouds, int64_t query_rows)    \
    X(REQUIRED, geodet_status, points, build, const spi_clouds *clouds, void *structure,           \
      const spi_call *call)                                                                        \
    SPI_RUNS(X, points, search, spi_search)                                                        \
    SPI_RUNS(X, points, within_count, spi_within)                                                  \
    SPI_RUNS(X, points, within_list, spi_within)                                                   \
    /* `structure` is unwritten room of structure_bytes. */                                        \
    X(REQUIRED, geodet_status, points, farthest, const spi_sampling *job, void *structure,         \
      const spi_call *call)                                                                        \
    SPI_RUNS(X, points, unit_rows, spi_real_rows)                                                  \
    SPI_RUNS(X, points, halve_squares, spi_real_rows)                                              \
    X(REQUIRED, int64_t, points, voxels_workspace_bytes, const spi_clouds *clouds)                 \
    SPI_RUNS(X, points, voxels, spi_voxels)                                                        \
    X(REQUIRED, int64_t, points, graph_workspace_bytes, int64_t queries)                           \
    SPI_RUNS(X, points, graph_count, spi_graph)                                                    \
    SPI_RUNS(X, points, graph_list, spi_graph)

typedef struct spi_points_table {
    SPI_POINTS_SLOTS(SPI_FIELD)
} spi_points_table;

SPI_POINTS_SLOTS(SPI_FUNCTION)
