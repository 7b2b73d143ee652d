/* The points family, by brute force. */
#ifndef GEODET_REFERENCE_POINTS_H
#define GEODET_REFERENCE_POINTS_H

#include "spi_points.h"

extern const spi_points_table reference_points_table;

geodet_status points_search(const spi_search *job, const spi_call *call);
geodet_status points_farthest(const spi_sampling *job, void *structure, const spi_call *call);

/* Computed in the clouds' precision; a float32 result is exact as a double. */
double points_squared_distance(const spi_clouds *a, int64_t a_row, const spi_clouds *b,
                               int64_t b_row);

void points_store_row(void *index, geodet_dtype dtype, int64_t at, int64_t row);

#endif
