/* The polygons family, on hashed grids. */
#ifndef GEODET_CPU_POLYGONS_H
#define GEODET_CPU_POLYGONS_H

#include "spi_polygons.h"

extern const spi_polygons_table cpu_polygons_table;

int64_t measure_workspace_bytes(const spi_polygons *polygons);
geodet_status measure_polygons(const spi_measuring *job, const spi_call *call);

geodet_status join_label(const spi_join *job, const spi_call *call);
geodet_status join_count(const spi_join *job, const spi_call *call);
geodet_status join_list(const spi_join *job, const spi_call *call);

int64_t census_workspace_bytes(int64_t leaves);
geodet_status quadtree_census(const spi_census *job, const spi_call *call);
geodet_status quadtree_label(const spi_leaf_labels *job, const spi_call *call);

#endif
