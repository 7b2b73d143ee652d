/* The polygons family, by brute force. */
#ifndef GEODET_REFERENCE_POLYGONS_H
#define GEODET_REFERENCE_POLYGONS_H

#include "spi_polygons.h"

extern const spi_polygons_table reference_polygons_table;

geodet_status polygons_measure(const spi_measuring *job, const spi_call *call);
geodet_status polygons_label(const spi_join *job, const spi_call *call);
geodet_status polygons_count(const spi_join *job, const spi_call *call);
geodet_status polygons_list(const spi_join *job, const spi_call *call);
geodet_status quadtree_census(const spi_census *job, const spi_call *call);
geodet_status quadtree_label(const spi_leaf_labels *job, const spi_call *call);

#endif
