/* Running a plan: its workspace, and the two stages in order. */
#ifndef GEODET_CUDA_SPHERE_TRANSFORM_H
#define GEODET_CUDA_SPHERE_TRANSFORM_H

#include "spi_sphere.h"

int64_t sht_workspace_bytes(const void *plan, int64_t batch);
geodet_status sht_synthesis(const void *plan, const spi_transform *job, const spi_call *call);
geodet_status sht_adjoint(const void *plan, const spi_transform *job, const spi_call *call);

#endif
