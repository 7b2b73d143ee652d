#include "points.h"

double points_squared_distance(const spi_clouds *a, int64_t a_row, const spi_clouds *b,
                               int64_t b_row) {
    const int64_t dims = a->dims;
    if (a->precision == GEODET_FLOAT32) {
        const float *p = (const float *)a->points + a_row * dims;
        const float *q = (const float *)b->points + b_row * dims;
        float sum = 0;
        for (int axis = 0; axis < dims; axis++)
            sum += (p[axis] - q[axis]) * (p[axis] - q[axis]);
        return sum;
    }
    const double *p = (const double *)a->points + a_row * dims;
    const double *q = (const double *)b->points + b_row * dims;
    double sum = 0;
    for (int axis = 0; axis < dims; axis++)
        sum += (p[axis] - q[axis]) * (p[axis] - q[axis]);
    return sum;
}

void points_store_row(void *index, geodet_dtype dtype, int64_t at, int64_t row) {
    if (dtype == GEODET_INT32)
        ((int32_t *)index)[at] = (int32_t)row;
    else
        ((int64_t *)index)[at] = row;
}

static int64_t structure_bytes(const spi_clouds *clouds) {
    (void)clouds;
    return 0;
}

/* Sampling keeps one number for each point. */
static int64_t workspace_bytes(const spi_clouds *clouds, int64_t query_rows) {
    (void)query_rows;
    return clouds->rows * (int64_t)sizeof(double);
}

static geodet_status build(const spi_clouds *clouds, void *structure, const spi_call *call) {
    (void)clouds;
    (void)structure;
    (void)call;
    return GEODET_OK;
}

const spi_points_table reference_points_table = {structure_bytes, workspace_bytes, build,
                                                 points_search, points_farthest};
