#ifndef GEODET_CUDA_SEGMENTS_H
#define GEODET_CUDA_SEGMENTS_H

#include "spi_segments.h"

extern const spi_segments_table cuda_segments_table;

#endif
