/* The host as one more device, so that the core treats it and a GPU alike. */
#ifndef GEODET_SRC_HOST_H
#define GEODET_SRC_HOST_H

#include "spi_device.h"

extern const spi_device_table host_device;

#endif
