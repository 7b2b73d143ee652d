/* The sphere family on CUDA. docs/cuda.md describes the method. */
#ifndef GEODET_CUDA_SPHERE_H
#define GEODET_CUDA_SPHERE_H

#include "spi_sphere.h"

extern const spi_sphere_table cuda_sphere_table;

#endif
