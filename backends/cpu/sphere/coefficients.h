/* The entries of spi_sphere_table that work on coefficients alone. */
#ifndef GEODET_CPU_SPHERE_COEFFICIENTS_H
#define GEODET_CPU_SPHERE_COEFFICIENTS_H

#include "spi_sphere.h"

geodet_status coefficients_spectrum(const spi_spectrum *job, const spi_call *call);
geodet_status coefficients_filter(const spi_filter *job, const spi_call *call);
geodet_status coefficients_random(const spi_random *job, const spi_call *call);

#endif
