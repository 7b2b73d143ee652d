/* For test plug-ins that hand their work to the reference. */
#ifndef GEODET_TEST_WRAPPING_H
#define GEODET_TEST_WRAPPING_H

#include "spi_backend.h"

/* The table of the reference.so beside the calling plug-in; null if it does not load. */
const spi_backend *load_reference_backend(void);

/* Its table for the sphere. */
const spi_sphere_table *load_reference(void);

#endif
