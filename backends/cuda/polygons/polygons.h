#ifndef GEODET_CUDA_POLYGONS_H
#define GEODET_CUDA_POLYGONS_H

#include "spi_polygons.h"

extern const spi_polygons_table cuda_polygons_table;

#endif
