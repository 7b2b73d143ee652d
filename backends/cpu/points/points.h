/* The points family, on k-d trees. */
#ifndef GEODET_CPU_POINTS_H
#define GEODET_CPU_POINTS_H

#include "spi_points.h"

extern const spi_points_table cpu_points_table;

/* It passes each call to one of these. */
extern const spi_points_table points_table_float32;
extern const spi_points_table points_table_float64;

#endif
