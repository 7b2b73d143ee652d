#ifndef GEODET_CPU_SPHERE_H
#define GEODET_CPU_SPHERE_H

#include "spi_sphere.h"

extern const spi_sphere_table cpu_sphere_table;

#endif
