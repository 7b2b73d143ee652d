/* The host as one more device, so that the core treats it and a GPU alike. */
#pragma once

#include "spi_device.h"

extern const spi_device_table host_device;
