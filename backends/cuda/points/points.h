/* The points family on CUDA. docs/points.md describes the method. */
#ifndef GEODET_CUDA_POINTS_H
#define GEODET_CUDA_POINTS_H

#include "spi_points.h"

extern const spi_points_table cuda_points_table;

#endif
