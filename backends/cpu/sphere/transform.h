/* The two transforms of spi_sphere_table. */
#ifndef GEODET_CPU_SPHERE_TRANSFORM_H
#define GEODET_CPU_SPHERE_TRANSFORM_H

#include "spi_sphere.h"

int64_t harmonic_workspace_bytes(const void *plan, int64_t batch);
spi_transformer harmonic_synthesis, harmonic_adjoint;

#endif
