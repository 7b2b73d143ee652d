#include "points.h"

static const spi_points_table *table_for(const spi_clouds *clouds) {
    return clouds->precision == GEODET_FLOAT32 ? &points_table_float32 : &points_table_float64;
}

static int64_t structure_bytes(const spi_clouds *clouds) {
    return table_for(clouds)->structure_bytes(clouds);
}

static int64_t workspace_bytes(const spi_clouds *clouds, int64_t query_rows) {
    return table_for(clouds)->workspace_bytes(clouds, query_rows);
}

static geodet_status build(const spi_clouds *clouds, void *structure, const spi_call *call) {
    return table_for(clouds)->build(clouds, structure, call);
}

static geodet_status search(const spi_search *job, const spi_call *call) {
    return table_for(&job->clouds)->search(job, call);
}

static geodet_status farthest(const spi_sampling *job, void *structure, const spi_call *call) {
    return table_for(&job->clouds)->farthest(job, structure, call);
}

const spi_points_table cpu_points_table = {structure_bytes, workspace_bytes, build, search,
                                           farthest};
