/* Memory and streams on CUDA devices. */
#ifndef GEODET_CUDA_DEVICE_H
#define GEODET_CUDA_DEVICE_H

#include "spi_device.h"

extern const spi_device_table cuda_device_table;

#endif
