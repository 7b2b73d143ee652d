#ifndef GEODET_CUDA_GROUPING_H
#define GEODET_CUDA_GROUPING_H

#include "spi_grouping.h"

extern const spi_grouping_table cuda_grouping_table;

#endif
