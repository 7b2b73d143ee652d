#ifndef GEODET_CUDA_PIXELS_H
#define GEODET_CUDA_PIXELS_H

#include "spi_pixels.h"

extern const spi_pixels_table cuda_pixels_table;

#endif
