/* Memory and streams on CUDA devices. */
#pragma once

#include "spi_device.h"

extern const spi_device_table cuda_device_table;
