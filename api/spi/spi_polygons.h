/* The polygons family. geodet/polygons.h and geodet/quadtree.h have the rules.
 *
 * Outputs are not empty, but inputs may be. */
#pragma once

#include "spi_pairs.h"
#include "spi_ring_trees.h"

#include <geodet/polygons.h>
#include <geodet/quadtree.h>

/* Checked. The three lists are on the host. A ring may have any number of vertices, or none. */
typedef struct spi_polygons {
    const void *vertices;
    const int64_t *ring_offsets;
    const int64_t *polygon_offsets; /* null for one ring each */
    const double *grow;             /* null for none */
    int64_t vertex_count;
    int64_t rings;
    int64_t count;
    geodet_dtype precision;
    spi_ring_trees trees; /* for measuring and joining; none yet when the structure is built */
} spi_polygons;

typedef struct spi_measuring {
    spi_polygons polygons;
    double *areas;
    double *centroids;
    double *boxes;
    uint8_t *holes; /* for each ring; if it is not null, the other three are */
} spi_measuring;

typedef struct spi_plane_points {
    const void *data;
    int64_t rows;
    geodet_dtype precision;
} spi_plane_points;

typedef struct spi_join {
    spi_polygons polygons;
    const void *structure; /* as `build` left it */
    spi_plane_points points;
    bool takes_boundary;
    spi_pairs pairs; /* labels are its `first`, of its dtype */
} spi_join;

/* The core grows a quadtree, and a back end sends points down it. A link is the number of a node,
 * or SPI_QUAD_NOTHING, or SPI_QUAD_LEAF less the number of a leaf. */
enum { SPI_QUAD_NOTHING = -1, SPI_QUAD_LEAF = -2 };

typedef struct spi_quad_node {
    double middle[2];
    int32_t links[4]; /* a finite point takes link (x >= middle[0]) + 2 (y >= middle[1]) */
} spi_quad_node;

typedef struct spi_descent {
    spi_plane_points points;
    const spi_quad_node *nodes;
    int32_t root; /* a link */
    int64_t leaves;
} spi_descent;

typedef struct spi_census {
    spi_descent descent;
    int64_t *counts; /* of the points that reach each leaf */
    /* Their least x and y and greatest x and y, with +0 for -0; for none, inf, inf, -inf, -inf. */
    double *boxes;
} spi_census;

typedef struct spi_leaf_labels {
    spi_descent descent;
    const double *rectangles; /* a point outside that of the leaf that it reaches has no label */
    double margin;
    geodet_dtype label_dtype;
    void *labels;
    uint8_t *interior; /* may be null */
} spi_leaf_labels;

/* Sizes read only the counts and the precision. */
#define SPI_POLYGONS_SLOTS(X)                                                                      \
    /* The core does this on the host. Waits, and gives the first row that is not finite, or -1.   \
     * */                                                                                          \
    X(ON_A_GPU, geodet_status, polygons, find_not_finite, const spi_plane_points *points,          \
      int64_t *row, const spi_call *call)                                                          \
    /* A search structure is one aligned block of the back end's memory, which may be empty. */    \
    X(REQUIRED, int64_t, polygons, structure_bytes, const spi_polygons *polygons)                  \
    /* For each of the next two. */                                                                \
    X(REQUIRED, int64_t, polygons, workspace_bytes, const spi_polygons *polygons)                  \
    /* There is at least one polygon. These two may wait for the stream. */                        \
    SPI_RUNS(X, polygons, measure, spi_measuring)                                                  \
    /* It sets `crowded` if a bucket has over SPI_FULL_BUCKET boxes. */                            \
    X(REQUIRED, geodet_status, polygons, build, const spi_polygons *polygons, void *structure,     \
      bool *crowded, const spi_call *call)                                                         \
    /* With no polygon, there is no structure. Only counting has a workspace. */                   \
    X(REQUIRED, int64_t, polygons, count_workspace_bytes, int64_t points)                          \
    SPI_RUNS(X, polygons, label, spi_join)                                                         \
    SPI_RUNS(X, polygons, count, spi_join)                                                         \
    SPI_RUNS(X, polygons, list, spi_join)                                                          \
    X(REQUIRED, int64_t, polygons, census_workspace_bytes, int64_t leaves)                         \
    SPI_RUNS(X, polygons, census, spi_census)                                                      \
    SPI_RUNS(X, polygons, label_leaves, spi_leaf_labels)

typedef struct spi_polygons_table {
    SPI_POLYGONS_SLOTS(SPI_FIELD)
} spi_polygons_table;

SPI_POLYGONS_SLOTS(SPI_FUNCTION)
