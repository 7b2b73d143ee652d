#ifndef GEODET_REFERENCE_POLYGONS_H
#define GEODET_REFERENCE_POLYGONS_H

#include "spi_polygons.h"

extern const spi_polygons_table reference_polygons_table;

#endif
