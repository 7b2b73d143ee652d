/* Completing a cloud's samples. */
#pragma once

#include "real.h"
#include "spi_points.h"

/* The finite points' samples are stored, up to place `at`, as the plain squared distances choose
 * them. Adds the other points, and starts again if a square left the precision's range. `scratch`
 * has a real number's room for each of the cloud's points. */
void TYPED(finish_sampling)(const spi_sampling *job, int64_t cloud, int64_t at, void *scratch);
