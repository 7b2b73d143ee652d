#ifndef GEODET_CPU_POLYGONS_H
#define GEODET_CPU_POLYGONS_H

#include "spi_polygons.h"

extern const spi_polygons_table cpu_polygons_table;

#endif
