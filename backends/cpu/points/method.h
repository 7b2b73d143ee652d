/* A way to search and sample, for one precision. slots.c chooses one for each call. */
#pragma once

#include "spi_points.h"

/* Neighbours in row order: a ball query, or the pairs within a radius. */
typedef struct row_listing {
    const spi_search *search;
    const int64_t *offsets; /* which rise from 0 to the total; null to give each query k places */
    int64_t most_wanted;    /* neighbours of one query; above 0 */
    int64_t *wrong;         /* the first query whose pairs do not fill its place */
} row_listing;

typedef struct point_method {
    /* As the slots of these names. */
    int64_t (*structure_bytes)(const spi_clouds *clouds);
    int64_t (*workspace_bytes)(const spi_clouds *clouds, int64_t query_rows);
    geodet_status (*build)(const spi_clouds *clouds, void *structure, const spi_call *call);
    geodet_status (*farthest)(const spi_sampling *job, void *structure, const spi_call *call);

    geodet_status (*find_nearest)(const spi_search *job, const spi_call *call);
    /* Writes each query's number of neighbours, up to k. */
    geodet_status (*count)(const spi_search *job, int64_t *counts, const spi_call *call);
    geodet_status (*list)(const row_listing *job, const spi_call *call);
} point_method;

static inline const spi_clouds *queries_of(const spi_search *job) {
    return job->queries ? job->queries : &job->clouds;
}

static inline int64_t rows_of(const spi_clouds *clouds, int64_t cloud) {
    return clouds->offsets[cloud + 1] - clouds->offsets[cloud];
}

/* `likely` is any cloud, which is tried first. */
static inline int64_t cloud_of_row(const spi_clouds *clouds, int64_t row, int64_t likely) {
    if (row >= clouds->offsets[likely] && row < clouds->offsets[likely + 1])
        return likely;
    int64_t cloud = 0;
    for (int64_t span = clouds->count; span > 1; span -= span / 2)
        if (clouds->offsets[cloud + span / 2] <= row)
            cloud += span / 2;
    return cloud;
}

/* The length of a list that holds any query's neighbours; above 0. */
static inline int64_t most_neighbours(const spi_search *job) {
    return job->k <= job->clouds.rows ? job->k : job->clouds.rows + 1;
}

/* Clouds are cut into groups of `size` rows. One spare group for each cloud lets its first follow
 * from its offset alone. */
static inline int64_t first_group(const spi_clouds *clouds, int64_t cloud, int64_t size) {
    return clouds->offsets[cloud] / size + cloud;
}

static inline int64_t all_groups(const spi_clouds *clouds, int64_t size) {
    return clouds->rows / size + clouds->count;
}

typedef struct row_group {
    int64_t cloud;
    int64_t first; /* row */
    int64_t rows;  /* 0 or less in a spare one */
} row_group;

static inline row_group group_at(const spi_clouds *clouds, int64_t number, int64_t size) {
    int64_t cloud = 0;
    for (int64_t span = clouds->count; span > 1; span -= span / 2)
        if (first_group(clouds, cloud + span / 2, size) <= number)
            cloud += span / 2;
    const int64_t first =
        clouds->offsets[cloud] + (number - first_group(clouds, cloud, size)) * size;
    const int64_t rest = clouds->offsets[cloud + 1] - first;
    return (row_group){cloud, first, rest < size ? rest : size};
}
