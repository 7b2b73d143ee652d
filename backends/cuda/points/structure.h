/* The layout of a search structure, and what the searches and the sampling share on the host. */
#pragma once

#include "kernels.h"

static inline int64_t points_real_bytes(const spi_clouds *clouds) {
    return clouds->precision == GEODET_FLOAT64 ? 8 : 4;
}

/* Or a bound on it. */
int32_t points_largest_cloud(const spi_clouds *clouds);

int32_t *points_carve_numbers(carver *from, const spi_clouds *clouds);
sorted_points points_carve_sorted(carver *from, const spi_clouds *clouds, int64_t rows);
point_tree points_tree_in(const void *structure, const spi_clouds *clouds);

int64_t points_sampling_bytes(const spi_clouds *clouds);

/* In many dimensions, these bring only the offsets. */
cudaError_t points_queue_sort(const spi_clouds *given, const sorted_points *sorted, void *scratch,
                              const spi_call *call);
cudaError_t points_queue_build(const spi_clouds *clouds, void *structure, const spi_call *call);
